"""A zip as a tree of files."""

import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from mediakin.errors import BadItemError
from mediakin.pipeline.task import Task
from mediakin.sources.trees import StoredTree
from mediakin.sources.unpacking import Unpacker, decoded_names
from mediakin.web.seeds import FileRef

DAMAGED = "is damaged in the zip"

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNICODE_PATH = 0x7075
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


def unpack_zip(task: Task, content: BinaryIO, source: str) -> StoredTree:
    with Unpacker(task, source, "zip", content.seek(0, 2)) as unpacker, _opened(content) as archive:
        named = zip(_names(archive.infolist()), archive.infolist(), strict=True)
        members = [(name, member) for name, member in named if not name.endswith(("/", "\\"))]
        # The declared sizes can be trusted, because zipfile never gives more than was declared.
        unpacker.refuse_bomb(len(members), sum(member.file_size for _, member in members))
        for name, member in members:
            unpacker.place(name, _stored(archive, member, unpacker))
    return unpacker.tree()


def _opened(content: BinaryIO) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(content)
    except _DAMAGE as error:
        raise BadItemError("is a damaged or incomplete zip") from error


def _names(members: list[zipfile.ZipInfo]) -> Iterator[str]:
    stated = list(map(_stated_name, members))
    guessed = decoded_names(
        _name_bytes(member) for member, name in zip(members, stated, strict=True) if name is None
    )
    return (next(guessed) if name is None else name for name in stated)


def _stated_name(member: zipfile.ZipInfo) -> str | None:
    """WinRAR, WinZip and 7-Zip repeat a name as UTF-8 in a field that Python 3.11 does not read."""
    if member.flag_bits & _UTF8_NAME:
        return member.filename
    extra = member.extra
    while len(extra) >= 4:
        kind, length = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + length], extra[4 + length :]
        if kind == _UNICODE_PATH and field[:5] == struct.pack(
            "<BL", 1, zlib.crc32(_name_bytes(member))
        ):
            return field[5:].decode(errors="backslashreplace") or None
    return None


def _name_bytes(member: zipfile.ZipInfo) -> bytes:
    return member.orig_filename.partition("\0")[0].encode("cp437")


def _stored(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, unpacker: Unpacker
) -> FileRef | BadItemError:
    if member.header_offset < 0:
        return BadItemError(DAMAGED)
    if stat.S_ISLNK(member.external_attr >> 16):
        return BadItemError("is a link")
    if member.flag_bits & _ENCRYPTED:
        return BadItemError("is protected by a password")
    # zipfile puts no bound on what one read of the other methods expands to.
    if member.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        return BadItemError("is compressed in an unusual way; unpack the zip first")
    try:
        with archive.open(member) as content:
            return unpacker.stored(content)
    except _DAMAGE:
        return BadItemError(DAMAGED)
