"""Making sure that what is read of an item is the content that its digest stands for."""

import hashlib
import io
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from mediakin.errors import BadItemError, ContentGoneError
from mediakin.objects import Item, content_digest
from mediakin.storage.items import open_item
from mediakin.storage.store import Store

CHANGED = "changed during the run: run again, or add it, to take it in"
# Up to this size, hashing again costs about as much as keeping a note.
SMALL_BYTES = 1 << 20
# FAT keeps times to two seconds, so a file younger than that could change with no trace in them.
SETTLED_SECONDS = 2


def noted_digest(file: BinaryIO, work: Store) -> str:
    """`Item.digest`. A job hashes a large file only once, unless the file is touched."""
    if _is_small(file) or not (note := _note_key(file)):
        return content_digest(file)
    with suppress(FileNotFoundError):
        return work.read(note).decode()
    digest = content_digest(file)
    work.write(note, digest.encode())
    return digest


@contextmanager
def open_as_listed(item: Item, work: Store) -> Iterator[BinaryIO]:
    """Raises ContentGoneError, at the latest when the block ends, if it saw any other content."""
    try:
        file = open_item(item, work)
    except BadItemError as error:
        raise ContentGoneError(str(error)) from error
    with file:
        if not (item.path or item.key):
            yield file  # a text that the item itself holds
        elif _is_small(file):
            copy = io.BytesIO(file.read())
            _require(content_digest(copy) == item.digest)
            copy.seek(0)
            yield copy
        else:
            before = _version(file)
            try:
                yield file
            finally:  # after an error too, which the change may have caused
                _require(noted_digest(file, work) == item.digest and _version(file) == before)


def _require(is_unchanged: bool) -> None:
    if not is_unchanged:
        raise ContentGoneError(CHANGED)


def _is_small(file: BinaryIO) -> bool:
    """Also rewinds the file."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    return size <= SMALL_BYTES or isinstance(file, io.BytesIO)


def _version(file: BinaryIO) -> tuple[int, int]:
    status = os.fstat(file.fileno())
    return status.st_size, status.st_mtime_ns


def _note_key(file: BinaryIO) -> str | None:
    """Differs after any write, even one that puts the modification time back."""
    status = os.fstat(file.fileno())
    if time.time() - max(status.st_ctime, status.st_mtime) < SETTLED_SECONDS:
        return None
    state = status.st_dev, status.st_ino, status.st_ctime_ns, _version(file)
    return f"digests/{hashlib.sha256(repr(state).encode()).hexdigest()}"
