"""Carrying a result's edits over a refit."""

import numpy as np
from msgspec.structs import replace

from mediakin.result.edits import Renaming
from mediakin.result.files import ResultFiles
from mediakin.result.history import History
from mediakin.result.placement import place
from mediakin.result.replay import anchors_of
from mediakin.result.writing import edits_at, start_replay


def anchor_names(base: ResultFiles, history: History) -> None:
    """A rename of format 1 knows only its cluster's id, which the refit may not keep."""
    for level, clusters in enumerate(base.hierarchy):
        edits = edits_at(base.collection, history, level)
        if not any(isinstance(edit, Renaming) and not edit.anchors for _, edit in edits):
            continue
        replay = start_replay(base.collection, place(base.collection, level), clusters)
        for at, edit in edits:
            replay.apply(edit)
            if isinstance(edit, Renaming) and not edit.anchors:
                rows = np.flatnonzero(replay.labels == replay.column_of(edit.cluster))
                anchored = replace(edit, anchors=anchors_of(list(replay.row_of), rows))
                history.entries[at] = replace(history.entries[at], edit=anchored)
