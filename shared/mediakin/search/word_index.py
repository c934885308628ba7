"""The full-text index: SQLite FTS5 files, each for a run of slots, and never changed once written.

A row is a passage, or some of an object's names. Its id holds, from the top, the object's slot,
the row's number in that object, whether it is of names, and a bit for each medium that finds it.
"""

import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from pathlib import Path
from shutil import copyfileobj
from typing import Any

import msgspec
import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import Slots
from mediakin.collection.whole_texts import WholeText
from mediakin.errors import MediakinError
from mediakin.medium import MEDIA, Medium
from mediakin.numeric.blocks import Mask
from mediakin.result.paths import INDEX
from mediakin.search.passages import Passage
from mediakin.storage.store import Store
from mediakin.storage.windows import sqlite_uri

SCHEMA = """
CREATE VIRTUAL TABLE words USING fts5(tokens, content='', columnsize=0, tokenize='ascii');
-- Only for items with a whole text of their own. The shards have the others.
CREATE TABLE passages (id INTEGER PRIMARY KEY, position, start, text, pages, times);
-- Transcripts and subtitles.
CREATE TABLE spoken (slot, position);
"""
# A token that no text has. It stands around each name, so that a whole name can be asked for.
BOUNDARY = "¦"
SLOT_SHIFT = 32
NAMES = 1 << len(MEDIA)
# Up to so many wanted objects, seeking each in the index beats reading all of a common word's rows.
SOUGHT_SINGLY = 3000

Rows = Slots  # their ids, rising


def word_store(collection: Collection) -> Store:
    return collection.store / INDEX / "words"


def row_id(slot: int, number: int, media: Iterable[Medium], of_names: bool = False) -> int:
    return slot << SLOT_SHIFT | number * 2 * NAMES | of_names * NAMES | sum(map(_bit, media))


def row_number(row: int) -> int:
    return row % (1 << SLOT_SHIFT) // (2 * NAMES)


def _bit(medium: Medium) -> int:
    return 1 << MEDIA.index(medium) if medium in MEDIA else 0  # vectors have no words


def _match(phrases: Iterable[Sequence[str]]) -> str:
    return " OR ".join(f'"{" ".join(phrase)}"' for phrase in phrases)


class Words:
    """The index, open for one query. A result of format 1 has no rows."""

    def __init__(
        self, segments: Sequence[sqlite3.Connection], only: Medium | None, wanted: Mask | None
    ) -> None:
        self._wanted = wanted  # by slot; None for all
        self._segments = segments
        self._bits = _bit(only) if only else -1
        self.size = sum(count for (count,) in self._select("PRAGMA user_version"))

    def rows_with(self, *phrases: Sequence[str], most: int) -> Rows:
        """The first rows that have any of these runs of tokens. No token holds a quotation mark."""
        select = "SELECT rowid FROM words WHERE words MATCH ? AND rowid & ? LIMIT ?"
        match = _match(phrases)
        rows: list[tuple[int]] = []
        for segment in self._segments:
            if len(rows) < most:
                rows += segment.execute(select, (match, self._bits, most - len(rows)))
        return np.fromiter((row for (row,) in rows), np.int64, len(rows))

    def are_wanted(self, rows: Rows) -> Mask:
        if self._wanted is None:
            return np.ones(len(rows), bool)
        return self._wanted.take(rows >> SLOT_SHIFT)

    def wanted_rows_with(self, phrase: Sequence[str], most: int) -> Rows:
        """As `rows_with`, among the objects that the query is confined to."""
        assert self._wanted is not None
        match = _match([phrase])
        if np.count_nonzero(self._wanted) <= SOUGHT_SINGLY:
            select = (
                "SELECT words.rowid FROM json_each(?) AS first CROSS JOIN words "
                "WHERE words MATCH ? AND words.rowid BETWEEN first.value AND first.value + ? "
                "AND words.rowid & ?"
            )
            firsts = str((np.flatnonzero(self._wanted) << SLOT_SHIFT).tolist())
            found = self._select(select, firsts, match, (1 << SLOT_SHIFT) - 1, self._bits)
            return np.sort(np.fromiter((row for (row,) in found), np.int64))[:most]
        # As one JSON array, since a Python tuple for each row would cost more than finding it.
        select = (
            "SELECT json_group_array(rowid) FROM "
            "(SELECT rowid FROM words WHERE words MATCH ? AND rowid > ? AND rowid & ? LIMIT ?)"
        )
        kept: Rows = np.empty(0, np.int64)
        for segment in self._segments:
            last = -1
            while len(kept) < most:
                [(listed,)] = segment.execute(select, (match, last, self._bits, 2 * most))
                if not len(rows := np.array(msgspec.json.decode(listed), np.int64)):
                    break
                kept, last = np.append(kept, rows[self.are_wanted(rows)]), int(rows.max())
        return kept[:most]

    def spoken(self) -> Slots:
        """(texts, 2): the slot and position of each one that a recording says."""
        return np.array(list(self._select("SELECT * FROM spoken")), np.int64).reshape(-1, 2)

    def passage(self, row: int) -> Passage | None:
        return self._passage("id = ?", row)

    def passage_with(self, slot: int, position: int, text: str) -> Passage | None:
        where = "id >= ? AND id < ? AND position = ? AND instr(text, ?)"
        return self._passage(where, slot << SLOT_SHIFT, slot + 1 << SLOT_SHIFT, position, text)

    def _passage(self, where: str, *values: object) -> Passage | None:
        select = f"SELECT position, start, text, pages, times FROM passages WHERE {where} LIMIT 1"
        for position, start, text, *marks in self._select(select, *values):
            return Passage(position, start, WholeText(text, *map(msgspec.json.decode, marks)))
        return None

    def _select(self, statement: str, *values: object) -> Iterator[Any]:
        for segment in self._segments:
            yield from segment.execute(statement, values)


class WordIndex:
    def __init__(self, collection: Collection) -> None:
        self._store = word_store(collection)

    @contextmanager
    def opened(self, only: Medium | None, wanted: Mask | None = None) -> Iterator[Words]:
        """Anew for each query, so that threads share nothing and no file stays open."""
        try:
            with ExitStack() as stack:
                uris = (f"{sqlite_uri(path)}?mode=ro&immutable=1" for path in self._paths)
                yield Words(
                    [stack.enter_context(closing(sqlite3.connect(it, uri=True))) for it in uris],
                    only,
                    wanted,
                )
        except sqlite3.DatabaseError as error:
            raise MediakinError(
                f"The index of words cannot be read: {error}. Delete {self._store.location}, "
                "and `mediakin add DIR --refit` will write it again."
            ) from error

    @cached_property
    def _paths(self) -> list[Path]:
        keys = self._store.keys()
        if self._store.folder:
            return [self._store.folder / key for key in keys]
        self._copies = tempfile.TemporaryDirectory(prefix="mediakin-")  # goes when this does
        paths = [Path(self._copies.name, str(number)) for number in range(len(keys))]
        for key, path in zip(keys, paths, strict=True):
            with self._store.open(key) as stored, path.open("wb") as copy:
                copyfileobj(stored, copy)
        return paths
