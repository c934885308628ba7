"""A result, with its edits, in forms that other programs read."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from mediakin.errors import MediakinError
from mediakin.export.folders import Exported, write_folders
from mediakin.export.object_table import ObjectTable
from mediakin.export.tables import TableFormat, write_table
from mediakin.storage.drafts import whole_file

__all__ = ["export", "write_table"]

# Whoever types one of these expects a file, and would be puzzled by a folder of that name.
_OTHER_FILES = {".xlsx", ".xls", ".ods", ".tsv", ".json", ".txt", ".html", ".zip", ".gz"}


def export(table: ObjectTable, out: Path, *, links: bool, where: Sequence[str]) -> Exported:
    formats = {f".{name}": name for name in get_args(TableFormat)}
    if out.suffix.lower() in _OTHER_FILES and not out.is_dir():
        raise MediakinError(
            f"There is no export as {out.suffix}. Name a {', '.join(formats)} file, or a folder."
        )
    passing = table.passing(where)
    if out.suffix.lower() not in formats:
        return write_folders(table.result, out, links=links, passing=passing)
    if out.exists():
        raise MediakinError(f"{out} exists. Name a new file.")
    with whole_file(out) as file:
        write_table(table, passing, formats[out.suffix.lower()], file)
    return Exported(files=1, objects=int(passing.sum()))
