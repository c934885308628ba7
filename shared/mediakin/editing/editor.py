"""Changing a finished result: an edit, an undo, or another level."""

from itertools import count

from msgspec.structs import replace

from mediakin.editing.edits import EDITS, Entry, Request, read_edits
from mediakin.editing.requests import settle
from mediakin.errors import MediakinError
from mediakin.explorer.report import render_report
from mediakin.model import Model
from mediakin.result.reader import Result
from mediakin.result.records import RunInfo
from mediakin.result.revising import revising
from mediakin.result.view import write_readable, write_view
from mediakin.store import Store


def edit(store: Store, request: Request) -> None:
    with revising(store) as draft:
        result = Result(store)
        unused_ids = count(result.info.next_cluster_id)
        entry = Entry(_level_shown(result), settle(request, result, unused_ids))
        entries = [*read_edits(store), entry]
        write_readable(draft, EDITS, entries)
        _show(result, draft, replace(result.info, next_cluster_id=next(unused_ids)), entries)


def undo(store: Store) -> None:
    with revising(store) as draft:
        result, entries = Result(store), read_edits(store)
        if not (places := undoable(result)):
            raise MediakinError("There is no edit to undo at the level that this result shows.")
        del entries[places[-1]]
        write_readable(draft, EDITS, entries)
        _show(result, draft, result.info, entries)


def undoable(result: Result) -> list[int]:
    """Places in the list of edits. To undo one that was made at another level would go unseen."""
    if not (entries := read_edits(result.store)):
        return []
    level = _level_shown(result)
    return [at for at, entry in enumerate(entries) if entry.level == level]


def take_level(store: Store, level: int) -> None:
    with revising(store) as draft:
        result = Result(store)
        if not 0 <= level < len(result.hierarchy):
            last = len(result.hierarchy) - 1
            raise MediakinError(f"There is no level {level}. The levels are 0 to {last}.")
        _show(result, draft, replace(result.info, level=level), read_edits(store))


def _level_shown(result: Result) -> int:
    return result.info.level - Model(result.collection).partition().level


def _show(result: Result, draft: Store, info: RunInfo, entries: list[Entry]) -> None:
    write_view(result.collection, draft, result.hierarchy, info, entries)
    draft.write("report.html", render_report(Result(result.store, draft)).encode())
