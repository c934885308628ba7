"""Windows' refusals, on any system."""

import errno
import os
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import strategies as st

from mediakin.storage import windows

_PIECES = ["CON", "nul", "Lpt1", "com²", "a", "é", "%3A", *' .:?*"<|\\', "\uf000", "\uf03a"]
awkward_names = st.lists(st.sampled_from(_PIECES), min_size=1, max_size=4).map("".join)


@contextmanager
def as_on_windows():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(windows, "IS_WINDOWS", True)
        patch.setattr(windows, "PATIENCE_SECONDS", 0)
        yield patch


@contextmanager
def open_in_excel(file):
    """It can be read, but neither it nor a folder around it can be moved, replaced or deleted."""

    def refusing(function):
        def call(*paths, **keywords):
            if any(Path(file).is_relative_to(path) for path in paths):
                raise PermissionError(errno.EACCES, "Access is denied")
            return function(*paths, **keywords)

        return call

    with as_on_windows() as patch:
        for name in ("rename", "replace", "unlink"):
            patch.setattr(os, name, refusing(getattr(os, name)))
        yield


def windows_takes(path):
    """By Microsoft's "Naming Files, Paths, and Namespaces"."""
    ports = {port + digit for port in ("COM", "LPT") for digit in "123456789¹²³"}
    return not any(
        name.partition(".")[0].rstrip(" ").upper() in {"CON", "PRN", "AUX", "NUL", *ports}
        or name.endswith((".", " "))
        or set(name) & set('<>:"\\|?*')
        for name in path.split("/")
    )
