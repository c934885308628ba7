import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.storage.windows import IS_WINDOWS, key_of, name_on_disk, sqlite_uri
from tests.support.windows import as_on_windows, awkward_names, windows_takes


@given(st.lists(awkward_names, min_size=1, max_size=3).map("/".join))
def test_any_key_has_a_name_that_windows_takes_and_that_leads_back_to_it(key):
    with as_on_windows():
        assert windows_takes(name_on_disk(key))
        assert key_of(name_on_disk(key)) == key


@pytest.mark.skipif(IS_WINDOWS, reason="elsewhere, //tmp/x is both a share and a local folder")
def test_sqlite_opens_a_file_on_a_network_share(tmp_path):
    share = PureWindowsPath(f"/{tmp_path}/words #1")
    with closing(sqlite3.connect(sqlite_uri(share), uri=True)) as database:
        database.execute("create table words (word)")
    assert (tmp_path / "words #1").stat().st_size
