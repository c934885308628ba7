"""Undoing and redoing any entry of a result's history."""

from typing import Any

from msgspec.structs import replace

from mediakin.classification.stored import write_labels
from mediakin.errors import MediakinError
from mediakin.explorer.report import write_report
from mediakin.result.describing import Namer
from mediakin.result.edits import Division, Edit, Redo, Teaching, Undo
from mediakin.result.files import ResultFiles
from mediakin.result.history import Adding, History, Relabelling, stored_labels
from mediakin.result.model import Model
from mediakin.result.part_names import name_parts_afresh
from mediakin.result.paths import COLUMNS
from mediakin.result.records import HistoryItem
from mediakin.result.replaced import erase_from, holds_replaced
from mediakin.result.tables import write_skipped
from mediakin.result.undo_files import MOST_UNDOABLE, exchange, has_undo_files
from mediakin.result.writing import nearest_level, teaching_holds, write_level
from mediakin.storage.store import Store


def history_items(result: ResultFiles, history: History) -> list[HistoryItem]:
    """The oldest first."""
    in_reach, levels = _additions_in_reach(result.store, history), _levels(result, history)
    items = []
    for at, (entry, level) in enumerate(zip(history.entries, levels, strict=True)):
        edit = entry.edit
        kind: Any = "split" if isinstance(edit, Division) else edit.__struct_config__.tag
        if isinstance(edit, Adding) and edit.is_removal:
            kind = "removal"
        description = entry.description + f" on level {level}" * (level != result.info.level)
        reversible = not isinstance(edit, Adding) or edit.number in in_reach
        if isinstance(edit, Teaching):
            reversible = teaching_holds(result.collection, history, at)
        items.append(
            HistoryItem(at + 1, kind, description, entry.time, entry.undone > 0, reversible)
        )
    return items


def reverse(asked: Undo | Redo, stored: Store, result: ResultFiles, history: History) -> int:
    """`result` is the revision of `stored` that is under way. Returns the entry's id."""
    at, levels = _chosen(asked, result, history), _levels(result, history)
    last_undone = max(entry.undone for entry in history.entries)
    before = history.entries[at]
    entry = replace(before, undone=(last_undone + 1) * isinstance(asked, Undo))
    history.entries[at] = entry
    if isinstance(entry.edit, Relabelling):
        _relabel(result.store, history, entry.edit)
    elif isinstance(entry.edit, Adding):
        for place, other in enumerate(history.entries):
            # Its labels and its teaching go with it, unless they were undone on their own.
            if other.undone != before.undone:
                continue
            if isinstance(other.edit, Relabelling) and other.edit.addition == entry.edit.number:
                history.entries[place] = replace(other, undone=entry.undone)
                _relabel(result.store, history, other.edit)
            elif isinstance(other.edit, Teaching) and place == at - 1:
                history.entries[place] = replace(other, undone=entry.undone)
        _exchange_addition(stored, result, history, entry.edit.number)
    elif levels[at] == result.info.level:
        write_level(result.store, result.hierarchy, result.info, history)
        write_report(result.store)
    return at + 1


def _chosen(asked: Undo | Redo, result: ResultFiles, history: History) -> int:
    items, undoing = history_items(result, history), isinstance(asked, Undo)
    verb = "undo" if undoing else "redo"
    if asked.entry is None:
        # To take one that was made at another level would go unseen.
        shown = [
            at for at, level in enumerate(_levels(result, history)) if level == result.info.level
        ]
        shown = [at for at in shown if items[at].reversible or items[at].kind != "teaching"]
        if not (places := [at for at in shown if items[at].undone != undoing]):
            raise MediakinError(f"There is nothing to {verb} at the level that is shown.")
        item = items[max(places, key=lambda at: (history.entries[at].undone, at))]
    elif 1 <= asked.entry <= len(items):
        item = items[asked.entry - 1]
    else:
        raise MediakinError(f"The history has no entry {asked.entry}.")
    named = f"Entry {item.id} ({item.description})"
    if item.undone == undoing:
        raise MediakinError(f"{named} is {'undone' if undoing else 'in force'} already.")
    if item.kind == "removal":
        raise MediakinError(
            f"{named} cannot be undone, since the content is erased. Add the objects again. "
            "Earlier edits can be undone by their ids."
        )
    if item.kind == "teaching" and not item.reversible:
        raise MediakinError(
            f"{named} cannot be {verb}ne, since a refit or an undo has ended its effect."
        )
    if not item.reversible:
        raise MediakinError(
            f"{named} cannot be {verb}ne. Additions are undone from the last one back, up to "
            f"{MOST_UNDOABLE} of them, and not in a download, past a removal, or past a refit "
            "that erased replaced objects. Other entries can be named by their ids."
        )
    return item.id - 1


def _levels(result: ResultFiles, history: History) -> list[int]:
    """Where each entry shows. Labels and additions show at every level."""
    if not any(isinstance(entry.edit, Edit) for entry in history.entries):
        return [result.info.level] * len(history.entries)
    partition = Model(result.collection).partition()
    return [
        nearest_level(entry.level, partition) if isinstance(entry.edit, Edit) else result.info.level
        for entry in history.entries
    ]


def _additions_in_reach(result: Store, history: History) -> set[int]:
    """The last one in force, and the first after it that was undone and is still kept."""
    additions = {it.edit.number: it.undone for it in history.entries if isinstance(it.edit, Adding)}
    last = max((number for number, undone in additions.items() if not undone), default=0)
    kept = [number for number in additions if number >= last and has_undo_files(result, number)]
    return {*[number for number in kept if number > last][:1], *({last} & set(kept))}


def _relabel(result: Store, history: History, reversed_: Relabelling) -> None:
    """Each of its objects gets the label of the last entry in force that names it."""
    changes: dict[str, str | None] = dict.fromkeys(reversed_.labels)
    for entry in history.entries:
        if isinstance(entry.edit, Relabelling) and not entry.undone:
            changes |= {name: new for name, new in entry.edit.labels.items() if name in changes}
    write_labels(result, stored_labels(result) | changes)


def _exchange_addition(stored: Store, before: ResultFiles, history: History, number: int) -> None:
    shown = before.info.level - Model(before.collection).partition().level
    asked = _asked_for(before)
    exchange(before.store, stored, number)
    after = ResultFiles(before.store)
    after.collection.store.delete(COLUMNS)  # a sync may have given the same slots other rows
    # A refit with another k or other categories changes the level, so that is taken back too.
    level = after.info.level
    if _asked_for(after) == asked:
        level = nearest_level(shown, Model(after.collection).partition())
    next_id = max(before.info.next_cluster_id, after.info.next_cluster_id)
    if holds_replaced(after):
        erase_from(after)
    refitted = max(before.info.additions, after.info.additions, key=len)[-1].refitted
    if refitted or before.info.options.stop_words != after.info.options.stop_words:
        name_parts_afresh(Namer.of(after.collection, after.info), after.hierarchy, history)
    write_skipped(after.store, after.skipped)
    write_level(
        after.store,
        after.hierarchy,
        replace(after.info, level=level, next_cluster_id=next_id),
        history,
    )
    write_report(after.store)


def _asked_for(result: ResultFiles) -> tuple[int | None, set[str]]:
    categories = {it.name for level in result.hierarchy for it in level if it.is_category}
    return result.info.options.k, categories
