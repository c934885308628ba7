from contextlib import closing

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mediakin.storage.bounded_cache import BoundedCache
from tests.support.faults import run_sql

ENTRIES = {f"key{number}": bytes([number]) * 1500 * number for number in range(5)}


def filled(path):
    with closing(BoundedCache(path, 1 << 20)) as cache:
        cache.update(ENTRIES)
    return path


@pytest.mark.parametrize(
    "value",
    [
        "zeroblob(length(value))",
        "substr(value, 1, 100)",
        "(SELECT value FROM entries WHERE key LIKE '%key2')",
        "CAST(x'fffe' AS TEXT)",
        "7",
        "x''",
    ],
)
def test_a_damaged_entry_is_missing_until_it_is_stored_again(tmp_path, caplog, value):
    path = filled(tmp_path / "cache")
    run_sql(path, f"UPDATE entries SET value = {value} WHERE key LIKE '%key1'")
    with closing(BoundedCache(path, 1 << 20)) as cache:
        assert {key: cache.get(key) for key in ENTRIES} == ENTRIES | {"key1": None}
        cache.update({"key1": ENTRIES["key1"]})
        assert cache.get("key1") == ENTRIES["key1"]
    assert "damaged entries" in caplog.text


@settings(max_examples=100)
@given(st.integers(0, 9), st.integers(0, 4095), st.binary(min_size=1, max_size=512))
@example(0, 4060, b"\xff")  # in the schema
def test_damage_anywhere_gives_no_wrong_value(tmp_path_factory, page, offset, junk):
    path = filled(tmp_path_factory.mktemp("damaged") / "cache")
    with path.open("r+b") as file:
        file.seek(4096 * page + offset)
        file.write(junk)
    with closing(BoundedCache(path, 1 << 20)) as cache:
        for _ in range(2):
            assert all(cache.get(key) in (value, None) for key, value in ENTRIES.items())
            cache.update(ENTRIES)


def test_entries_from_before_checksums_are_not_trusted_nor_called_damaged(tmp_path, caplog):
    path = filled(tmp_path / "cache")
    run_sql(path, "INSERT INTO entries VALUES ('old', x'0102030405')")
    with closing(BoundedCache(path, 1 << 20)) as cache:
        assert cache.get("old") is None
    assert not caplog.records


def test_a_damaged_cache_starts_again(tmp_path, caplog):
    (tmp_path / "cache").write_bytes(b"no database" * 100)
    with closing(BoundedCache(tmp_path / "cache", 1 << 20)) as cache:
        assert cache.get("key") is None
        cache.update({"key": b"value"})
        assert cache.get("key") == b"value"
    assert "is damaged" in caplog.text


def test_a_cache_that_cannot_be_written_holds_nothing(tmp_path, caplog):
    (tmp_path / "file").touch()
    with closing(BoundedCache(tmp_path / "file" / "cache", 1 << 20)) as cache:
        cache.update({"key": b"value"})
        assert cache.get("key") is None
    assert len(caplog.records) == 1
