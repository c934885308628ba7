"""A tar, plain or compressed, as a tree of files."""

import bz2
import gzip
import io
import lzma
import tarfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any, BinaryIO, cast

from mediakin.errors import BadItemError
from mediakin.pipeline.task import Task
from mediakin.sources.trees import StoredTree
from mediakin.sources.unpacking import Unpacked, Unpacker, decoded_names
from mediakin.storage.confined import NOT_ORDINARY
from mediakin.web.seeds import FileRef
from mediakin.words.locations import UPLOAD

# tarfile reads a long name or a list of attributes in one piece, whatever size it declares.
MAX_READ_BYTES = 4 << 20
DAMAGED = "is a damaged tar"
CUT_SHORT = "is an incomplete tar: only the files before the break are read"

_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_OPENERS: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}


class _Stream:
    """The unpacked tar. Its size is only known at its end, so the limit is kept on the way."""

    def __init__(self, content: BinaryIO, unpacker: Unpacker) -> None:
        content.seek(0)
        head = content.read(8)
        content.seek(0)
        if head.startswith(_ZSTANDARD):
            raise BadItemError("is compressed with Zstandard; unpack it first")
        opener = next((it for start, it in _OPENERS.items() if head.startswith(start)), None)
        self._file: BinaryIO = opener(content) if opener else content
        self._unpacker = unpacker
        self.tell = self._file.tell
        self.last = b""  # what was read last

    def seek(self, offset: int) -> int:
        self._unpacker.refuse_bomb(0, offset)
        return self._file.seek(offset)

    def seekable(self) -> bool:
        return True

    def read(self, size: int) -> bytes:
        if not 0 <= size <= MAX_READ_BYTES:
            raise BadItemError(DAMAGED)
        self._unpacker.refuse_bomb(0, self.tell())
        try:
            self.last = self._file.read(size)
        except (zlib.error, lzma.LZMAError, OSError) as error:
            if getattr(error, "errno", None):  # the disk's, not the decompressor's
                raise
            raise BadItemError(DAMAGED) from error
        return self.last


def unpack_tar(task: Task, content: BinaryIO, source: str, uploaded: Unpacked) -> StoredTree:
    """The tars of an upload share one limit. Unlike a zip's, their sizes are not known before."""
    total = uploaded if source.startswith(UPLOAD) else None
    members: list[tuple[bytes, FileRef | BadItemError | bytes]] = []
    with Unpacker(task, source, "tar", content.seek(0, io.SEEK_END), total) as unpacker:
        try:
            for member in _members(_Stream(content, unpacker), unpacker):
                members.append(member)
        except (tarfile.TarError, EOFError, ValueError, RecursionError) as error:
            if not members:
                raise BadItemError(DAMAGED) from error
            task.skip("", source, CUT_SHORT)
    raw = [name for name, _ in members]
    names = dict(zip(raw, decoded_names(raw), strict=True))
    for name, found in members:
        if isinstance(found, bytes):
            found = unpacker.placed(names.get(found, ""))
        unpacker.place(names[name], found)
    return unpacker.tree()


def _members(
    stream: _Stream, unpacker: Unpacker
) -> Iterator[tuple[bytes, FileRef | BadItemError | bytes]]:
    """Each name with its content, with why it has none, or with the name that it is a copy of."""
    size = 0
    with tarfile.open(fileobj=cast(BinaryIO, stream), mode="r:", encoding="utf-8") as archive:
        for count, member in enumerate(archive, 1):
            unpacker.refuse_bomb(count, size := size + max(member.size, 0))
            name = _as_stored(member.name)
            if member.isreg():
                yield name, unpacker.stored(cast(IO[bytes], archive.extractfile(member)))
            elif member.islnk():
                yield name, _as_stored(member.linkname)
            elif not member.isdir():
                yield name, BadItemError("is a link" if member.issym() else NOT_ORDINARY)
    # tarfile takes a missing or damaged header for the end, which is a block of zeros.
    if stream.last != bytes(tarfile.BLOCKSIZE):
        raise EOFError
    while stream.read(MAX_READ_BYTES):  # a compressed file's checksum is tested at its end
        pass


def _as_stored(name: str) -> bytes:
    return name.encode(errors="surrogateescape")
