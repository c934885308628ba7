"""A folder or an S3 prefix in which every write is atomic."""

import io
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeVar, cast

import msgspec
import obstore
from obstore.exceptions import AlreadyExistsError, PreconditionError
from obstore.store import LocalStore, ObjectStore, from_url

from mediakin.storage.s3 import UploadParts, bucket
from mediakin.storage.windows import key_of, name_on_disk

if TYPE_CHECKING:
    from obstore import PutMode

S3 = "s3://"
_MEMORY = "memory://"
_NO_FOLDER = (S3, _MEMORY)
# A server deletes a thousand keys before it answers. Each gets the time of an upload of this much.
_DELETION_BYTES = 4096
T = TypeVar("T")


class Store:
    """Bytes by key. A key is a relative path with no `.` or `..` in it.

    An S3 location (`s3://bucket/prefix`) takes its endpoint and keys from the AWS_* variables or a
    profile.
    """

    def __init__(self, root: str | Path, prefix: str = "") -> None:
        # A prediction makes a hundred stores, and a `Path` for each was a quarter of its time.
        if not prefix:  # with one, the root is another store's or `scratch_store`'s
            root = str(root).rstrip("/") if str(root).startswith(S3) else Path(root).absolute()
        self._root, self._prefix = str(root), prefix
        self.location = f"{self._root}/{prefix}"

    @cached_property
    def folder(self) -> Path | None:
        return None if self._root.startswith(_NO_FOLDER) else Path(self._root, self._prefix)

    def __truediv__(self, name: str) -> "Store":
        return Store(self._root, f"{self._prefix}{name}/")

    def beside(self, name: str) -> "Store":
        """The store of that name under the same parent."""
        parent = self._prefix.rstrip("/").rpartition("/")[0]
        return Store(self._root, f"{parent}/{name}/".lstrip("/"))

    def read(self, key: str) -> bytes:
        """Raises FileNotFoundError, as `open` does, when there is no such key."""
        return self._call(lambda *place: bytes(obstore.get(*place).buffer()), key)

    def read_range(self, key: str, offset: int, length: int) -> bytes:
        if length == 0:
            return b""
        return bytes(self._call(partial(obstore.get_range, start=offset, length=length), key))

    def read_versioned(self, key: str) -> tuple[bytes, str | None]:
        def read(backend: ObjectStore, path: str) -> tuple[bytes, str | None]:
            found = obstore.get(backend, path)
            version = found.meta["e_tag"]
            return bytes(found.buffer()), version

        return self._call(read, key)

    def write(self, key: str, content: bytes | BinaryIO | Path) -> None:
        with content.open("rb") if isinstance(content, Path) else nullcontext(content) as source:
            self._put(key, source, "overwrite")

    def write_if(self, key: str, content: bytes | BinaryIO, version: str | None) -> str | None:
        """In a bucket: write if the key has this `version` still. Returns the new one if so.

        A write whose answer was lost is sent again, fails against itself, and so gives None too.
        """
        with suppress(PreconditionError, AlreadyExistsError, FileNotFoundError):
            return self._put(key, content, {"e_tag": version} if version else "create")
        return None

    def read_json(self, key: str, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(self.read(key), type=kind)
        except msgspec.DecodeError as error:
            error.add_note(self.location + key)
            raise

    def write_json(self, key: str, value: object) -> None:
        self.write(key, msgspec.json.encode(value))

    def open(self, key: str) -> BinaryIO:
        """A local file. S3 is copied first, so that an outage cannot pass for a corrupt item."""
        if self.folder:
            return self._path(key).open("rb")
        if self._root == _MEMORY:
            return io.BytesIO(self.read(key))
        return self._call(local_copy, key)

    @contextmanager
    def writing(self, key: str) -> Iterator[BinaryIO]:
        """A file for content too large for memory, stored only if the block ends well."""
        with tempfile.TemporaryFile() as draft:
            yield cast(BinaryIO, draft)
            draft.seek(0)
            self.write(key, cast(BinaryIO, draft))

    def copy(self, key: str, target: "Store") -> None:
        """A hard link where the disk allows it, since no write changes a file in place."""
        if self.folder and target.folder:
            with suppress(OSError):
                link = target._path(key, changing=True)
                link.parent.mkdir(parents=True, exist_ok=True)
                link.hardlink_to(self._path(key))
                return
        with self.open(key) as content:
            target.write(key, content)

    def exists(self, key: str) -> bool:
        try:
            self._call(obstore.head, key)
        except FileNotFoundError:
            return False
        return True

    def version(self, key: str) -> str | None:
        """Differs after each write. None if there is no such key."""
        try:
            return self._call(obstore.head, key)["e_tag"]
        except FileNotFoundError:
            return None

    def keys(self) -> list[str]:
        return sorted(self.versions())

    def versions(self) -> dict[str, str | None]:
        def listed(backend: ObjectStore, prefix: str) -> dict[str, str | None]:
            return {
                self._key(entry["path"].removeprefix(prefix)): entry["e_tag"]
                for page in obstore.list(backend, prefix, chunk_size=1000)
                for entry in page
            }

        return self._call(listed, "")

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError):
            self._call(obstore.delete, key, changing=True)

    def clear(self) -> None:
        if self.folder is None:
            if paths := [self._locate("") + key for key in self.keys()]:
                allowance = len(paths) * _DELETION_BYTES
                self._call(lambda backend, _: obstore.delete(backend, paths), "", sending=allowance)
        elif self.folder.exists():
            shutil.rmtree(self.folder)

    def _put(self, key: str, content: bytes | BinaryIO, mode: "PutMode") -> str | None:
        file = io.BytesIO(content) if isinstance(content, bytes) else content
        start = file.tell()
        parts = UploadParts.of(size := file.seek(0, os.SEEK_END) - start)

        def put(backend: ObjectStore, path: str) -> str | None:
            file.seek(start)
            return obstore.put(
                backend,
                path,
                content,
                mode=mode,
                chunk_size=parts.size,
                max_concurrency=parts.at_once,
            )["e_tag"]

        return self._call(put, key, changing=True, sending=size)

    def _call(
        self,
        request: Callable[[ObjectStore, str], T],
        key: str,
        changing: bool = False,
        sending: int = 0,
    ) -> T:
        path = self._locate(key, changing)
        if self._root.startswith(S3):
            return bucket(self._root).call(lambda client: request(client, path), sending)
        return request(_backend(self._root), path)

    def _locate(self, key: str, changing: bool = False) -> str:
        return self._prefix + (key if self._root.startswith(_NO_FOLDER) else name_on_disk(key))

    def _key(self, name: str) -> str:
        return name if self._root.startswith(_NO_FOLDER) else key_of(name)

    def _path(self, key: str, changing: bool = False) -> Path:
        return Path(self._root, self._locate(key, changing))


