"""Opening a path only if it lies under some roots, whatever happens to its links meanwhile."""

import os
import stat
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from mediakin.errors import BadItemError

OUTSIDE = "lies outside the folders that this job may read"
NOT_ORDINARY = "is not an ordinary file"


def resolve_under(path: str | Path, roots: Sequence[Path]) -> Path:
    """Where its links lead at present. `roots` have no links in them."""
    real = Path(os.path.realpath(path))
    if not any(map(real.is_relative_to, roots)):
        raise BadItemError(OUTSIDE)
    return real


def open_under(path: str, roots: Sequence[Path]) -> BinaryIO:
    def opener(_name: str, flags: int) -> int:
        descriptor = _descriptor(resolve_under(path, roots), roots, flags)
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise BadItemError(NOT_ORDINARY)
        return descriptor

    return open(path, "rb", opener=opener)


def list_folder(path: str, roots: Sequence[Path] | None) -> tuple[list[str], list[str]]:
    """The sorted names of its folders and of its files. With None, it may lie anywhere."""
    if roots is None:
        return _entries(path)
    real = resolve_under(path, roots)
    if sys.platform == "win32":  # it cannot list an open folder
        return _entries(str(real))
    descriptor = _descriptor(real, roots, os.O_RDONLY | os.O_DIRECTORY)
    try:
        return _entries(descriptor)
    finally:
        os.close(descriptor)


def _entries(folder: str | int) -> tuple[list[str], list[str]]:
    folders: list[str] = []
    files: list[str] = []
    with os.scandir(folder) as entries:
        for entry in entries:
            try:
                (folders if entry.is_dir() else files).append(entry.name)
            except OSError:  # such as a loop of links, which is reported when it is read
                files.append(entry.name)
    return sorted(folders), sorted(files)


if sys.platform == "win32":
    import ctypes
    import msvcrt

    def _descriptor(real: Path, roots: Sequence[Path], flags: int) -> int:
        """Windows cannot open part by part, so it is asked where the open file lies."""
        descriptor, name = os.open(real, flags), ctypes.create_unicode_buffer(1 << 15)
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
        ctypes.windll.kernel32.GetFinalPathNameByHandleW(handle, name, len(name), 0)
        opened = Path(name.value.replace("\\\\?\\UNC\\", "\\\\").removeprefix("\\\\?\\"))
        if not any(map(opened.is_relative_to, roots)):
            os.close(descriptor)
            raise BadItemError(OUTSIDE)
        return descriptor

else:
    # O_PATH, which Linux has, passes through a folder that may be entered but not listed.
    _PASS = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW

    def _descriptor(real: Path, roots: Sequence[Path], flags: int) -> int:
        """Part by part, following no link: `real` had none, so any is new."""
        root = next(filter(real.is_relative_to, roots))
        *way, name = real.parts[len(root.parts) :] or (".",)
        folder = os.open(root, _PASS)
        try:
            for part in way:
                above, folder = folder, os.open(part, _PASS, dir_fd=folder)
                os.close(above)
            # O_NONBLOCK means nothing to an ordinary file, but a pipe would wait for ever.
            return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        finally:
            os.close(folder)
