"""Excel workbooks, with each cell as the sheet shows it."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import Any, BinaryIO

import openpyxl

from mediakin.errors import BadItemError
from mediakin.tables.rows import (
    HEAD_ROWS,
    IsHeader,
    Number,
    Row,
    find_header,
    rows_below,
    unescaped,
)
from mediakin.tables.sheet_objects import SheetObjects

MAX_UNPACKED_BYTES = 2 << 30
MAX_EXPANSION = 200  # far beyond what a sheet of real rows reaches
MAX_ROWS = 1 << 20  # Excel's own


def workbook_rows(file: BinaryIO, is_header: IsHeader) -> Iterator[Row]:
    """The rows of the first visible sheet among those with the most wanted headers."""
    # They concern styles and extensions, which do not matter here.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        _refuse_bomb(file)
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheets: list[Any] = [it for it in workbook.worksheets if it.sheet_state == "visible"]
        grids = list(map(_grid, sheets))
        heads = [list(islice(grid, HEAD_ROWS)) for grid in grids]
        headers = [find_header(head, is_header) for head in heads]
        best = max(range(len(grids)), key=lambda sheet: headers[sheet].recognised)
        # A note beside the table is no reason to refuse its row.
        width = max(map(len, heads[best]), default=0)
        filled = [at for at, head in enumerate(heads) if any(map(any, head))]
        others = tuple(sheets[at].title for at in filled if at != best)
        with zipfile.ZipFile(file) as package:
            objects = SheetObjects(package, sheets[best]._worksheet_path, MAX_UNPACKED_BYTES)
            # Pictures may lie below the last cell.
            below = range(min(max(objects.picture_rows, default=0), MAX_ROWS))
            rows = zip_longest(chain(heads[best], grids[best]), below)
            grid = (((row or []) + [""] * width)[:width] for row, _ in rows)
            for row in _marked_rows(headers[best].position, grid, objects):
                yield row._replace(other_sheets=others)
    except BadItemError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise BadItemError("is damaged or no xlsx workbook; save it as xlsx or CSV") from error


def _marked_rows(position: int, grid: Iterator[list[str]], objects: SheetObjects) -> Iterator[Row]:
    latest: list[str] = []
    for row in rows_below(position, (latest := raw for raw in grid), objects.picture_rows):
        cells = zip(row.cells, latest, strict=False)
        numbers = frozenset(name for name, it in cells if type(it) is Number)
        targets = objects.links(row.number, latest)
        links = {name: targets[at] for at, name in enumerate(row.cells, 1) if targets.get(at)}
        yield row._replace(numbers=numbers, links=links, pictures=objects.pictures(row.number))


def _refuse_bomb(file: BinaryIO) -> None:
    with zipfile.ZipFile(file) as archive:
        size = sum(member.file_size for member in archive.infolist())
        packed = sum(member.compress_size for member in archive.infolist())
    if size > min(MAX_UNPACKED_BYTES, MAX_EXPANSION * packed):
        raise BadItemError(f"unpacks to {size / 1e6:,.0f} MB; save it as CSV")


def _grid(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # many programs write them wrongly
    for row in islice(sheet.iter_rows(), MAX_ROWS):
        yield [_shown(cell) for cell in row]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and value == int(value):
        padded = re.fullmatch("0+", cell.number_format or "")  # 7 shown as 007
        shown = str(int(value)).zfill(len(padded[0]) if padded else 0)
        return Number(shown) if shown == str(int(value)) else shown
    if isinstance(value, float):
        return Number(value)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return unescaped(str(value))
