"""Writing the full-text index, in segments. An addition writes only those that it must."""

import hashlib
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, count
from pathlib import Path

import msgspec
import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import Slots
from mediakin.objects import MediaObject
from mediakin.search.passages import Passage, carriers, long_passages, names, short_passages
from mediakin.search.tokens import tokens
from mediakin.search.word_index import BOUNDARY, SCHEMA, row_id, word_store

# Every query asks every segment, but one that holds a replaced object is written again whole.
SEGMENT_CHARACTERS = 50_000_000
MOST_SEGMENTS_ADDED = 8  # after so many small ones, they are written again as one
_FULL = "-full"


def write_words(collection: Collection, live: Slots) -> None:
    """Beginning with the segments that the result has inherited, or that an earlier attempt left.

    None is changed: other results may share its file, and deleted rows would stay in its bytes.
    """
    store, missing = word_store(collection), np.ones(len(live), bool)
    keys = store.keys()
    small = [key for key in keys if not key.endswith(_FULL)]
    merged = small[1:] if len(small) > MOST_SEGMENTS_ADDED else []
    for key in keys:
        first, last = map(int, key.split("-")[:2])
        inside = (first <= live) & (live <= last)
        if inside.any() and key.startswith(_name(live[inside])) and key not in merged:
            missing &= ~inside
        else:
            store.delete(key)
    for run in np.split(np.arange(len(live)), np.flatnonzero(np.diff(missing)) + 1):
        slots = live[run[missing[run]]]
        while len(slots):
            slots = slots[_write_segment(collection, slots) :]


def _name(slots: Slots) -> str:
    """It differs once any of these objects is replaced, or another among them joins the result."""
    digest = hashlib.sha256(slots.astype("<i8").tobytes()).hexdigest()
    return f"{slots[0]:010}-{slots[-1]:010}-{digest[:16]}"


def _write_segment(collection: Collection, slots: Slots) -> int:
    """For as many of the first objects as fit into one. Returns their number."""
    objects = rows = characters = 0
    with tempfile.TemporaryDirectory() as folder:
        with closing(sqlite3.connect(path := Path(folder, "words"))) as segment:
            segment.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {SCHEMA}")
            for slot, member in zip(
                slots.tolist(), collection.objects(slots.tolist()), strict=True
            ):
                for row in _rows(segment, collection, slot, member):
                    segment.execute("INSERT INTO words (rowid, tokens) VALUES (?, ?)", row)
                    rows, characters = rows + 1, characters + len(row[1])
                objects += 1
                if is_full := characters >= SEGMENT_CHARACTERS:
                    break
            segment.execute("INSERT INTO words (words) VALUES ('optimize')")
            segment.execute(f"PRAGMA user_version = {rows}")
            segment.commit()
            segment.execute("VACUUM")
        word_store(collection).write(_name(slots[:objects]) + _FULL * is_full, path)
    return objects


def _rows(
    segment: sqlite3.Connection, collection: Collection, slot: int, member: MediaObject
) -> Iterator[tuple[int, str]]:
    """Each one's id and tokens. What else a query needs of them goes into the segment."""
    numbers = count()
    for passage in chain(short_passages(member), long_passages(collection, member)):
        media = {member.items[at].medium for at in carriers(member, passage)}
        row = row_id(slot, next(numbers), {"text", *media})
        if member.items[passage.position].whole:
            _store_passage(segment, row, passage)
        if "audio" in media and passage.start == 0:
            segment.execute("INSERT INTO spoken VALUES (?, ?)", (slot, passage.position))
        yield row, " ".join(tokens(passage.whole.text))
    for medium, named in names(member).items():
        words = f" {BOUNDARY} ".join(["", *(" ".join(tokens(name)) for _, name in named), ""])
        yield row_id(slot, next(numbers), [medium] if medium else [], of_names=True), words


def _store_passage(segment: sqlite3.Connection, row: int, passage: Passage) -> None:
    marks = map(msgspec.json.encode, (passage.whole.pages, passage.whole.times))
    values = (row, passage.position, passage.start, passage.whole.text, *marks)
    segment.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)", values)
