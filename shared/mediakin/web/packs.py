"""Many small bodies in one stored file, since a file or an S3 request for each would be slow."""

import hashlib
import tempfile
import threading
import uuid
from typing import BinaryIO, Self, cast

import msgspec

from mediakin.objects import content_digest
from mediakin.storage.store import Store
from mediakin.web.seeds import FileRef

# A packed body is read into memory, so a larger one is stored as a file of its own.
MAX_PACKED_BYTES = 4 << 20


class Body(msgspec.Struct, frozen=True):
    """Content in the job's `work` store."""

    key: str
    extent: tuple[int, int] | None  # offset and length; None for the whole file
    digest: str

    def as_file(self, source: str) -> FileRef:
        return FileRef(source, key=self.key, extent=self.extent)


class Pack:
    """Takes bodies from any thread. They can be read once the `with` block has ended."""

    def __init__(self, work: Store) -> None:
        self._work = work
        # Two runs of one unit lay out their packs differently, so they must not share a key.
        self._key = f"web/packs/{uuid.uuid4().hex}"
        self._draft = cast(BinaryIO, tempfile.TemporaryFile())  # noqa: SIM115
        self._lock = threading.Lock()

    def add(self, file: BinaryIO) -> Body:
        file.seek(0)
        content = file.read(MAX_PACKED_BYTES + 1)
        if not 0 < len(content) <= MAX_PACKED_BYTES:
            return self._add_alone(file)
        with self._lock:
            offset = self._draft.tell()
            self._draft.write(content)
        return Body(self._key, (offset, len(content)), hashlib.sha256(content).hexdigest())

    def _add_alone(self, file: BinaryIO) -> Body:
        file.seek(0)
        digest = content_digest(file)
        file.seek(0)
        self._work.write(f"web/bodies/{digest}", file)
        return Body(f"web/bodies/{digest}", None, digest)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with self._lock, self._draft:
            if kind is None and self._draft.tell():
                self._draft.seek(0)
                self._work.write(self._key, self._draft)
