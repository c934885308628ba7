"""A row for each object, as CSV, JSON Lines or Parquet."""

from itertools import compress
from typing import BinaryIO, Literal

import msgspec

from mediakin.export.object_table import ObjectTable
from mediakin.numeric.blocks import Mask
from mediakin.storage.spreadsheet import read_columns, write_csv
from mediakin.tables.column import Column

TableFormat = Literal["csv", "jsonl", "parquet"]


def write_table(
    table: ObjectTable, passing: Mask, table_format: TableFormat, file: BinaryIO
) -> None:
    columns = list(table.columns.values())
    if table_format == "csv":
        cells = read_columns(table.result.assignments_table)  # with a manifest's cells as typed
        cells |= {it.name: it.spread(it.texts, "") for it in columns if it.name not in cells}
        write_csv(file, list(cells), compress(zip(*cells.values(), strict=True), passing))
    else:
        write = _write_lines if table_format == "jsonl" else _write_parquet
        write([column.take(passing) for column in columns], file)


def _write_lines(columns: list[Column], file: BinaryIO) -> None:
    names, encoder = [it.name for it in columns], msgspec.json.Encoder(decimal_format="number")
    for row in zip(*(it.spread(it.plain_values()) for it in columns), strict=True):
        file.write(encoder.encode(dict(zip(names, row, strict=True))) + b"\n")


def _write_parquet(columns: list[Column], file: BinaryIO) -> None:
    from arro3.core import Field, RecordBatch, Schema
    from arro3.io import write_parquet

    arrays = [column.to_arrow() for column in columns]
    schema = Schema([Field(it.name, own.type) for it, own in zip(columns, arrays, strict=True)])
    write_parquet(RecordBatch.from_arrays(arrays, schema=schema), file, compression="snappy")
