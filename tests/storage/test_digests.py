import os
import time

import pytest

from mediakin.errors import BadItemError, ContentGoneError
from mediakin.objects import Item
from mediakin.storage import digests
from mediakin.storage.digests import SMALL_BYTES, noted_digest, open_as_listed
from mediakin.storage.store import Store


@pytest.fixture
def work(tmp_path):
    return Store(tmp_path / "work")


@pytest.fixture(params=[0, 60], ids=["settled", "just written"])
def listed(request, tmp_path, work, monkeypatch):
    monkeypatch.setattr(digests, "SETTLED_SECONDS", request.param)

    def write(size):
        (path := tmp_path / "film").write_bytes(b"a" * size)
        time.sleep(0.02)  # file times go in ticks
        with path.open("rb") as file:
            return Item("video", "film", noted_digest(file, work), path=str(path))

    return write


def overwrite(item, content=b"b"):
    with open(item.path, "r+b") as file:  # noqa: PTH123
        file.write(content)


def read(item, work, meanwhile=lambda: None):
    with open_as_listed(item, work) as file:
        meanwhile()
        return file.read()


@pytest.mark.parametrize("size", [10, SMALL_BYTES + 1])
def test_a_change_that_keeps_size_and_time_is_noticed_and_a_touch_is_none(listed, work, size):
    item = listed(size)
    before = os.stat(item.path)  # noqa: PTH116
    overwrite(item)
    os.utime(item.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(ContentGoneError, match="changed during the run"):
        read(item, work)
    overwrite(item, b"a")
    assert read(item, work) == b"a" * size


def test_a_small_file_is_read_whole_before_it_can_change(listed, work):
    item = listed(10)
    assert read(item, work, lambda: overwrite(item)) == b"a" * 10


@pytest.mark.parametrize("then", ["nothing", "changes back", "fails to decode"])
def test_a_large_file_that_changes_while_it_is_read_is_refused(listed, work, then):
    item = listed(SMALL_BYTES + 1)

    def meanwhile():
        overwrite(item)
        if then == "changes back":
            overwrite(item, b"a")
        if then == "fails to decode":
            raise BadItemError("is damaged")

    with pytest.raises(ContentGoneError):
        read(item, work, meanwhile)


def test_a_large_file_is_hashed_again_only_if_it_was_just_written(listed, work, monkeypatch):
    item, hashed = listed(SMALL_BYTES + 1), []
    monkeypatch.setattr(digests, "content_digest", lambda file: hashed.append(file) or item.digest)
    read(item, work)
    assert len(hashed) == bool(digests.SETTLED_SECONDS)
