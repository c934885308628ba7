"""CSV and TSV, with whichever separator the spreadsheet's locale chose."""

import csv
import logging
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from typing import TextIO

from mediakin.errors import BadItemError
from mediakin.tables.quotes import reading_of
from mediakin.tables.rows import (
    HEAD_ROWS,
    MAX_ROW_CHARACTERS,
    IsHeader,
    Row,
    find_header,
    lines,
    rows_below,
)

logger = logging.getLogger(__name__)

DELIMITERS = ",;\t|"
NO_DELIMITER = "\uffff"

_EITHER = '%s: row %d is read as one cell of %d lines. If they are rows, write its quotes as "".'


def delimited_rows(text: TextIO, name: str, is_header: IsHeader) -> Iterator[Row]:
    csv.field_size_limit(MAX_ROW_CHARACTERS)
    rest = lines(text)
    head = list(islice(rest, HEAD_ROWS))
    headers = {mark: find_header(_leniently(head, mark), is_header) for mark in DELIMITERS}
    delimiter = max(
        headers, key=lambda d: (headers[d].recognised, -headers[d].position, headers[d].width)
    )
    position = headers[delimiter].position
    if [len(row) for row in _leniently(head, delimiter)[position:][:1]] == [1]:
        delimiter = NO_DELIMITER  # with a single column, nobody quotes a comma
    rows = rows_below(position, _records(chain(head, rest), name, delimiter, position))
    return (row._replace(decimal_comma=True) for row in rows) if delimiter == ";" else rows


def _leniently(source: Iterable[str], delimiter: str) -> list[list[str]]:
    return list(csv.reader(source, delimiter=delimiter))


def _records(
    source: Iterator[str], name: str, delimiter: str, header_position: int
) -> Iterator[list[str]]:
    """No stray quote may swallow the rows after it.

    Tabs are seldom typed into a cell, so many programs write a TSV with no quoting, and a stray
    quote there is text. With other separators the file has two readings, and is refused.
    """
    taken: list[str] = []
    put_back: list[str] = []  # the next line last

    def next_line() -> str:
        taken.append(line := put_back.pop() if put_back else next(source, ""))
        return line

    def strict_reader() -> Iterator[list[str]]:
        feed = iter(next_line, "")
        return csv.reader(feed, delimiter=delimiter, strict=True, skipinitialspace=True)

    reader, width, spaced, warned = strict_reader(), 0, False, False
    for position in count():
        taken.clear()
        try:
            cells, well_formed = next(reader), True
        except StopIteration:
            return
        except csv.Error:
            cells, well_formed = _leniently(taken[:1], delimiter)[0], False
        first, *later = filter(None, taken)
        if position == header_position:
            width, spaced = len(cells), f"{delimiter} " in first
        stray = bool(later) and not well_formed
        if later and well_formed and width:
            reading = reading_of(taken, delimiter, {width, len(cells)}, spaced)
            stray = reading == "rows"
            if reading == "either" and not warned:
                logger.warning(_EITHER, name, position + 1, len(later) + 1)
                warned = True
        if stray and delimiter != "\t":
            raise BadItemError(_stray_quote(position + 1, len(later) if well_formed else 0))
        # Two stray quotes in one line would join the cells between them.
        if stray or (delimiter == "\t" and not later and len(cells) <= first.count("\t") < width):
            cells = first.rstrip("\r\n").split("\t")
            put_back += reversed(later)
            reader = strict_reader()  # the last one may have met the end of the file
        yield cells


def _stray_quote(row: int, swallowed: int) -> str:
    if not swallowed:
        return f'has a quote in row {row} that is never closed; inside a cell, write ""'
    return (
        f"has a quote in row {row} that makes one cell of rows {row} to {row + swallowed}; "
        'inside a cell, write "", or if they are one cell, save the table as xlsx'
    )
