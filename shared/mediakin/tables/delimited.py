"""CSV and TSV, with whichever separator the spreadsheet's locale chose."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from typing import TextIO

from mediakin.errors import BadItemError
from mediakin.tables.rows import (
    HEAD_ROWS,
    MAX_ROW_CHARACTERS,
    IsHeader,
    Row,
    find_header,
    lines,
    rows_below,
)

DELIMITERS = ",;\t|"
NO_DELIMITER = "\uffff"


def delimited_rows(text: TextIO, is_header: IsHeader) -> Iterator[Row]:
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
    return rows_below(position, _records(chain(head, rest), delimiter))


def _leniently(source: Iterable[str], delimiter: str) -> list[list[str]]:
    return list(csv.reader(source, delimiter=delimiter))


def _records(source: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    """Strictly, because a quote that is never closed would swallow the rows after it."""
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in source:
            taken.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=delimiter, strict=True, skipinitialspace=True)
    for number in count(1):
        taken.clear()
        try:
            cells = next(reader, None)
        except csv.Error as error:
            if len(taken) > 1:
                raise BadItemError(
                    f'has a quote in row {number} that is never closed; inside a cell, write ""'
                ) from error
            [cells] = _leniently(taken, delimiter)
        if cells is None:
            return
        yield cells
