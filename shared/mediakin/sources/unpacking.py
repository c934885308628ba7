"""An archive's members as a tree of files. No member's name ever becomes a path on the disk."""

import os
import posixpath
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import IO, BinaryIO, cast

import chardet
from msgspec.structs import replace

from mediakin.errors import BadItemError
from mediakin.pipeline.task import Task
from mediakin.sources.trees import ANCHOR, MISSING, StoredTree
from mediakin.storage.store import Store
from mediakin.web.packs import Pack
from mediakin.web.seeds import FileRef

PACK_BYTES = 256 << 20
# Any archive may unpack to this much. Beyond it, what it unpacks to must fit its own size.
ALWAYS_ALLOWED_BYTES = 256 << 20
MAX_EXPANSION = 100
MAX_DEPTH = 100
# Windows writes a zip's names in the DOS code page of its language, and other programs in its own.
CODE_PAGES = (
    *("cp850", "cp852", "cp866", "cp737", "cp857", "cp862", "cp720", "cp874"),
    *("cp932", "gb18030", "cp949", "big5", "cp1251", "cp1252"),
)


class Packs(ExitStack):
    """Any number of files, which can be read once the `with` block has ended."""

    def __init__(self, work: Store) -> None:
        super().__init__()
        self._work = work
        self._pack: Pack | None = None
        self._bytes = 0

    def packed(self, content: BinaryIO, source: str) -> FileRef:
        if self._pack is None or self._bytes >= PACK_BYTES:
            self.close()
            self._pack, self._bytes = self.enter_context(Pack(self._work)), 0
        self._bytes += content.seek(0, os.SEEK_END)
        return self._pack.add(content).as_file(source)


@dataclass
class Unpacked:
    """What the archives that share one limit have unpacked to so far."""

    size: int = 0


class Unpacker(Packs):
    def __init__(
        self, task: Task, source: str, kind: str, packed_bytes: int, total: Unpacked | None = None
    ) -> None:
        super().__init__(task.job.work)
        self._total = total or Unpacked()
        self._task = task
        self._source = source
        self._kind = kind
        self._access = task.job.spec.access
        self.max_bytes = min(
            max(self._access.max_zip_bytes - self._total.size, 0),
            max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * packed_bytes),
        )
        self._files: dict[str, FileRef] = {}

    def refuse_bomb(self, files: int, size: int) -> None:
        if files > (most := self._access.max_zip_files):
            raise BadItemError(f"holds more than {most:,} files; unpack it first")
        if size > self.max_bytes:
            raise BadItemError(
                f"would unpack to {size:,} bytes, above its limit of {self.max_bytes:,}; "
                "unpack it first"
            )

    def stored(self, member: IO[bytes]) -> FileRef:
        """Stores the content, which `place` then gives a name."""
        with tempfile.SpooledTemporaryFile(8 << 20) as copy:
            shutil.copyfileobj(member, copy)
            self._total.size += copy.tell()
            return self.packed(cast(BinaryIO, copy), "")

    def place(self, name: str, content: FileRef | BadItemError) -> None:
        name = _normal(name)
        source = f"{self._source}/{name}"
        if ANCHOR.match(name) or name.partition("/")[0] in {".", ".."}:
            content = BadItemError(f"has a name that leads out of the {self._kind}")
        elif name.count("/") > MAX_DEPTH:
            content = BadItemError(f"lies more than {MAX_DEPTH} folders deep")
        elif name in self._files:
            content = BadItemError(f"is in the {self._kind} twice")
        if isinstance(content, BadItemError):
            self._task.skip("", source, str(content))
        else:
            self._files[name] = replace(content, source=source)

    def placed(self, name: str) -> FileRef | BadItemError:
        return self._files.get(_normal(name)) or BadItemError(MISSING)

    def tree(self) -> StoredTree:
        return StoredTree(f"{self._source}/", self._files)


def decoded_names(names: Iterable[bytes]) -> Iterator[str]:
    """The names of one archive, which does not say how they are encoded."""
    names = list(names)
    special = [name for name in names if not name.isascii()]
    legacy = [name for name in special if not _is_utf8(name)]
    found = chardet.detect(b"\n".join(legacy), include_encodings=CODE_PAGES) if legacy else None
    code_page = (found and found["encoding"]) or "cp437"
    # A short name in a code page may be valid UTF-8 by chance.
    has_utf8 = 2 * len(legacy) <= len(special)
    for name in names:
        yield name.decode("utf-8" if has_utf8 and _is_utf8(name) else code_page, "backslashreplace")


def _is_utf8(name: bytes) -> bool:
    return name.decode(errors="ignore").encode() == name


def _normal(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/"))
