"""Sending an open file, or the range of it that a player asks for.

Starlette's `FileResponse` opens a path, which by then may lead to another file than was checked.
"""

import os
import re
from collections.abc import Iterator
from typing import BinaryIO

from fastapi import HTTPException, Response
from fastapi.responses import StreamingResponse

_ONE_RANGE = re.compile(r"bytes=(\d{1,18})-(\d{1,18})?|bytes=-(\d{1,18})", re.ASCII)
_CHUNK_BYTES = 1 << 18


def ranged(file: BinaryIO, asked: str, media_type: str, headers: dict[str, str]) -> Response:
    """`asked` is the Range header. One that is not a single range is ignored, as HTTP allows."""
    size = file.seek(0, os.SEEK_END)
    start, end, headers = 0, size, headers | {"Accept-Ranges": "bytes"}
    if found := _ONE_RANGE.fullmatch(asked):
        first, last, tail = found.groups()
        start = int(first) if first else max(size - int(tail), 0)
        end = min(int(last) + 1, size) if last else size
        if start >= end:
            file.close()
            whole = {"Content-Range": f"bytes */{size}"}
            raise HTTPException(416, f"That range is not among the {size:,} bytes.", whole)
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
    headers["Content-Length"] = str(end - start)
    return StreamingResponse(_chunks(file, start, end), 206 if found else 200, headers, media_type)


def _chunks(file: BinaryIO, start: int, end: int) -> Iterator[bytes]:
    with file:
        file.seek(start)
        while chunk := file.read(min(_CHUNK_BYTES, end - file.tell())):
            yield chunk
