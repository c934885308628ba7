from contextlib import closing

from mediakin.bounded_cache import BoundedCache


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
