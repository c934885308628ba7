"""Bytes by key, kept between runs in a file of bounded size."""

import logging
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path

# No write waits for the disk. A kill is still safe, and what a power cut damages is made again.
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS usage (key TEXT PRIMARY KEY, used REAL NOT NULL) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_use ON usage (used);
"""
_EVICTED_AT_ONCE = 32
# The statements here are fixed, so only a damaged schema or index makes one of them wrong.
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CONSTRAINT")
# Entries of an earlier format are never asked for, and so are the first to make room.
_FORMAT = "2:"
_CHECKSUM_BYTES = 4

logger = logging.getLogger(__name__)


class BoundedCache:
    """SQLite, since many processes write at once and any of them may be killed.

    The entries that were used longest ago make room. Threads must take turns with one instance.
    A cache only saves time, so one that is damaged, read-only or on a full disk fails nothing.
    SQLite does not notice damage inside a value, so each is stored behind a checksum.
    """

    def __init__(self, path: Path, max_bytes: int) -> None:
        self._path = path
        self._max_bytes = max_bytes

    def get(self, key: str) -> bytes | None:
        rows = []
        with self._dispensable():
            query = "SELECT CAST(value AS BLOB) FROM entries WHERE key = ?"
            rows = self._database.execute(query, [_FORMAT + key]).fetchall()
        if not rows:
            return None
        stored: bytes = rows[0][0] or b""
        value = stored[_CHECKSUM_BYTES:]
        if stored[:_CHECKSUM_BYTES] != _checksum(key, value):
            _warn_once(f"The cache {self._path} has damaged entries, which are made again.")
            return None
        return value

    def update(self, entries: Mapping[str, bytes], used: Iterable[str] = ()) -> None:
        """Store `entries`, and count them and the keys in `used` as used now."""
        now = time.time()
        uses = [(_FORMAT + key, now) for key in (*entries, *used)]
        rows = ((_FORMAT + key, _checksum(key, value) + value) for key, value in entries.items())
        with self._dispensable(), self._database as database:
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", rows)
            database.executemany("INSERT OR REPLACE INTO usage VALUES (?, ?)", uses)
            self._evict()

    def close(self) -> None:
        if database := vars(self).pop("_database", None):
            database.close()

    @cached_property
    def _database(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self._path, timeout=120, check_same_thread=False)
        try:
            database.executescript(_SCHEMA)
        except Exception:
            database.close()
            raise
        return database

    @contextmanager
    def _dispensable(self) -> Iterator[None]:
        try:
            yield
        # SQLite's message may quote a damaged schema, which Python then fails to decode.
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(_DAMAGE) or isinstance(error, UnicodeDecodeError):
                self.close()
                with suppress(OSError):
                    self._path.unlink()
                _warn_once(f"The cache {self._path} is damaged, and starts again empty.")
            else:
                _warn_once(f"Going on without the cache {self._path}: {error}")

    def _evict(self) -> None:
        oldest = f"SELECT key FROM usage ORDER BY used LIMIT {_EVICTED_AT_ONCE}"
        while self._bytes_in_use() > self._max_bytes:
            self._database.execute(f"DELETE FROM entries WHERE key IN ({oldest})")
            if not self._database.execute(f"DELETE FROM usage WHERE key IN ({oldest})").rowcount:
                return

    def _bytes_in_use(self) -> int:
        pages, free, size = (
            int(self._database.execute(f"PRAGMA {name}").fetchone()[0])
            for name in ("page_count", "freelist_count", "page_size")
        )
        return (pages - free) * size


def _checksum(key: str, value: bytes) -> bytes:
    """Of the key too, since a damaged index may lead to another key's value."""
    return zlib.crc32(value, zlib.crc32(key.encode())).to_bytes(_CHECKSUM_BYTES)


@cache
def _warn_once(message: str) -> None:
    logger.warning(message)
