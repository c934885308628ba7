"""The user's own vectors have no encoder. What stands in its place names their column and width."""

from typing import NamedTuple, Self

from mediakin.encoders.base import Encoder
from mediakin.encoders.declaration import Declaration, EncoderInfo, fingerprint
from mediakin.errors import MediakinError

PREFIX = "column:"


class EmbeddingColumn(NamedTuple):
    header: str
    width: int

    def __str__(self) -> str:
        return f"{PREFIX}{self.width}:{self.header}"

    @classmethod
    def parse(cls, name: str) -> Self:
        width, _, header = name.removeprefix(PREFIX).partition(":")
        return cls(header, int(width))


def declare(column: EmbeddingColumn) -> Declaration:
    def load() -> Encoder:
        raise MediakinError(f"The vectors of {column.header!r} are yours, and have no encoder.")

    header, width = column
    info = EncoderInfo(header, "embedding", "column", str(width), width, fingerprint(column))
    return Declaration(info, load)
