"""The order in which the lines of an upright page are read."""

from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

# In line heights. Narrower columns are those of a table or a form, which is read row by row.
NARROWEST_COLUMN = 8


class Line(NamedTuple):
    text: str
    left: float
    right: float
    middle: float  # from the top
    height: float


def rows_in_order(lines: Sequence[Line]) -> list[str]:
    """From top to bottom, and column by column as far down as a gap runs between columns."""
    sections: list[list[Line]] = []
    for row in _rows(lines):
        if sections and _continues(sections[-1], row):
            sections[-1] += row
        else:
            sections.append(row)
    return [text for section in sections for text in _read_section(section)]


def _continues(section: list[Line], row: list[Line]) -> bool:
    return len(_columns(section)) > 1 and len(_columns(section + row)) > 1


def _read_section(section: list[Line]) -> list[str]:
    columns = _columns(section)
    if sum(map(_is_prose, columns)) > 1:
        return [text for column in columns for text in rows_in_order(column)]
    return [
        " ".join(line.text for line in sorted(row, key=lambda line: line.left))
        for row in _rows(section)
    ]


def _is_prose(column: list[Line]) -> bool:
    widths = ((line.right - line.left) / line.height for line in column)
    return len(column) > 1 and median(widths) >= NARROWEST_COLUMN


def _rows(lines: Sequence[Line]) -> list[list[Line]]:
    # Only the middle of a line counts, since the boxes of close lines overlap.
    return _runs(lines, lambda it: (it.middle - it.height / 6, it.middle + it.height / 6))


def _columns(lines: Sequence[Line]) -> list[list[Line]]:
    return _runs(lines, lambda it: (it.left, it.right))


def _runs(lines: Sequence[Line], extent: Callable[[Line], tuple[float, float]]) -> list[list[Line]]:
    """Groups of lines whose extents overlap, in rising order."""
    runs: list[list[Line]] = []
    reach = -float("inf")
    for line in sorted(lines, key=extent):
        start, end = extent(line)
        if start > reach:
            runs.append([])
        runs[-1].append(line)
        reach = max(reach, end)
    return runs
