"""Data in memory as a Parquet file, which any process can read as a manifest.

Arrow's tables pass through as they are. Python's values are written as text, with their types in
the file's `Schema`, so that pandas needs no pyarrow.
"""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain
from numbers import Real
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from arro3.core import (
    Array,
    DataType,
    Field,
    RecordBatch,
    RecordBatchReader,
    list_array,
    struct_array,
)
from arro3.core import Schema as ArrowSchema
from arro3.io import write_parquet

from mediakin.errors import MediakinError
from mediakin.tables.schema import INDEX, SCHEMA_KEY, Frame, Schema
from mediakin.tables.values import common_type, is_a, is_vector, text_of, timestamp_type, type_of
from mediakin.tables.vectors import named_arrays

BATCH_ROWS = 256  # the writer holds a batch twice, pictures and all
# Categories of any other type keep that type instead. Intervals are what `pandas.cut` gives.
_LABELS = ("string", "interval", "period")

Encode = Callable[[Sequence[Any]], Array]


def write_frame(data: Any, frame: Frame, path: Path, embeddings: Any = None) -> None:
    """`data` is a frame, a list of rows, a mapping of columns, or one row.

    `embeddings` become further columns. With no `data` they are the only ones.
    """
    schema, name = Schema(frame=frame), frame.name
    arrays = named_arrays(embeddings)
    schema.media = dict.fromkeys(arrays, "embedding")
    batches: Iterator[Any]
    if data is None:
        batches = _batches({INDEX: range(max(map(len, arrays.values())))}, schema)
    elif is_a(data, "pandas", "DataFrame"):
        batches = _batches(_pandas_columns(data, schema), schema)
    elif isinstance(data, list | Mapping):
        batches = _batches(_python_columns(data), schema)
    elif is_a(data, "datasets", "Dataset", "IterableDataset"):
        tables = data.with_format("arrow").iter(BATCH_ROWS)  # which leaves pictures undecoded
        batches = chain.from_iterable(table.to_batches() for table in tables)
    else:
        batches = RecordBatchReader.from_arrow(
            data.collect() if is_a(data, "polars", "LazyFrame") else data
        )
    rows = 0

    def with_arrays(batch: Any) -> Any:
        nonlocal rows
        start, rows = rows, rows + batch.num_rows
        return _with_vectors(batch, {header: it[start:rows] for header, it in arrays.items()})

    filled = (with_arrays(batch) for batch in batches if batch.num_rows)
    if (first := next(filled, None)) is None:
        raise MediakinError(f"The {name} has no rows.")
    write_parquet(
        RecordBatchReader.from_batches(first.schema, chain([first], filled)),
        path,
        key_value_metadata={SCHEMA_KEY: msgspec.json.encode(schema).decode()},
        max_row_group_size=4 * BATCH_ROWS,
    )
    for header, array in arrays.items():
        if len(array) != rows:
            raise MediakinError(
                f"The {name} has {rows:,} rows, and {header!r} has {len(array):,} vectors."
            )


def _with_vectors(batch: Any, arrays: Mapping[str, Any]) -> Any:
    """Rows that the arrays are too short for get empty lists."""
    for header, vectors in arrays.items():
        batch = RecordBatch.from_arrow(batch)
        if header in batch.column_names:
            raise MediakinError(
                f"There is a column {header!r} already. Give embeddings={{NAME: array}}."
            )
        lengths = [vectors.shape[1]] * len(vectors) + [0] * (batch.num_rows - len(vectors))
        lists = _lists(lengths, Array.from_numpy(np.ascontiguousarray(vectors, np.float32).ravel()))
        batch = batch.append_column(Field(header, lists.type), lists)
    return batch


def _python_columns(data: list[Mapping[Any, Any]] | Mapping[Any, Any]) -> dict[str, Sequence[Any]]:
    if isinstance(data, list):
        headers = dict.fromkeys(chain.from_iterable(data))
        return {str(header): [row.get(header) for row in data] for header in headers}
    if not all(map(_is_sequence, data.values())) or all(map(is_vector, data.values())):
        return _python_columns([data])
    columns: dict[str, Sequence[Any]] = {str(key): list(cells) for key, cells in data.items()}
    if len(set(map(len, columns.values()))) > 1:
        lengths = ", ".join(f"{header} has {len(cells):,}" for header, cells in columns.items())
        raise MediakinError(f"The columns differ in length: {lengths}.")
    return columns


