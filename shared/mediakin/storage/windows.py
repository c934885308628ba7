"""What Windows refuses: certain names, and replacing a file that a program has open."""

import os
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePath

from mediakin.errors import MediakinError

IS_WINDOWS = os.name == "nt"
PATIENCE_SECONDS = 2.0  # a virus scanner, or a reader of mediakin's own, soon lets go

# A character moves to this block for private use, as in Cygwin and WSL. That keeps a name's length.
_PRIVATE = 0xF000
_LITERAL = chr(_PRIVATE)  # precedes a character that was in the block already
_DEVICE = r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:[./]|$)"
_REFUSED = re.compile(
    rf'[<>:"\\|?*\uf000-\uf07f]|[. ](?=/|$)|(?<![^/])(?={_DEVICE}).', re.IGNORECASE | re.ASCII
)
_MOVED = re.compile(r"\uf000?[\uf000-\uf07f]")


def is_device(name: str) -> bool:
    """Whether Windows takes a file of this name, such as `nul.txt`, for a device."""
    return re.match(_DEVICE, name, re.IGNORECASE) is not None


def name_on_disk(key: str) -> str:
    """A relative path that Windows takes as it is. Elsewhere, the key itself."""
    if not IS_WINDOWS:
        return key
    return _REFUSED.sub(
        lambda it: chr(_PRIVATE + ord(it[0])) if it[0].isascii() else _LITERAL + it[0], key
    )


def key_of(name: str) -> str:
    """The inverse of `name_on_disk`."""
    if not IS_WINDOWS:
        return name
    return _MOVED.sub(lambda it: it[0][1:] or chr(ord(it[0]) - _PRIVATE), name)


def when_closed(change: Callable[[], object], file: Path, outcome: str) -> None:
    """Make a change to `file`. If a program keeps that open, the error ends with `outcome`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            change()
            return
        except PermissionError as error:
            if not IS_WINDOWS:
                raise
            if time.monotonic() > deadline:
                raise MediakinError(
                    f"{file} is open in another program, or read-only. {outcome}"
                ) from error
            time.sleep(0.05)


def require_closed(entry: Path) -> None:
    """Raise unless this file, or every file in this folder, could be replaced just now."""
    if IS_WINDOWS:
        for file in filter(Path.is_file, [entry, *entry.rglob("*")]):
            # Windows refuses even this renaming, which changes nothing.
            probe = partial(file.rename, file)
            when_closed(probe, file, "Nothing has changed. Close it, and try again.")


def sqlite_uri(file: PurePath) -> str:
    """SQLite refuses a URI with a host, so a network share's server goes into the path."""
    return re.sub("^file://(?!/)", "file:////", file.as_uri())
