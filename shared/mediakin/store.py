"""A folder or an S3 prefix in which every write is atomic."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO, TypeVar, cast

import msgspec
import obstore
from obstore.store import LocalStore, ObjectStore, from_url

S3 = "s3://"
T = TypeVar("T")


class Store:
    """Bytes by key. A key is a relative path with no `.` or `..` in it.

    An S3 location (`s3://bucket/prefix`) takes its endpoint and keys from the AWS_* variables.
    """

    def __init__(self, root: str | Path, prefix: str = "") -> None:
        in_bucket = str(root).startswith(S3)
        self._root = str(root).rstrip("/") if in_bucket else str(Path(root).absolute())
        self._prefix = prefix
        self.folder = None if in_bucket else Path(self._root, prefix)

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

    def write(self, key: str, content: bytes | BinaryIO | Path) -> None:
        obstore.put(*self._locate(key), content)

    def read_json(self, key: str, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(self.read(key), type=kind)
        except msgspec.DecodeError as error:
            error.add_note(f"{self._root}/{self._prefix}{key}")
            raise

    def write_json(self, key: str, value: object) -> None:
        self.write(key, msgspec.json.encode(value))

    def open(self, key: str) -> BinaryIO:
        """A local file. S3 is copied first, so that an outage cannot pass for a corrupt item."""
        if self.folder:
            return (self.folder / key).open("rb")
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
                (target.folder / key).parent.mkdir(parents=True, exist_ok=True)
                (target.folder / key).hardlink_to(self.folder / key)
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
        backend, prefix = self._locate("")
        return sorted(
            entry["path"].removeprefix(prefix)
            for page in obstore.list(backend, prefix, chunk_size=1000)
            for entry in page
        )

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError):
            obstore.delete(*self._locate(key))

    def clear(self) -> None:
        if self.folder is None:
            backend, prefix = self._locate("")
            obstore.delete(backend, [prefix + key for key in self.keys()])
        elif self.folder.exists():
            shutil.rmtree(self.folder)

    def _locate(self, key: str) -> tuple[ObjectStore, str]:
        return _backend(self._root), self._prefix + key


@cache
def _backend(root: str) -> ObjectStore:
    """One client for all prefixes of a root, so that connections are reused."""
    return from_url(root) if root.startswith(S3) else LocalStore(root, mkdir=True)