def _pandas_columns(frame: Any, schema: Schema) -> dict[str, Sequence[Any]]:
    index = frame.index
    named = [(str(header), cells) for header, cells in frame.items()]
    headers = [header for header, _ in named]
    if repeated := [header for header in headers if headers.count(header) > 1]:
        raise MediakinError(f"The frame has two columns called {repeated[0]!r}. Rename one.")
    for at, level in enumerate(index.names):
        if level is not None and str(level) not in headers:
            named.append((str(level), index.get_level_values(at)))
    if index.nlevels == 1 and schema.frame:
        named.append((INDEX, index))
        is_id = index.is_unique and (
            index.inferred_type == "string"
            or (index.inferred_type == "integer" and index.name is not None)
        )
        name = None if index.name is None else str(index.name)
        schema.frame = msgspec.structs.replace(schema.frame, index_name=name, index_is_id=is_id)
    columns = {header: cells.array for header, cells in named}
    for header, cells in named:
        kind = cells.dtype
        if kind.name == "category" and kind.categories.inferred_type in _LABELS:
            labels = list(map(str, kind.categories))
            columns[header] = cells.array.rename_categories(labels)
            schema.types[header], schema.categories[header] = "category", labels
            schema.ordered += [header] if kind.ordered else []
        elif stated := _pandas_type(cells):
            schema.types[header] = stated
    return columns


def _pandas_type(cells: Any) -> str:
    """Empty if only the values tell."""
    plain = getattr(cells.dtype, "numpy_dtype", cells.dtype)
    if cells.dtype.kind == "M" and hasattr(cells.array, "unit"):
        return timestamp_type(cells.array.unit, cells.array.tz)
    if cells.dtype.kind == "m" and hasattr(cells.array, "unit"):
        return f"duration[{cells.array.unit}]"
    is_number = isinstance(plain, np.dtype) and plain.kind in "biuf"
    return str(plain.name).replace("float16", "float32") if is_number else ""


def _batches(columns: dict[str, Sequence[Any]], schema: Schema) -> Iterator[RecordBatch]:
    encoders = {header: _encoder(header, cells, schema) for header, cells in columns.items()}
    for start in range(0, max(map(len, columns.values()), default=0), BATCH_ROWS):
        arrays = [
            encoders[header](_plain_cells(cells[start : start + BATCH_ROWS]))
            for header, cells in columns.items()
        ]
        # Its own columns would promise that nothing is missing where the first batch is full.
        fields = [Field(header, it.type) for header, it in zip(columns, arrays, strict=True)]
        yield RecordBatch.from_arrays(arrays, schema=ArrowSchema(fields))


def _encoder(header: str, cells: Sequence[Any], schema: Schema) -> Encode:
    """Also notes the column's type."""
    if header in schema.types:
        return _texts
    kinds = {_kind(cell) for cell in _plain_cells(cells)} - {""}
    if "picture" in kinds:
        schema.media[header] = "image"
    if kinds & {"picture", "file"}:
        return _files
    if kinds and kinds <= {"float32[]", "float64[]", "int64[]"}:
        element = np.dtype(kinds.pop().removesuffix("[]") if len(kinds) == 1 else "float64")
        return lambda batch: _numbers(batch, element)
    schema.types[header] = "list" if kinds == {"list", "string"} else common_type(kinds)
    return _json if kinds == {"json"} else _texts


def _plain_cells(cells: Any) -> list[Any]:
    """`tolist` is the quicker, but would turn a float32's 0.1 into 0.10000000149011612."""
    is_exact = hasattr(cells, "tolist") and "float32" not in cells.dtype.name.lower()
    return list(map(_plain, cells.tolist() if is_exact else cells))


def _plain(cell: Any) -> Any:
    """Python's own kind of value, where one holds it exactly. None if it is missing."""
    if type(cell) in (str, int) or cell is None:
        return cell
    if isinstance(cell, os.PathLike):
        return os.fspath(cell)
    if isinstance(cell, np.datetime64 | np.timedelta64):
        return cell.astype(f"{cell.dtype.char}8[us]").item()
    if isinstance(cell, np.bool_):
        return bool(cell)
    if isinstance(cell, np.ndarray) and cell.dtype.kind in "OUS":
        return cell.tolist()
    is_missing = type(cell).__name__ in ("NAType", "NaTType")  # pandas has these two besides NaN
    return None if is_missing or (isinstance(cell, float) and cell != cell) else cell


