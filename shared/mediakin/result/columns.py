"""A result's typed columns: gathered from its objects, and stored as arrays."""

import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from mediakin.collection import Collection
from mediakin.medium import ALL_MEDIA
from mediakin.objects import MediaObject
from mediakin.result.paths import COLUMNS
from mediakin.result.records import COPY_COLUMNS
from mediakin.tables import header_key
from mediakin.tables.column import MISSING, Column, Heading, coded, make_column
from mediakin.tables.inference import Typed, inferred
from mediakin.tables.schema import INDEX, NO_NUMBERS, NUMBERS, Schema
from mediakin.tables.values import common_type

ID_COLUMNS = ("id", "duplicate_of", *(copy_of for copy_of, _ in COPY_COLUMNS.values()))
# The columns of assignments.csv that are mediakin's own, with their types.
OWN_TYPES = {
    **dict.fromkeys([*ID_COLUMNS, "name"], "string"),
    **dict.fromkeys(["cluster", *(f"{medium}_vote" for medium in ALL_MEDIA)], "int64"),
    **dict.fromkeys(["confidence", "typicality", "disagreement"], "float64"),
    **{similarity: "float64" for _, similarity in COPY_COLUMNS.values()},
    "fits_nowhere": "bool",
}
_UNSTATED = {"": None, NUMBERS: True, NO_NUMBERS: False}  # whether the cells are marked as numbers
_DOUBT = (
    "The column {!r} stays text, since {}. To have it typed, give the table as xlsx, Parquet or "
    "a frame."
)


class Summary(msgspec.Struct, frozen=True):
    rows: str  # a digest of the slots that the columns were made for
    headings: list[Heading]
    notes: list[str]
    # The user's own column of ids, if all manifests agree on it.
    id_column: str
    id_type: str
    index_name: str | None

    def named(self, name: str) -> list[str]:
        """The columns that a user means. A loose spelling counts only if none has that name."""
        given = {it.name: given_name(it.name) for it in self.headings}
        exact = [heading for heading in given if given[heading] == name]
        return exact or [it for it in given if header_key(given[it]) == header_key(name)]

    def absent(self, asked: Iterable[str]) -> list[str]:
        """A note for each column that the report was asked to show, and no object has."""
        missing = (name for name in asked if not self.named(name))
        return [f"There is no column {name!r} for the report to show." for name in missing]


@dataclass(frozen=True)
class StoredColumns:
    summary: Summary
    by_name: dict[str, Column]
    index: Column | None  # of the frames that the objects came from

    def cells_of(self, member: MediaObject) -> dict[str, str]:
        """One object's columns as text, with no array loaded."""
        carried = {it.name for it in self.summary.headings if not it.is_fact}
        return member.fields | {fact_name(it.name, carried): it.text for it in member.facts}


@dataclass
class _Cells:
    """Those of one column that came from one manifest, or are facts of one type."""

    rows: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)


def read_typed_columns(collection: Collection, slots: NDArray[np.int64]) -> StoredColumns:
    """A result of format 1 has not stored them."""
    return _stored(collection, slots) or _gathered(collection, slots)


def write_typed_columns(collection: Collection, slots: NDArray[np.int64]) -> Summary:
    """Unless they are stored for these objects already."""
    if stored := _stored(collection, slots):
        return stored.summary
    found = _gathered(collection, slots)
    arrays: dict[str, Any] = {"summary": _as_array(found.summary)}
    for at, column in enumerate([*found.by_name.values(), *filter(None, [found.index])]):
        arrays |= {f"{at}.codes": column.codes, f"{at}.texts": _as_array(column.texts)}
        if column.kind in ("number", "date"):
            arrays[f"{at}.values"] = column.values
    with collection.store.writing(COLUMNS) as file:
        np.savez(file, **arrays)
    return found.summary


def input_names(names: list[str]) -> Iterator[str]:
    """A manifest's own `cluster` or `name` column must not pass for the result's."""
    for name in names:
        heading = name
        while heading in OWN_TYPES or (heading != name and heading in names):
            heading = f"input_{heading}"
        yield heading


def given_name(heading: str) -> str:
    """The reverse of `input_names`."""
    name = re.sub("^(input_)+", "", heading)
    return name if name in OWN_TYPES else heading


def fact_name(name: str, taken: Container[str]) -> str:
    """What mediakin has read from a file gives way to the user's own column."""
    while name in taken or name in OWN_TYPES:
        name = f"file_{name}"
    return name


def _stored(collection: Collection, slots: NDArray[np.int64]) -> StoredColumns | None:
    with suppress(FileNotFoundError):
        # Held in memory, so that a column that loads later is of the same revision.
        arrays = np.load(io.BytesIO(collection.store.read(COLUMNS)))
        summary = msgspec.json.decode(arrays["summary"].data, type=Summary)

        def load(at: int, part: str) -> Any:
            array = arrays[f"{at}.{part}"]
            return msgspec.json.decode(array.data, type=list[str]) if part == "texts" else array

        if summary.rows == _digest(slots):
            headings = enumerate(summary.headings)
            return _assembled(summary, [Column(it, partial(load, at)) for at, it in headings])
    return None


