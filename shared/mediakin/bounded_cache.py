"""Bytes by key, kept between runs in a file of bounded size."""

import sqlite3
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS usage (key TEXT PRIMARY KEY, used REAL NOT NULL) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_use ON usage (used);
"""
_EVICTED_AT_ONCE = 32


class BoundedCache:
    """SQLite, since many processes write at once and any of them may be killed.

    The entries that were used longest ago make room. Threads must take turns with one instance.
    """

    def __init__(self, path: Path, max_bytes: int) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._max_bytes = max_bytes
        self._database = sqlite3.connect(path, timeout=120, check_same_thread=False)
        self._database.executescript(_SCHEMA)

    def get(self, key: str) -> bytes | None:
        rows = self._database.execute("SELECT value FROM entries WHERE key = ?", [key]).fetchall()
        return bytes(rows[0][0]) if rows else None

    def update(self, entries: Mapping[str, bytes], used: Iterable[str] = ()) -> None:
        """Store `entries`, and count them and the keys in `used` as used now."""
        now = time.time()
        uses = [(key, now) for key in (*entries, *used)]
        with self._database as database:
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries.items())
            database.executemany("INSERT OR REPLACE INTO usage VALUES (?, ?)", uses)
            self._evict()

    def close(self) -> None:
        self._database.close()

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
