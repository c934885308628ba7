import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.storage.windows import IS_WINDOWS, key_of, name_on_disk, sqlite_uri
from tests.support.ingest import ingest
from tests.support.windows import as_on_windows, awkward_names, windows_takes


@given(st.lists(awkward_names, min_size=1, max_size=3).map("/".join))
def test_any_key_has_a_name_that_windows_takes_and_that_leads_back_to_it(key):
    with as_on_windows():
        assert windows_takes(name_on_disk(key))
        assert key_of(name_on_disk(key)) == key


def test_uploads_keep_names_that_windows_forbids(tmp_path):
    names = ["Notes 12:30.txt", "aux.txt", "etc./what?.txt", "etc/what?.txt", "nul/ok.txt"]
    uploads = {name: f"The text of {name}" for name in names}
    elsewhere = ingest(tmp_path, "upload:", uploads=uploads)
    with as_on_windows():
        there = ingest(tmp_path, "upload:", uploads=uploads)
        assert there.job.uploads.keys() == names

    assert there.texts == elsewhere.texts
    assert set(there.texts.values()) == set(uploads.values())
    folder = there.job.store.folder
    assert all(windows_takes(it.relative_to(folder).as_posix()) for it in folder.rglob("*"))


@pytest.mark.skipif(IS_WINDOWS, reason="elsewhere, //tmp/x is both a share and a local folder")
def test_sqlite_opens_a_file_on_a_network_share(tmp_path):
    share = PureWindowsPath(f"/{tmp_path}/words #1")
    with closing(sqlite3.connect(sqlite_uri(share), uri=True)) as database:
        database.execute("create table words (word)")
    assert (tmp_path / "words #1").stat().st_size
