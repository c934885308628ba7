"""One list of what users have done to a result: edits, changes of labels, and additions.

Nothing is ever taken out of it. An entry that is undone is marked, and can be redone in its place.
"""

from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from mediakin.result.edits import Division, Edit, Merging, Moving, Renaming
from mediakin.result.files import ResultFiles
from mediakin.result.paths import EDITS, HIERARCHY, HISTORY, LABEL_TABLE, RUN
from mediakin.result.records import FORMAT_VERSION, Addition, Hierarchy, RunInfo, write_readable
from mediakin.result.replaced import erase_from, holds_replaced
from mediakin.storage.spreadsheet import read_csv
from mediakin.storage.store import Store
from mediakin.words.counting import counted


class Relabelling(msgspec.Struct, frozen=True, tag_field="kind", tag="labels", omit_defaults=True):
    labels: dict[str, str | None]  # by id; None takes a label away
    with_run: bool = False  # whether they were among the inputs of the first run
    addition: int = 0  # the number of the one that brought them, with which they are undone


class Adding(msgspec.Struct, frozen=True, tag_field="kind", tag="addition", omit_defaults=True):
    number: int
    is_removal: bool = False


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    edit: Edit | Relabelling | Adding
    # Counted from the level that the model chose, so that it means the same after a refit.
    level: int = 0
    description: str = "An earlier edit"
    time: datetime | None = None
    undone: int = 0  # above 0 if it is; the highest was undone last


class History:
    """An entry's id is its place, from 1. Change it only under the result's lock."""

    def __init__(self, result: Store | None = None) -> None:
        """With no result, it is empty."""
        self.entries: list[Entry] = []
        self._is_migrated = False
        if result and result.exists(HISTORY):
            self.entries = result.read_json(HISTORY, list[Entry])
        elif result:
            self.entries, self._is_migrated = _from_format_1(result), True

    def record(self, edit: Edit | Relabelling | Adding, description: str, level: int = 0) -> int:
        self.entries.append(Entry(edit, level, description, datetime.now(UTC)))
        return len(self.entries)

    @property
    def addition_count(self) -> int:
        return sum(isinstance(entry.edit, Adding) for entry in self.entries)

    def write(self, target: Store) -> None:
        target.write_json(HISTORY, self.entries)
        if self._is_migrated:
            target.delete(EDITS)
            if holds_replaced(result := ResultFiles(target)):
                erase_from(result)
            # A reader of format 1 would not see the history, so it must refuse the result.
            if (info := result.info).format_version < FORMAT_VERSION:
                write_readable(target, RUN, replace(info, format_version=FORMAT_VERSION))


def stored_labels(result: Store) -> dict[str, str]:
    try:
        return {row["id"]: row["label"] for row in read_csv(result.read(LABEL_TABLE))}
    except FileNotFoundError:
        return {}


def describe_addition(addition: Addition, is_removal: bool = False) -> str:
    replacing = f", replace {addition.replaced:,}" if addition.replaced else ""
    if addition.sync:
        counts = f"{addition.added:,} new, {addition.replaced:,} changed, {addition.removed:,} gone"
        return f"Sync: {counts}" + ", and refit" * addition.refitted
    if is_removal:
        return f"Remove {counted(addition.removed, 'object')}" + ", and refit" * addition.refitted
    if not addition.sources:
        return "Refit"
    return f"Add {counted(addition.added, 'object')}{replacing}" + ", and refit" * addition.refitted


def _from_format_1(result: Store) -> list[Entry]:
    """It kept the three apart, and no order between them. A new result has none of them."""
    additions = enumerate(result.read_json(RUN, RunInfo).additions, 1)
    entries = [Entry(Adding(number), 0, describe_addition(it)) for number, it in additions]
    if labels := stored_labels(result):
        description = f"Label {counted(len(labels), 'object')}"
        entries.append(Entry(Relabelling(dict(labels)), 0, description))
    edits = result.read_json(EDITS, list[Entry]) if result.exists(EDITS) else []
    names: dict[int | None, tuple[str, ...]] = {}
    found = (
        {it.id for level in result.read_json(HIERARCHY, Hierarchy) for it in level}
        if edits
        else set()
    )
    for entry in edits:
        edit = entry.edit
        if isinstance(edit, Renaming):
            edit = replace(edit, replaces=names.get(edit.cluster, ()))
        elif isinstance(edit, Merging):
            edit = replace(edit, replaces=sum((names.get(it, ()) for it in edit.clusters[1:]), ()))
        elif isinstance(edit, Division):
            found.update(part.id for part in edit.parts)
        elif isinstance(edit, Moving):
            edit = replace(edit, typed=edit.cluster not in found)
        if isinstance(edit, Renaming | Moving):
            names[edit.cluster] = (*names.get(edit.cluster, ()), edit.name)
        entries.append(replace(entry, edit=edit))
    return entries
