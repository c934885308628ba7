"""Undoing the compression of a response's body, whether it was just fetched or lies in a WARC."""

import io
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, cast

import urllib3

from mediakin.errors import BadItemError
from mediakin.media.formats import HEAD_BYTES, identify
from mediakin.web.markup import is_html
from mediakin.web.packs import MAX_PACKED_BYTES

MAX_INFLATED_BYTES = 64 << 20
MAX_CODINGS = 3  # servers apply one, and a careless proxy a second
CHUNK_BYTES = 1 << 18
_EMPTY_STREAM_BYTES = 20  # the longest of the codings' forms of an empty body
# Misconfigured servers send the last two, and browsers overlook them.
_NO_COMPRESSION = ("", "identity", "chunked", "none", "utf-8")


def codings_in(header: Callable[[str, str], str]) -> list[str]:
    """In the order in which they were applied. `header` gives a header's value or a default."""
    listed = f"{header('Content-Encoding', '')},{header('Transfer-Encoding', '')}".lower()
    return [name for name in map(str.strip, listed.split(",")) if name not in _NO_COMPRESSION]


def too_large(limit: int) -> BadItemError:
    return BadItemError(f"is larger than the limit of {limit >> 20} MB")


def spooled(read: Callable[[int], bytes], limit: int) -> BinaryIO:
    """A file with all that `read` gives."""
    content = cast(BinaryIO, tempfile.SpooledTemporaryFile(MAX_PACKED_BYTES))  # noqa: SIM115
    try:
        while chunk := read(CHUNK_BYTES):
            content.write(chunk)
            if content.tell() > limit:
                raise too_large(limit)
    except BaseException:
        content.close()
        raise
    content.seek(0)
    return content


def decoded(content: BinaryIO, codings: list[str], limit: int) -> BinaryIO:
    """Takes the place of `content`. The limit holds for each layer, since any may be a bomb."""
    if len(codings) > MAX_CODINGS:
        content.close()
        raise BadItemError(f"is compressed more than {MAX_CODINGS} times over")
    for coding in reversed(codings):
        with content:
            content = _inflated(content, coding, limit)
    return content


def _inflated(content: BinaryIO, coding: str, limit: int) -> BinaryIO:
    head = content.read(HEAD_BYTES)
    content.seek(0)
    reason = f"is compressed in a way that cannot be read ({coding[:20]})"
    # Some archivers store the decoded body under the headers that it came with.
    is_page = is_html("", head)
    if coding in urllib3.HTTPResponse.CONTENT_DECODERS and not is_page:
        reason = "its compressed content is damaged"
        body = urllib3.HTTPResponse(
            _Lent(content), {"Content-Encoding": coding}, preload_content=False
        )
        with suppress(urllib3.exceptions.DecodeError):
            plain = spooled(body.read, limit)
            # A decoder that is given noise may just wait for more.
            if plain.read(1) or len(head) <= _EMPTY_STREAM_BYTES:
                plain.seek(0)
                return plain
            plain.close()
    if head and not is_page and not identify(io.BytesIO(head)):
        raise BadItemError(reason)
    content.seek(0)
    return spooled(content.read, limit)


class _Lent(io.RawIOBase):
    """urllib3 closes what it reads."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def read(self, size: int = -1) -> bytes:
        return self._file.read(size)
