"""Writing a user's file or folder so that it is whole or absent, wherever the process dies."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

import filelock

from mediakin.errors import MediakinError
from mediakin.storage.windows import when_closed

_HIDDEN = ".mediakin-draft"
# Stands in a folder that has to be filled entry by entry, and lists those entries.
_INCOMPLETE = "INCOMPLETE EXPORT.txt"


@contextmanager
def whole_file(out: Path) -> Iterator[BinaryIO]:
    """An earlier file stays as it is until the block has ended well."""
    if out.exists() and not out.is_file():  # a pipe or a terminal
        with out.open("wb") as stream:
            yield stream
        return
    real = out.resolve()
    with _draft(_beside(real), out) as draft:
        with draft.open("wb") as file:
            yield file
        if real.exists():
            shutil.copymode(real, draft)
        when_closed(partial(draft.replace, real), out, "Close it, or name another file.")


@contextmanager
def whole_folder(out: Path) -> Iterator[Path]:
    """A folder whose entries become those of `out`, which must be new or empty."""
    real = out.resolve()
    _leftovers(out)
    is_fixed = real.is_dir() and (real.is_mount() or not os.access(real.parent, os.W_OK))
    with _draft(real / _HIDDEN if is_fixed else _beside(real), out) as draft:
        draft.mkdir()
        yield draft
        for entry in _leftovers(out):
            _remove(entry)
        if real.exists():
            _fill(real, draft)
        else:
            draft.rename(real)


def _beside(out: Path) -> Path:
    """The same for every attempt, so that the next one clears what a killed one left."""
    return out.with_name(f"{_HIDDEN}-{hashlib.sha256(os.fsencode(out.name)).hexdigest()[:12]}")


@contextmanager
def _draft(hidden: Path, out: Path) -> Iterator[Path]:
    try:
        hidden.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(hidden / "lock").acquire(blocking=False)
    except filelock.Timeout:
        raise MediakinError(f"Another mediakin is writing to {out}.") from None
    except OSError as error:
        raise MediakinError(f"Cannot write to {out}: {error.strerror}.") from error
    try:
        with lock:
            try:
                for entry in set(hidden.iterdir()) - {hidden / "lock"}:
                    _remove(entry)
                yield hidden / "draft"
            finally:
                shutil.rmtree(hidden, ignore_errors=True)
    finally:
        with suppress(OSError):  # Windows keeps the lock's file until it is released
            hidden.rmdir()


def _leftovers(out: Path) -> list[Path]:
    """What a killed `_fill` left. Refuses a folder that holds anything else."""
    if not out.exists():
        return []
    if out.is_dir():
        names = {entry.name for entry in out.iterdir()} - {_HIDDEN, _INCOMPLETE}
        note = out / _INCOMPLETE
        if names <= set(note.read_text("utf-8").split("\n") if note.exists() else ()):
            return [out / name for name in names]
    raise MediakinError(f"{out} is not empty. Name a new folder.")


def _fill(out: Path, draft: Path) -> None:
    """The folder is kept, since it has its own permissions and may be a shell's working folder."""
    entries, place = sorted(draft.iterdir()), out
    with suppress(OSError):  # a mount point cannot be put out of sight meanwhile
        place = out.rename(draft.with_name("aside"))
    try:
        (place / _INCOMPLETE).write_text("\n".join(entry.name for entry in entries), "utf-8")
        for entry in entries:
            shutil.move(entry, place / entry.name)
        (place / _INCOMPLETE).unlink()
    finally:
        if place != out:
            place.rename(out)


def _remove(entry: Path) -> None:
    if entry.is_dir():
        shutil.rmtree(entry)
    else:
        entry.unlink()
