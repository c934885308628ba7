"""Carrying a result's edits over a refit, or the loss of objects."""

from collections.abc import Callable, Set
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from mediakin.result.edits import Division, Renaming, SplitPart, anchored_in
from mediakin.result.files import ResultFiles
from mediakin.result.history import History
from mediakin.result.placement import place
from mediakin.result.replay import Replay, anchors_of
from mediakin.result.writing import edits_at, start_replay

Anchored = Renaming | SplitPart
Mark = TypeVar("Mark", bound=Anchored)


def anchor_names(base: ResultFiles, history: History) -> None:
    """A rename of format 1 knows only its cluster's id, which the refit may not keep."""
    _anchor(base, history, lambda it: isinstance(it, Renaming) and not it.anchors, set())


def anchor_anew(base: ResultFiles, history: History, gone: Set[str]) -> None:
    """An edit whose anchors are all gone takes others from the cluster that they marked."""
    _anchor(base, history, lambda it: bool(it.anchors) and gone >= set(it.anchors), gone)


def _anchor(
    base: ResultFiles, history: History, needs: Callable[[Anchored], bool], gone: Set[str]
) -> None:
    def anchored(replay: Replay, mark: Mark, cluster: int) -> Mark:
        if not needs(mark):
            return mark
        ids = list(replay.row_of)
        members = np.flatnonzero(replay.labels == replay.column_of(cluster))
        rows = members[np.array([ids[row] not in gone for row in members], bool)]
        return replace(mark, anchors=(*mark.anchors, *anchors_of(ids, rows)))

    for level, clusters in enumerate(base.hierarchy):
        edits = edits_at(base.collection, history, level)
        if not any(needs(mark) for _, edit in edits for mark in anchored_in(edit)):
            continue
        replay = start_replay(base.collection, place(base.collection, level), clusters)
        for at, edit in edits:
            replay.apply(edit)
            if isinstance(edit, Renaming):
                edit = anchored(replay, edit, edit.cluster)
            elif isinstance(edit, Division):
                edit = Division(tuple(anchored(replay, part, part.id) for part in edit.parts))
            history.entries[at] = replace(history.entries[at], edit=edit)
