"""Features by content and encoder, kept between runs in a file of bounded size."""

import sqlite3
import time
from collections.abc import Collection, Mapping
from contextlib import closing
from pathlib import Path

import numpy as np

from mediakin.encoders.base import Encoded

_SCHEMA = """
CREATE TABLE IF NOT EXISTS features (
    key TEXT PRIMARY KEY, spans BLOB NOT NULL, vectors BLOB NOT NULL, thumbnail BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS usage (key TEXT PRIMARY KEY, used REAL NOT NULL) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_use ON usage (used);
"""
_EVICTED_AT_ONCE = 32


class FeatureCache:
    """SQLite, since many processes write at once and any of them may be killed."""

    def __init__(self, folder: Path, max_bytes: int, fingerprint: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / "features.sqlite"
        self._max_bytes = max_bytes
        self._fingerprint = fingerprint

    def get(self, digests: Collection[str]) -> dict[str, Encoded]:
        query = "SELECT spans, vectors, thumbnail FROM features WHERE key = ?"
        with closing(self._connect()) as database, database:
            rows = {
                digest: row
                for digest in digests
                if (row := database.execute(query, [self._key(digest)]).fetchone())
            }
            self._touch(database, rows)
        return {digest: _decoded(*row) for digest, row in rows.items()}

    def put(self, items: Mapping[str, Encoded]) -> None:
        with closing(self._connect()) as database, database:
            database.executemany(
                "INSERT OR REPLACE INTO features VALUES (?, ?, ?, ?)",
                [
                    (self._key(digest), _raw(item.spans), _raw(item.vectors), item.thumbnail)
                    for digest, item in items.items()
                ],
            )
            self._touch(database, items)
            self._evict(database)

    def _key(self, digest: str) -> str:
        return f"{self._fingerprint}:{digest}"

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._path, timeout=120)
        database.executescript(_SCHEMA)
        return database

    def _touch(self, database: sqlite3.Connection, digests: Collection[str]) -> None:
        now = time.time()
        rows = [(self._key(digest), now) for digest in digests]
        database.executemany("INSERT OR REPLACE INTO usage VALUES (?, ?)", rows)

    def _evict(self, database: sqlite3.Connection) -> None:
        oldest = f"SELECT key FROM usage ORDER BY used LIMIT {_EVICTED_AT_ONCE}"
        while _bytes_in_use(database) > self._max_bytes:
            database.execute(f"DELETE FROM features WHERE key IN ({oldest})")
            if not database.execute(f"DELETE FROM usage WHERE key IN ({oldest})").rowcount:
                return


def _bytes_in_use(database: sqlite3.Connection) -> int:
    pages, free, size = (
        int(database.execute(f"PRAGMA {name}").fetchone()[0])
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size


def _raw(array: np.ndarray) -> bytes:
    return array.astype("<f4").tobytes()


def _decoded(spans: bytes, vectors: bytes, thumbnail: bytes) -> Encoded:
    places = np.frombuffer(spans, "<f4").reshape(-1, 2)
    return Encoded(np.frombuffer(vectors, "<f4").reshape(len(places), -1), places, thumbnail)
