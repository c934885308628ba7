"""A folder or an S3 prefix in which every write is atomic."""

import io
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeVar, cast

import msgspec
import obstore
from obstore.exceptions import AlreadyExistsError, PreconditionError
from obstore.store import LocalStore, ObjectStore, from_url

if TYPE_CHECKING:
    from obstore import PutMode

S3 = "s3://"
_MEMORY = "memory://"
_NO_FOLDER = (S3, _MEMORY)
T = TypeVar("T")


class Store:
    """Bytes by key. A key is a relative path with no `.` or `..` in it.

    An S3 location (`s3://bucket/prefix`) takes its endpoint and keys from the AWS_* variables.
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
        return bytes(obstore.get(*self._locate(key)).buffer())

    def read_range(self, key: str, offset: int, length: int) -> bytes:
        if length == 0:
            return b""
        return bytes(obstore.get_range(*self._locate(key), start=offset, length=length))

    def read_versioned(self, key: str) -> tuple[bytes, str | None]:
        found = obstore.get(*self._locate(key))
        version = found.meta["e_tag"]
        return bytes(found.buffer()), version

    def write(self, key: str, content: bytes | BinaryIO | Path) -> None:
        obstore.put(*self._locate(key, changing=True), content)

    def write_if(self, key: str, content: bytes | BinaryIO, version: str | None) -> str | None:
        """In a bucket: write if the key has this `version` still. Returns the new one if so."""
        mode: PutMode = {"e_tag": version} if version else "create"
        with suppress(PreconditionError, AlreadyExistsError, FileNotFoundError):
            return obstore.put(*self._locate(key, changing=True), content, mode=mode)["e_tag"]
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
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        copy.writelines(obstore.get(*self._locate(key)).stream())
        copy.seek(0)
        return cast(BinaryIO, copy)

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
            obstore.head(*self._locate(key))
        except FileNotFoundError:
            return False
        return True

    def version(self, key: str) -> str | None:
        """Differs after each write. None if there is no such key."""
        try:
            return obstore.head(*self._locate(key))["e_tag"]
        except FileNotFoundError:
            return None

    def keys(self) -> list[str]:
        return sorted(self.versions())

    def versions(self) -> dict[str, str | None]:
        backend, prefix = self._locate("")
        return {
            entry["path"].removeprefix(prefix): entry["e_tag"]
            for page in obstore.list(backend, prefix, chunk_size=1000)
            for entry in page
        }

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError):
            obstore.delete(*self._locate(key, changing=True))

    def clear(self) -> None:
        if self.folder is None:
            backend, prefix = self._locate("")
            if keys := self.keys():
                obstore.delete(backend, [prefix + key for key in keys])
        elif self.folder.exists():
            shutil.rmtree(self.folder)

    def _locate(self, key: str, changing: bool = False) -> tuple[ObjectStore, str]:
        return _backend(self._root), self._prefix + key

    def _path(self, key: str, changing: bool = False) -> Path:
        return Path(self._root, self._locate(key, changing)[1])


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

    def _locate(self, key: str, changing: bool = False) -> tuple[ObjectStore, str]:
        whole = (self._prefix + key).removeprefix(self._top)
        if changing:
            self.changed.add(whole)
        return self._draft._locate(whole) if whole in self.changed else super()._locate(key)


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
    """One client for all prefixes of a root, so that connections are reused."""
    return from_url(root) if root.startswith(_NO_FOLDER) else LocalStore(root, mkdir=True)
