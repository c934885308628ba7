"""A zip as a tree of files. No member's name ever becomes a path on the disk."""

import posixpath
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, groupby
from typing import BinaryIO, cast

from mediakin.errors import BadItemError
from mediakin.pipeline.job import Access
from mediakin.pipeline.task import Task
from mediakin.sources.trees import ANCHOR, StoredTree
from mediakin.web.packs import Pack
from mediakin.web.seeds import FileRef

PACK_BYTES = 256 << 20
# Any archive may unpack to this much. Beyond it, what it unpacks to must fit its own size.
ALWAYS_ALLOWED_BYTES = 256 << 20
MAX_EXPANSION = 100
MAX_DEPTH = 100
DAMAGED = "is damaged in the zip"

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


def unpack(task: Task, content: BinaryIO, source: str) -> StoredTree:
    files: dict[str, FileRef] = {}
    with _opened(content) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        _refuse_bomb(members, content.seek(0, 2), task.job.spec.access)
        for group in _packs(members):
            with Pack(task.job.work) as pack:
                for member in group:
                    name = _name(member)
                    try:
                        _refuse_odd(member, name, taken=name in files)
                        with _extracted(archive, member) as file:
                            files[name] = pack.add(file).as_file(f"{source}/{name}")
                    except BadItemError as error:
                        task.skip("", f"{source}/{name}", str(error))
    return StoredTree(f"{source}/", files)


def _opened(content: BinaryIO) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(content)
    except _DAMAGE as error:
        raise BadItemError("is a damaged or incomplete zip") from error


def _refuse_bomb(members: list[zipfile.ZipInfo], packed: int, access: Access) -> None:
    """The declared sizes can be trusted, because zipfile never gives more than was declared."""
    if len(members) > access.max_zip_files:
        raise BadItemError(f"holds more than {access.max_zip_files:,} files; unpack it first")
    size = sum(member.file_size for member in members)
    limit = min(access.max_zip_bytes, max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * packed))
    if size > limit:
        raise BadItemError(
            f"would unpack to {size:,} bytes, above its limit of {limit:,}; unpack it first"
        )


def _packs(members: list[zipfile.ZipInfo]) -> Iterator[Iterator[zipfile.ZipInfo]]:
    ends = accumulate(member.file_size for member in members)
    for _, group in groupby(zip(ends, members, strict=True), lambda pair: pair[0] // PACK_BYTES):
        yield (member for _, member in group)


def _name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return posixpath.normpath(name.replace("\\", "/"))


def _refuse_odd(member: zipfile.ZipInfo, name: str, *, taken: bool) -> None:
    if ANCHOR.match(name) or name.partition("/")[0] in {".", ".."}:
        raise BadItemError("has a name that leads out of the zip")
    if name.count("/") > MAX_DEPTH:
        raise BadItemError(f"lies more than {MAX_DEPTH} folders deep")
    if member.header_offset < 0:
        raise BadItemError(DAMAGED)
    if taken:
        raise BadItemError("is in the zip twice")
    if stat.S_ISLNK(member.external_attr >> 16):
        raise BadItemError("is a link")
    if member.flag_bits & _ENCRYPTED:
        raise BadItemError("is protected by a password")
    # zipfile puts no bound on what one read of the other methods expands to.
    if member.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise BadItemError("is compressed in an unusual way; unpack the zip first")


def _extracted(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> BinaryIO:
    copy = cast(BinaryIO, tempfile.SpooledTemporaryFile(8 << 20))  # noqa: SIM115
    try:
        with archive.open(member) as content:
            shutil.copyfileobj(content, copy)
    except _DAMAGE as error:
        copy.close()
        raise BadItemError(DAMAGED) from error
    return copy
