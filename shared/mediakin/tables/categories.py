"""A user's file of categories: `NAME` or `NAME: DESCRIPTION` on each line, or a table of them."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TypeVar

from mediakin.errors import BadItemError, MediakinError
from mediakin.options import MOST_CLASSES, category_line
from mediakin.tables import header_key, read_table
from mediakin.tables.extensions import DELIMITED, TABLES
from mediakin.words.decoding import open_text

T = TypeVar("T")

NAME_HEADERS = ("name", "category", "categories", "label")
DESCRIPTION = "description"
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')  # as a spreadsheet saves a cell with a comma
_FENCE = "```"  # around a block that was pasted
_BULLET = re.compile(r"^[-*•]\s+")


def read_categories(path: Path) -> list[str]:
    lines = _table_lines(path) if _extension(path) in TABLES else iter(())
    listed = _first(lines) or _first(_listed_lines(path))
    if not 0 < len(listed) <= MOST_CLASSES:
        raise MediakinError(
            f"{path.name} must list from 1 to {MOST_CLASSES} categories, one a line."
        )
    return listed


def _extension(path: Path) -> str:
    return path.suffix[1:].lower()


def _first(entries: Iterator[T]) -> list[T]:
    """Enough to tell that there are too many."""
    return list(islice(entries, MOST_CLASSES + 1))


def _table_lines(path: Path) -> Iterator[str]:
    """There are none if no column is headed as one of names."""
    with path.open("rb") as file, closing(read_table(file, path.name, _is_header)) as table:
        rows = _first(it for it in table if not "".join(it.cells.values()).startswith(_FENCE))
    present = {header_key(header) for row in rows for header in row.cells}
    if not (names := next(filter(present.__contains__, NAME_HEADERS), None)):
        return
    for row in rows:
        if row.problem:
            raise MediakinError(f"{path.name}, row {row.number}, {row.problem}.")
        cells = {header_key(header): cell for header, cell in row.cells.items()}
        if not (name := cells.get(names)):
            raise MediakinError(f"{path.name}, row {row.number}, has no {names}.")
        yield category_line(name, cells.get(DESCRIPTION, "")) if DESCRIPTION in present else name


def _listed_lines(path: Path) -> Iterator[str]:
    if (extension := _extension(path)) in TABLES - DELIMITED:  # those may be plain lists
        raise _needs_header(path)
    try:
        with path.open("rb") as file, open_text(file) as text:
            for line in map(str.strip, text):
                if not line or line.startswith(_FENCE):
                    continue
                cells = _BULLET.sub("", line).split("\t", 1)
                is_one_cell = _QUOTED.fullmatch(cells[0])
                if extension == "csv" and not is_one_cell and re.match("[^:]*[,;]", cells[0]):
                    raise _needs_header(path)
                name, *description = (_unquoted(cell.strip()) for cell in cells)
                yield category_line(name.rstrip(":"), *description) if description else name
    except (BadItemError, UnicodeError) as error:
        raise MediakinError(f"Cannot read {path.name}. Save it as plain UTF-8 text.") from error


def _unquoted(cell: str) -> str:
    return quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell


def _needs_header(path: Path) -> MediakinError:
    return MediakinError(
        f"{path.name} needs a column headed `name`, with a category in each row, and may have "
        "one headed `description`. Or list the categories in a .txt file, one a line."
    )


def _is_header(header: str) -> bool:
    return header_key(header) in (*NAME_HEADERS, DESCRIPTION)
