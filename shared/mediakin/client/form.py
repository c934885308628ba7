"""A multipart form that is read from disk as it is sent, and can be sent again."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from urllib.parse import quote

from mediakin.errors import MediakinError
from mediakin.protocol import ENCODED_FILES

_CHUNK_BYTES = 1 << 18


class Form:
    def __init__(
        self, job: bytes, files: Mapping[str, Path], on_progress: Callable[[int, int], None]
    ) -> None:
        self._boundary = secrets.token_hex(16)
        self.content_type = f"multipart/form-data; boundary={self._boundary}"
        self._on_progress = on_progress
        self._start = self._head('name="job"') + job
        self._files = [
            (b"\r\n" + self._head(f'name="{ENCODED_FILES}"; filename="{quote(name)}"'), path)
            for name, path in files.items()
        ]
        self._sizes = [path.stat().st_size for path in files.values()]
        self._end = f"\r\n--{self._boundary}--\r\n".encode()
        heads = sum(len(head) for head, _ in self._files)
        self._length = len(self._start) + heads + sum(self._sizes) + len(self._end)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[bytes]:
        sent = 0
        for chunk in self._chunks():
            yield chunk
            self._on_progress(sent := sent + len(chunk), self._length)

    def _chunks(self) -> Iterator[bytes]:
        yield self._start
        for (head, path), size in zip(self._files, self._sizes, strict=True):
            yield head
            yield from _content(path, size)
        yield self._end

    def _head(self, disposition: str) -> bytes:
        return (
            f"--{self._boundary}\r\nContent-Disposition: form-data; {disposition}\r\n\r\n".encode()
        )


def _content(path: Path, size: int) -> Iterator[bytes]:
    # An OSError must not escape, or requests would take it for a broken connection.
    try:
        with path.open("rb") as file:
            while size and (chunk := file.read(min(size, _CHUNK_BYTES))):
                size -= len(chunk)
                yield chunk
            if size or file.read(1):
                raise MediakinError(f"{path} changed during the upload. Try again.")
    except OSError as error:
        raise MediakinError(f"Cannot read {path}: {error.strerror}.") from error