def _gathered(collection: Collection, slots: NDArray[np.int64]) -> StoredColumns:
    carried, facts, manifests = _cells(collection.objects(slots.tolist()))
    schemas = {name: read_schema_of(collection, name) for name in manifests}
    index = carried.pop(None, None)
    stated = (name for schema in schemas.values() for name in schema.types if name in carried)
    names = [name for name in dict.fromkeys([*stated, *carried]) if name is not None]
    columns, notes = {}, []
    for name, heading in zip(names, input_names(names), strict=True):
        columns[heading], doubt = _carried(name, heading, carried[name], schemas, len(slots))
        notes += [_DOUBT.format(name, doubt)] if doubt else []
    for name, groups in facts.items():
        parts = [(cells, partial(Typed, kind)) for kind, cells in groups.items()]
        heading = fact_name(name, columns)
        columns[heading] = _merged(heading, parts, len(slots), is_fact=True)[0]
    ordered = list(columns.values())
    if index:
        ordered.append(_carried(INDEX, "", index, schemas, len(slots))[0])
    summary = Summary(
        _digest(slots),
        [column.heading for column in ordered],
        notes,
        _agreed((it.id_column.removeprefix(INDEX) for it in schemas.values()), ""),
        common_type({_id_type(schema) for schema in schemas.values()}),
        _agreed((it.frame and it.frame.index_name for it in schemas.values()), None),
    )
    return _assembled(summary, ordered)


def _assembled(summary: Summary, columns: list[Column]) -> StoredColumns:
    by_name = {column.name: column for column in columns}
    index = by_name.pop("", None)
    return StoredColumns(summary, by_name, index)


def _cells(
    members: Iterable[MediaObject],
) -> tuple[dict[str | None, dict[str, _Cells]], dict[str, dict[str, _Cells]], list[str]]:
    """Carried cells by column and manifest, with the index under None; facts by name and type;
    and the manifests. Objects that came from none are of the manifest with no name."""
    carried = defaultdict[str | None, dict[str, _Cells]](lambda: defaultdict(_Cells))
    facts = defaultdict[str, dict[str, _Cells]](lambda: defaultdict(_Cells))
    manifests: dict[str, None] = {}
    for row, member in enumerate(members):
        manifest = member.table_row.schema if member.table_row else ""
        manifests[manifest] = None
        own = [(carried[name][manifest], text) for name, text in member.fields.items() if name]
        own += [(facts[fact.name][fact.type], fact.text) for fact in member.facts]
        if member.table_row and member.table_row.label:
            own.append((carried[None][manifest], member.table_row.label))
        for cells, text in own:
            cells.rows.append(row)
            cells.texts.append(text)
    return carried, facts, list(manifests)


def read_schema_of(collection: Collection, name: str) -> Schema:
    return collection.schemas.read_json(name, Schema) if name.isalnum() else Schema()


def _carried(
    name: str, heading: str, groups: dict[str, _Cells], schemas: dict[str, Schema], count: int
) -> tuple[Column, str]:
    """Each manifest is judged alone, since one may put the day first and another the month."""
    own = [schemas[manifest] for manifest in groups]
    parts = [
        (cells, partial(_typed, schema, name))
        for cells, schema in zip(groups.values(), own, strict=True)
    ]
    categories = [it for schema in own for it in schema.categories.get(name, ())]
    ordered = any(name in schema.ordered for schema in own)
    return _merged(heading, parts, count, categories=categories, ordered=ordered)


def _typed(schema: Schema, name: str, texts: list[str]) -> Typed:
    stated = schema.types.get(name, "")
    if stated not in _UNSTATED:
        return Typed(stated, texts)
    return inferred(texts, _UNSTATED[stated], schema.decimal_comma)


def _merged(
    heading: str, parts: list[tuple[_Cells, Any]], count: int, **details: Any
) -> tuple[Column, str]:
    """Each part comes with the function that types its distinct cells. Also gives a doubt."""
    codes = np.full(count, MISSING, np.int32)
    as_given: list[str] = []
    readings: list[Typed] = []
    for cells, read in parts:
        own, distinct = coded(cells.texts)
        codes[cells.rows] = np.where(own == MISSING, MISSING, own + len(as_given))
        as_given += distinct
        readings.append(read(distinct))
    type_name = common_type({reading.type for reading in readings})
    texts = [text for reading in readings for text in reading.texts]
    column = make_column(heading, type_name, codes, texts, **details)
    if column.type == "string" and texts != as_given:
        column = make_column(heading, "string", codes, as_given, **details)
    return column, max(reading.doubt for reading in readings)


def _id_type(schema: Schema) -> str:
    """Only a stated type: an id in a CSV file is kept as typed."""
    stated = schema.types.get(schema.id_column) or ("int64" if schema.id_column == INDEX else "")
    return stated if stated not in (*_UNSTATED, "category") else "string"


def _agreed(values: Iterable[Any], otherwise: Any) -> Any:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else otherwise


def _digest(slots: NDArray[np.int64]) -> str:
    return hashlib.sha256(np.ascontiguousarray(slots, np.int64).data).hexdigest()


def _as_array(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(msgspec.json.encode(value), np.uint8)
