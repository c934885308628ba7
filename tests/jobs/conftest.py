import errno
import os

import pytest

from mediakin.storage.store import Store
from mediakin_services.jobs.registry import Registry


@pytest.fixture
def registry(tmp_path):
    return Registry(Store(tmp_path / "store"))


@pytest.fixture
def fill_disk(monkeypatch):
    """From the call on, every write to a store fails. It returns a function that frees space."""

    def refuse(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def fill():
        monkeypatch.setattr(Store, "write", refuse)
        return monkeypatch.undo

    return fill
