"""anydoc fills the rectangle around a sheet's cells, so one stray cell could cost a gigabyte."""

import re

_COLUMNS = re.compile(rb"<(?:\w+:)?col\s[^<>]*+>")
_IS_HIDDEN = re.compile(rb'\shidden="(?:1|true)"')
_BOUND = re.compile(rb'\s(?:min|max)="(\d{1,5})"')
_EMPTY_CELL = re.compile(rb"<(?:\w+:)?c(?:\s[^<>]*+(?<=/)|/)>")
_CELL = re.compile(
    rb'<((?:\w+:)?c)\s[^<>]*?\br="([A-Z]{1,3})\d++"[^<>]*+>.*?(?:</\1>|\Z)', re.DOTALL
)
_POSITION = re.compile(rb'(<(?:\w+:)?(?:c|row)\b[^<>]*?)\sr="\w*+"')
# What speaks of the cells by their old positions.
_BY_POSITION = re.compile(rb"<(?:\w+:)?(?:col|mergeCell|hyperlink|dimension)\s[^<>]*+(?<=/)>")
_MOST_COLUMNS = 18_278  # up to ZZZ


def without_gaps(sheet: bytes) -> bytes:
    """An xlsx sheet whose visible cells follow each other, and so do its rows."""
    sheet = _EMPTY_CELL.sub(b"", sheet)
    if any(hidden := _hidden_columns(sheet)):
        sheet = _CELL.sub(lambda cell: b"" if hidden[_number(cell[2])] else cell[0], sheet)
    return _POSITION.sub(rb"\1", _BY_POSITION.sub(b"", sheet))


def _hidden_columns(sheet: bytes) -> bytearray:
    """A flag for each, by its number from 1."""
    hidden = bytearray(_MOST_COLUMNS + 1)
    for columns in filter(_IS_HIDDEN.search, _COLUMNS.findall(sheet)):
        if bounds := [min(int(it), _MOST_COLUMNS) for it in _BOUND.findall(columns)]:
            hidden[min(bounds) : max(bounds) + 1] = b"\1" * (max(bounds) + 1 - min(bounds))
    return hidden


def _number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
