"""Rows by header, from a grid of cells that may start with titles and notes."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple, TextIO

from mediakin.errors import BadItemError
from mediakin.storage.spreadsheet import unguard

HEAD_ROWS = 50  # the header lies among these
MAX_ROW_CHARACTERS = 32_000_000
PARQUET = b"PAR1"  # what such a file starts and ends with
NPY = b"\x93NUM"  # the start of a NumPy array

IsHeader = Callable[[str], bool]
Grid = Sequence[Sequence[str]]

_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports stop Excel from turning 007 into 7
_CONTROL_CHARACTER = re.compile(r"_x00([01][0-9A-F]|5F)_")


class Row(NamedTuple):
    number: int  # from 1, as a spreadsheet or an editor counts
    cells: dict[str, str]  # by header as typed; a JSON list has a line per element
    problem: str = ""  # why the row could not be read
    numbers: frozenset[str] | None = None  # the headers of its numbers, if the format marks them
    links: Mapping[str, str] = {}  # in a workbook, where cells lead, by header
    pictures: tuple[bytes, ...] = ()  # and the pictures that lie in the row
    decimal_comma: bool = False  # whether its table is saved as where 1,5 is a number
    other_sheets: tuple[str, ...] = ()  # of its workbook: the visible ones that are not empty


class Number(str):
    """A cell that its format marks as a number, on its way into a `Row`."""


class Header(NamedTuple):
    recognised: int
    width: int
    position: int


def header_key(header: str) -> str:
    """`Image URL`, `image_url` and `imageUrl` are one header."""
    return "".join(filter(str.isalnum, header.casefold())) or header


def headers_of(rows: Iterable[Row]) -> list[str]:
    """In the order in which they first occur. In JSON, any row may bring another."""
    return list(dict.fromkeys(header for row in rows for header in row.cells))


def unescaped(text: str) -> str:
    """Excel spells a control character as `_x000D_`, and a `_` that looks like one as `_x005F_`."""
    return _CONTROL_CHARACTER.sub(lambda it: {"0D": "", "5F": "_"}.get(it[1], " "), text)


def find_header(head: Grid, is_header: IsHeader) -> Header:
    """The first row with a wanted header, unless a wider one has more: then it was a title."""
    best = Header(0, 0, 0)
    for position, row in enumerate(head):
        filled = [cell.strip() for cell in row if cell.strip()]
        found = Header(len(set(filter(is_header, filled))), len(filled), position)
        outdoes = found.recognised > best.recognised and found.width > best.width
        if outdoes or (found.recognised and not best.recognised) or not best.width:
            best = found
    return best


def rows_below(
    position: int, grid: Iterable[Sequence[str]], kept: Container[int] = ()
) -> Iterator[Row]:
    """`kept` are the numbers of rows that count although their cells may be empty."""
    rows = enumerate(([_value(cell) for cell in row] for row in grid), 1)
    _, typed = next(islice(rows, position, None), (0, list[str]()))
    headers = _distinct(typed)
    for number, cells in rows:
        # Files that were joined repeat their header.
        if not (any(cells) or number in kept) or cells == typed:
            continue
        if any(cells[len(headers) :]):
            problem = "has more cells than the header: put quotes around cells with a separator"
            yield Row(number, {}, problem)
        else:
            yield Row(number, dict(zip_longest(headers, cells[: len(headers)], fillvalue="")))


def lines(text: TextIO) -> Iterator[str]:
    while line := text.readline(MAX_ROW_CHARACTERS + 1):
        if len(line) > MAX_ROW_CHARACTERS:
            raise BadItemError(f"has a line of more than {MAX_ROW_CHARACTERS:,} characters")
        yield line


def _value(cell: str) -> str:
    kept = _KEPT_AS_TEXT.fullmatch(cell)
    return (kept[1] if kept else unguard(cell)).strip(" \t\n\xa0\ufeff")


def _distinct(typed: Sequence[str]) -> list[str]:
    headers: dict[str, None] = {}
    for number, header in enumerate(typed, 1):
        while not header or header in headers:
            header = f"{header or 'column'} {number}"
        headers[header] = None
    return list(headers)
