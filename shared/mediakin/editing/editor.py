"""Changing a finished result. The command line, Python and the gateway all end here."""

from itertools import count

from msgspec.structs import replace

from mediakin.editing.requests import resolve_request, typed_names
from mediakin.editing.undoing import history_items, reverse
from mediakin.errors import MediakinError
from mediakin.explorer.report import write_report
from mediakin.result.edits import Redo, Renaming, Request, Revision, TakeLevel, Undo
from mediakin.result.files import ResultFiles
from mediakin.result.history import History
from mediakin.result.model import Model
from mediakin.result.placement import place
from mediakin.result.records import HistoryItem
from mediakin.result.revising import revising
from mediakin.result.writing import edits_at, start_replay, write_level, write_names, write_replayed
from mediakin.storage.store import Store


def revise(store: Store, asked: Revision) -> HistoryItem | None:
    """Returns the entry that was made, undone or redone. Taking a level makes none."""
    with revising(store) as revised:
        result, history = ResultFiles(revised), History(revised)
        if isinstance(asked, TakeLevel):
            _take_level(asked.level, result, history)
            return None
        if isinstance(asked, Undo | Redo):
            entry = reverse(asked, store, result, history)
        else:
            entry = _apply(asked, result, history)
        history.write(revised)
        return history_items(ResultFiles(revised), history)[entry - 1]


def _take_level(level: int, result: ResultFiles, history: History) -> None:
    if not 0 <= level <= (last := len(result.hierarchy) - 1):
        raise MediakinError(f"There is no level {level}. The levels are 0 to {last}.")
    write_level(result.store, result.hierarchy, replace(result.info, level=level), history)
    write_report(result.store)


def _apply(request: Request, result: ResultFiles, history: History) -> int:
    """To the result as it stands, with no replay of the earlier edits."""
    collection, level, clusters = result.collection, result.info.level, result.clusters
    earlier = [edit for _, edit in edits_at(collection, history, level)]
    unused_ids = count(result.info.next_cluster_id)
    edit, description = resolve_request(request, result, earlier, unused_ids)
    if isinstance(edit, Renaming):
        renamed = [replace(it, name=edit.name) if it.id == edit.cluster else it for it in clusters]
        write_names(result, renamed)
    else:
        placement = place(collection, level, result.memberships)
        replay = start_replay(collection, placement, clusters)
        replay.typed = typed_names(earlier)
        replay.apply(edit)
        info = replace(result.info, next_cluster_id=next(unused_ids))
        write_replayed(result.store, placement, replay, info)
    write_report(result.store)
    return history.record(edit, description, level - Model(collection).partition().level)
