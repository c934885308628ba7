"""CSV files that a spreadsheet opens as text, whatever the cells hold."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import BinaryIO

# Quotes that are already there count too, so that `unguard` can undo exactly one.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def guard(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def guard_column(cells: list[str]) -> list[str]:
    """Quicker than cell by cell, since few columns have anything to guard."""
    return list(map(guard, cells)) if any(map(_FORMULA.match, set(cells))) else cells


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_csv(file: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    guarded = ([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    write_guarded(file, header, guarded)


def write_guarded(file: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The same for rows whose texts have been through `guard`, as by `guard_column`."""
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    writer = csv.writer(text)
    writer.writerow(map(guard, header))
    writer.writerows(rows)
    text.detach()


def read_csv(content: bytes) -> list[dict[str, str]]:
    """Read back what `write_csv` wrote. Tables that people made go through `mediakin.tables`."""
    header, *rows = _rows(content)
    return [dict(zip(header, row, strict=True)) for row in rows]


def read_columns(content: bytes) -> dict[str, list[str]]:
    """The same by column, which is several times quicker for a long table."""
    rows = _rows(content)
    header = next(rows)
    # One flat list: keeping a list for each row would cost more in garbage collection than reading.
    cells = list(chain.from_iterable(rows))
    return {name: cells[at :: len(header)] for at, name in enumerate(header)}


def _rows(content: bytes) -> Iterator[list[str]]:
    csv.field_size_limit(2**31 - 1)
    rows = csv.reader(io.StringIO(content.decode(), newline=""))
    if b"'" not in content:
        return rows
    return (list(map(unguard, row)) if "'" in "".join(row) else row for row in rows)
