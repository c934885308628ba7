"""What every encoder promises."""

from collections.abc import Callable, Iterator
from typing import BinaryIO, Protocol, TypeVar, runtime_checkable

from mediakin.collection.features import Encoded as Encoded

Reading = TypeVar("Reading")


class Encoder(Protocol):
    def encode(self, content: BinaryIO) -> Encoded:
        """Encode one seekable file (UTF-8 for text), or raise BadItemError.

        An encoder sees one item at a time, so features cannot depend on sharding or the cache.
        """


@runtime_checkable
class CaptionReader(Protocol):
    """An encoder whose features also cover the text that is attached to an item."""

    def attach(self, encoded: Encoded, caption: str) -> Encoded: ...


class Sample(Protocol):
    """A bounded share of one medium's items, for an encoder to learn from."""

    language: str
    captions: list[str]

    def read(
        self, reader: Callable[[BinaryIO], Reading], most: int | None = None
    ) -> Iterator[Reading]:
        """What a module-level function makes of the first `most` items that it can read."""