class Overlay(Store):
    """Reads as `base` does, but every change goes to `draft`, which has the same root."""

    def __init__(self, base: Store, draft: Store) -> None:
        super().__init__(base._root, base._prefix)
        self._base, self._draft, self._top = base, draft, base._prefix
        self.changed: set[str] = set()  # those that are not in the draft were deleted

    def __truediv__(self, name: str) -> Store:
        inner = Overlay(self._base / name, self._draft)
        inner._top, inner.changed = self._top, self.changed
        return inner

    def versions(self) -> dict[str, str | None]:
        inside = self._prefix.removeprefix(self._top)
        changed = [key.removeprefix(inside) for key in self.changed if key.startswith(inside)]
        versions = self._base.versions() | {key: self.version(key) for key in changed}
        return {key: version for key, version in versions.items() if version}

    def _locate(self, key: str, changing: bool = False) -> str:
        whole = (self._prefix + key).removeprefix(self._top)
        if changing:
            self.changed.add(whole)
        return self._draft._locate(whole) if whole in self.changed else super()._locate(key)


def local_copy(backend: ObjectStore, path: str) -> BinaryIO:
    with ExitStack() as unfinished:
        copy = unfinished.enter_context(tempfile.TemporaryFile())
        copy.writelines(obstore.get(backend, path).stream())
        copy.seek(0)
        unfinished.pop_all()
        return cast(BinaryIO, copy)


@contextmanager
def scratch_store(*, in_memory: bool = False) -> Iterator[Store]:
    """A temporary folder, or memory that no other process sees.

    All of a kind share one root, since a root's client is kept for good.
    """
    if not in_memory:
        with tempfile.TemporaryDirectory(prefix="mediakin-") as folder:
            yield Store(Path(folder).parent) / Path(folder).name
        return
    store = Store(_MEMORY, f"{uuid.uuid4().hex}/")
    try:
        yield store
    finally:
        store.clear()


@cache
def _backend(root: str) -> ObjectStore:
    """One for all prefixes of a root."""
    return from_url(root) if root == _MEMORY else LocalStore(root, mkdir=True)
