"""Parquet files, a batch of rows at a time."""

import io
import json
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import Any, BinaryIO

import msgspec
import numpy as np
from arro3.core import (
    Array,
    DataType,
    Field,
    RecordBatchReader,
    dictionary_dictionary,
    dictionary_indices,
    list_flatten,
    list_offsets,
)
from arro3.io import read_parquet

from mediakin.errors import BadItemError
from mediakin.medium import Medium
from mediakin.tables.arrow_types import holds_files, is_list, type_name, value_type
from mediakin.tables.cells import SPELT_NUMBERS, Embedded, Numbers
from mediakin.tables.rows import PARQUET, Row
from mediakin.tables.schema import SCHEMA_KEY, Schema
from mediakin.tables.values import seconds_text

BATCH_ROWS = 1024
FILE_BATCH_ROWS = 16  # each of which may hold a video
# Any file may unpack to this much. Beyond it, what it unpacks to must fit its own size.
ALWAYS_ALLOWED_BYTES = 256 << 20
MAX_EXPANSION = 1000  # a column with few values takes next to no space
ROW_BYTES = 200  # what even an empty row costs as an object

_DAMAGED = "is a damaged, incomplete or encrypted Parquet file"
_MEDIA: dict[object, Medium] = {"Image": "image", "Audio": "audio", "Video": "video"}


class _Feature(msgspec.Struct):
    """A column, as Hugging Face describes it."""

    kind: str = msgspec.field(default="", name="_type")
    names: list[str] = []  # of a class label, whose cells are positions among them


def parquet_schema(file: BinaryIO) -> Schema:
    with _reader(file, 1) as reader:
        return _schema(reader)


def parquet_rows(file: BinaryIO) -> Iterator[Row]:
    left = max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * file.seek(0, io.SEEK_END))
    with _reader(file, 1) as reader:
        schema, has_files = _schema(reader), any(map(holds_files, reader.schema.types))
    number = 0
    with _reader(file, FILE_BATCH_ROWS if has_files else BATCH_ROWS) as reader:
        for batch in reader:
            columns = [
                _cells(batch.column(at), batch.field(at), schema.categories.get(name, ()))
                for at, name in enumerate(batch.column_names)
            ]
            left -= ROW_BYTES * batch.num_rows + sum(map(_bytes, batch.columns, columns))
            if left < 0:
                raise BadItemError(f"unpacks to over {MAX_EXPANSION:,} times its size")
            for cells in zip(*columns, strict=True):
                number += 1
                yield Row(number, dict(zip(schema.types, cells, strict=True)))


def _bytes(array: Array, cells: Sequence[str]) -> int:
    return sum(map(len, cells)) if DataType.is_dictionary(array.type) else array.nbytes


@contextmanager
def _reader(file: BinaryIO, batch_rows: int) -> Iterator[RecordBatchReader]:
    file.seek(-len(PARQUET), io.SEEK_END)
    if file.read() != PARQUET:  # arro3 would print a panic
        raise BadItemError(_DAMAGED)
    try:
        yield read_parquet(file, batch_size=batch_rows)
    except (BadItemError, GeneratorExit, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # arro3 raises bare exceptions, and Rust's panics are not those
        raise BadItemError(f"{_DAMAGED} ({error})") from error


def _schema(reader: RecordBatchReader) -> Schema:
    names, metadata = reader.schema.names, reader.schema.metadata
    if repeated := [name for name in set(names) if names.count(name) > 1]:
        raise BadItemError(f"has two columns called {min(repeated)!r}")
    schema = msgspec.json.decode(metadata.get(SCHEMA_KEY.encode(), b"{}"), type=Schema)
    schema.types = {
        name: schema.types.get(name) or type_name(kind)
        for name, kind in zip(names, reader.schema.types, strict=True)
    }
    for name, feature in _features(metadata.get(b"huggingface", b"{}")):
        if name in names and feature.kind in _MEDIA:
            schema.media[name] = _MEDIA[feature.kind]
        elif feature.kind == "ClassLabel" and "int" in schema.types.get(name, ""):
            schema.types[name], schema.categories[name] = "category", feature.names
    return schema


def _features(described: bytes) -> Iterator[tuple[str, _Feature]]:
    for name, feature in json.loads(described).get("info", {}).get("features", {}).items():
        with suppress(msgspec.ValidationError):  # a nested one
            yield name, msgspec.convert(feature, _Feature)


def _cells(array: Array, field: Field, categories: Sequence[str]) -> Sequence[str]:
    kind = array.type
    if DataType.is_dictionary(kind):
        codes = dictionary_indices(array).to_pylist()
        used = list(set(codes) - {None})
        entries = dictionary_dictionary(array).take(Array(used, DataType.int64()))
        by_code = dict(zip(used, _cells(entries, field, categories), strict=True))
        return [by_code.get(code, "") for code in codes]
    if field.metadata.get(b"ARROW:extension:name") == b"arrow.uuid":
        return [str(uuid.UUID(bytes=cell)) if cell else "" for cell in array.to_pylist()]
    if holds_files(kind):
        return [Embedded(files) if (files := _files(cell)) else "" for cell in array.to_pylist()]
    if is_list(kind) and DataType.is_numeric(value_type(kind)):
        return _numbers(array)
    if type_name(kind) == "list":
        return ["\n".join(filter(None, cell or ())) for cell in array.to_pylist()]
    if DataType.is_nested(kind):
        return [
            "" if cell is None else msgspec.json.encode(cell).decode() for cell in array.to_pylist()
        ]
    if DataType.is_duration(kind):
        counts = array.cast(DataType.int64()).to_pylist()
        return ["" if it is None else seconds_text(it, str(kind.time_unit)) for it in counts]
    if categories and DataType.is_integer(kind):
        names = dict(enumerate(categories))  # -1 stands for no label
        return [names.get(cell, "") for cell in array.to_pylist()]
    if DataType.is_date64(kind):
        array = array.cast(DataType.date32())
    missing = "NaN" if DataType.is_floating(kind) else None
    texts = array.cast(DataType.large_string()).to_pylist()
    return ["" if text == missing else text or "" for text in texts]


def _files(cell: Any) -> list[tuple[str, bytes | None]]:
    if isinstance(cell, list):
        return [file for part in cell for file in _files(part)]
    name, content = (cell.get("path"), cell["bytes"]) if isinstance(cell, dict) else ("", cell)
    return [(str(name or ""), content or None)] if name or content else []


def _numbers(array: Array) -> list[str]:
    element = value_type(array.type)
    lists = array.cast(DataType.large_list(element))
    values = list_flatten(lists)
    if values.null_count or DataType.is_decimal(element):
        exact = np.float32 if element == DataType.float32() else np.float64
        numbers = np.array(values.to_pylist(), exact)
    else:
        numbers = values.to_numpy()
    offsets = list_offsets(lists).to_numpy()
    spans = list(pairwise((offsets - offsets[0]).tolist()))
    # A list of a fixed size takes up its room even where it is missing.
    has_missing = lists.null_count > 0
    cells: list[str] = []
    for row, (start, end) in enumerate(spans):
        is_present = not has_missing or lists[row].is_valid
        own = numbers[start:end]
        spelt = _spelt(values.slice(start, end - start)) if len(own) <= SPELT_NUMBERS else ""
        cells.append(Numbers(own, spelt) if is_present and len(own) else "")
    return cells


def _spelt(numbers: Array) -> str:
    texts = numbers.cast(DataType.string()).to_pylist()
    finite = (it if it and it[-1].isdigit() else "null" for it in texts)
    return f"[{','.join(finite)}]"
