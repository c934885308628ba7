"""Bytes into text, for files that do not say how they are encoded."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO, TextIO, cast

import chardet

from mediakin.errors import BadItemError

SAMPLE_BYTES = 1 << 17
# What Windows and Excel write. Rarer candidates would only win by mistake, on short files.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("gb18030", "big5", "cp932", "cp949"),
)


def unzipped(file: BinaryIO) -> BinaryIO:
    """The file from its start, and its content if it is a gzip."""
    file.seek(0)
    is_gzip = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    return cast(BinaryIO, gzip.GzipFile(fileobj=file, mode="rb")) if is_gzip else file


@contextmanager
def open_text(
    file: BinaryIO, errors: str = "strict", refusal: str = "is not text"
) -> Iterator[TextIO]:
    """The file as text from its start, with every kind of line end as `\\n`."""
    encoding = chardet.detect(_sample(file), include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise BadItemError(refusal)
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, errors)
    try:
        yield text
    finally:
        if not file.closed:
            text.detach()


def _sample(file: BinaryIO) -> bytes:
    """The first lines that are not plain ASCII, however far in, since only those tell."""
    file.seek(0)
    for block in iter(partial(file.read, SAMPLE_BYTES), b""):
        if not block.isascii():
            first, *others = block.splitlines(keepends=True)
            return first + b"".join(line for line in others if not line.isascii())
    file.seek(0)
    return file.read(SAMPLE_BYTES)