def _kind(cell: Any) -> str:
    if cell is None or isinstance(cell, str):
        return "string" if cell else ""
    if is_a(cell, "PIL.Image", "Image"):
        return "picture"
    if isinstance(cell, bytes | bytearray) or (isinstance(cell, Mapping) and "bytes" in cell):
        return "file"
    if isinstance(cell, np.ndarray) and cell.ndim == 1 and cell.dtype.kind in "iuf":
        return "int64[]" if cell.dtype.kind != "f" else f"float{max(32, 8 * cell.itemsize)}[]"
    if not _is_sequence(cell):
        return "json" if isinstance(cell, Mapping) else type_of(cell)
    if len(cell) and isinstance(cell[0], float):  # a vector, which is too long to look through
        return "float64[]"
    kinds = {_kind(part) for part in map(_plain, cell)} - {""}
    if files := kinds & {"picture", "file"}:
        return max(files)
    if kinds and kinds <= {"int64", "float64"}:
        return f"{min(kinds)}[]"
    return "list" if kinds == {"string"} else "json" if kinds else ""


def _is_sequence(value: object) -> bool:
    return isinstance(value, list | tuple | range | np.ndarray) or is_a(value, "pandas", "Series")


def _texts(cells: Sequence[Any]) -> Array:
    return _strings(map(_text, cells))


def _text(cell: Any) -> str:
    if isinstance(cell, str | Real):
        return text_of(cell)
    if _kind(cell) in ("list", ""):
        return "\n".join(filter(None, map(_plain, () if cell is None else cell)))
    return _as_json(cell) if _is_sequence(cell) or isinstance(cell, Mapping) else text_of(cell)


def _json(cells: Sequence[Any]) -> Array:
    return _strings("" if cell is None else _as_json(cell) for cell in cells)


def _as_json(cell: Any) -> str:
    def simpler(value: Any) -> object:
        return value.tolist() if hasattr(value, "tolist") else str(value)

    return msgspec.json.encode(cell, enc_hook=simpler).decode()


def _strings(texts: Iterable[str]) -> Array:
    """Half an emoji, which a string may hold, cannot be stored."""
    whole = (it if it.isascii() else it.encode(errors="replace").decode() for it in texts)
    return Array(list(whole), DataType.large_string())


def _numbers(cells: Sequence[Any], element: np.dtype[Any]) -> Array:
    lists = [np.asarray(cell if _kind(cell) else (), element) for cell in cells]
    return _lists(map(len, lists), Array.from_numpy(np.concatenate(lists)))


def _files(cells: Sequence[Any]) -> Array:
    lists = [
        [_file(part) for part in map(_plain, cell if _is_sequence(cell) else [cell]) if _kind(part)]
        for cell in cells
    ]
    files = list(chain.from_iterable(lists))
    parts = {
        "path": _strings(name for name, _ in files),
        "bytes": Array([content for _, content in files], DataType.large_binary()),
    }
    fields = [Field(name, part.type) for name, part in parts.items()]
    return _lists(map(len, lists), struct_array(list(parts.values()), fields=fields))


def _file(cell: Any) -> tuple[str, bytes]:
    if isinstance(cell, Mapping):
        return str(cell.get("path") or ""), cell.get("bytes") or b""
    if isinstance(cell, bytes | bytearray):
        return "", bytes(cell)
    if _kind(cell) != "picture":
        return str(cell), b""
    # Pillow empties `tile` when it decodes, so until then a picture is still its file.
    if getattr(cell, "tile", None) and cell.filename and not cell.tell():
        return os.fsdecode(cell.filename), b""
    return "", _picture_file(cell)


def _picture_file(picture: Any) -> bytes:
    file = io.BytesIO()
    # PNG is the smaller, and TIFF takes CMYK and floating point.
    is_usual = picture.mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")
    try:
        exif = picture.getexif()
        picture.save(file, "PNG" if is_usual else "TIFF", compress_level=1, exif=exif)
    except (OSError, ValueError):
        return b"\0"  # which is skipped as no picture, so that one bad file costs only itself
    return file.getvalue()


def _lists(lengths: Iterable[int], values: Array) -> Array:
    return list_array(Array([0, *accumulate(lengths)], DataType.int64()), values)
