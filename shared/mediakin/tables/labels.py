"""A user's labels: a table with the columns `id` and `label`."""

import re
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path

from mediakin.errors import MediakinError
from mediakin.options import plain_label
from mediakin.tables import header_key, read_table

ID_HEADERS = ("id",)
LABEL_HEADERS = ("label", "class", "category")
# Such a column lists labels, and is read where a row has no single one.
LIST_HEADERS = ("labels", "topics")
_SEPARATOR = re.compile(r"[|\n]")  # a JSON list has a line per element

GivenLabels = Mapping[str, object] | str | PathLike[str]


def as_labels(given: GivenLabels) -> dict[str, str]:
    """Labels by id, from a table or a mapping. None, NaN and blank text stand for no label."""
    if isinstance(given, str | PathLike):
        return read_labels(Path(given).expanduser())
    return {str(object_id): text for object_id, label in given.items() if (text := _text(label))}


def label_sets(given: GivenLabels) -> dict[str, set[str]]:
    """As `as_labels`, but an object may have several: in a mapping, as a list or a set."""
    if isinstance(given, str | PathLike):
        return read_label_sets(Path(given).expanduser())
    sets = {}
    for object_id, own in given.items():
        several = own if isinstance(own, list | tuple | set | frozenset) else [own]
        if texts := set(filter(None, map(_text, several))):
            sets[str(object_id)] = texts
    return sets


def read_labels(path: Path) -> dict[str, str]:
    """One label by id. A row with an empty label is an object that has none."""
    labels: dict[str, str] = {}
    for where, object_id, label in _entries(path, lists=False):
        if (earlier := labels.setdefault(object_id, label)) != label:
            raise MediakinError(f"{where} labels {object_id} {label!r}, after {earlier!r}.")
    return labels


def read_label_sets(path: Path) -> dict[str, set[str]]:
    """An object's several labels are on several rows, or listed as `a|b`."""
    labels: dict[str, set[str]] = {}
    for _, object_id, label in _entries(path, lists=True):
        labels.setdefault(object_id, set()).add(label)
    return labels


def _entries(path: Path, lists: bool) -> Iterator[tuple[str, str, str]]:
    """Each label, after its place in the file and its object's id."""
    rows = dict(_rows(path))
    # Chosen for the whole table, since a JSON row without a label leaves its key out.
    present = {header for cells in rows.values() for header in cells}
    chosen = [
        next(filter(present.__contains__, headers), "")
        for headers in (ID_HEADERS, LABEL_HEADERS, LIST_HEADERS)
    ]
    if rows and not chosen[0]:
        raise MediakinError(f"{path.name} needs a header row with `id` and `label`.")
    empty = True
    for number, cells in rows.items():
        where = f"{path.name}, row {number},"
        object_id, single, listed = map(cells.get, chosen)
        several = map(_text, _SEPARATOR.split(listed)) if lists and listed else ()
        for label in filter(None, [_text(single)] if single else several):
            if not object_id:
                raise MediakinError(f"{where} has the label {label!r}, but no id.")
            empty = False
            yield where, object_id, label
    if empty:
        raise MediakinError(f"{path.name} holds no labels. It needs the columns `id` and `label`.")


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's number, and its cells under the headers that are known here."""
    with path.open("rb") as file:
        for row in read_table(file, path.name, _is_header):
            if row.problem:
                raise MediakinError(f"{path.name}, row {row.number}, {row.problem}.")
            known = filter(_is_header, row.cells)
            yield row.number, {header_key(header): row.cells[header] for header in known}


def _text(label: object) -> str:
    return "" if label is None or label != label else plain_label(str(label))


def _is_header(header: str) -> bool:
    return header_key(header) in ID_HEADERS + LABEL_HEADERS + LIST_HEADERS
