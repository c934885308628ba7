"""assignments.csv as CSV, JSON Lines or Parquet."""

from collections.abc import Callable
from typing import BinaryIO, Literal

import msgspec

from mediakin.medium import MEDIA
from mediakin.result.files import ResultFiles
from mediakin.result.records import COPY_COLUMNS
from mediakin.storage.spreadsheet import read_csv

TableFormat = Literal["csv", "jsonl", "parquet"]

# Every other column is text, so that an id such as 007 stays as it is.
_TYPES: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(["cluster", *(f"{medium}_vote" for medium in MEDIA)], int),
    **dict.fromkeys(["confidence", "typicality", "disagreement"], float),
    **{similarity: float for _, similarity in COPY_COLUMNS.values()},
    "fits_nowhere": lambda cell: cell == "1",
}


def write_table(result: ResultFiles, table_format: TableFormat, file: BinaryIO) -> None:
    if table_format == "csv":
        file.write(result.assignments_table)
        return
    rows = [
        {name: _TYPES.get(name, str)(cell) if cell else None for name, cell in row.items()}
        for row in read_csv(result.assignments_table)
    ]
    if table_format == "jsonl":
        file.write(msgspec.json.Encoder().encode_lines(rows))
    else:
        _write_parquet(rows, file)


def _write_parquet(rows: list[dict[str, object]], file: BinaryIO) -> None:
    from arro3.core import Array, DataType, Table
    from arro3.io import write_parquet

    kinds: dict[object, DataType] = {
        str: DataType.string(),
        int: DataType.int64(),
        float: DataType.float64(),
    }
    columns = {
        name: Array([row[name] for row in rows], kinds.get(_TYPES.get(name, str), DataType.bool()))
        for name in rows[0]
    }
    write_parquet(Table.from_pydict({**columns}), file, compression="snappy")
