"""The files that show a result at one level: derived from the model, and rewritten together."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np

from mediakin.collection import Collection
from mediakin.methods.base import Partition
from mediakin.numeric.matrices import is_sparse
from mediakin.result.columns import write_typed_columns
from mediakin.result.describing import exemplars
from mediakin.result.edits import Edit, Teaching
from mediakin.result.files import ResultFiles
from mediakin.result.history import History
from mediakin.result.lesson import read_lesson
from mediakin.result.model import Model
from mediakin.result.paths import CLUSTERS, MEMBERSHIPS, RUN
from mediakin.result.placement import Placement, place, read_points
from mediakin.result.records import FORMAT_VERSION, Cluster, Hierarchy, RunInfo, write_readable
from mediakin.result.replay import Replay
from mediakin.result.tables import DECIMALS, rename_assignments, write_assignments
from mediakin.storage.arrayfile import write_matrix
from mediakin.storage.store import Store


def write_level(result: Store, hierarchy: Hierarchy, info: RunInfo, history: History) -> None:
    """Show the level `info.level` from the model, with the edits that are in force there."""
    collection = Collection(result)
    placement = place(collection, info.level)
    edits = edits_at(collection, history, info.level)
    replay = start_replay(collection, placement, hierarchy[info.level], edits)
    write_replayed(result, placement, replay, info)


def edits_at(collection: Collection, history: History, level: int) -> list[tuple[int, Edit]]:
    """Those that are in force, each after its place in the history."""
    if not history.entries:
        return []
    partition = Model(collection).partition()
    return [
        (at, entry.edit)
        for at, entry in enumerate(history.entries)
        if not entry.undone and isinstance(entry.edit, Edit)
        if nearest_level(entry.level, partition) == level
        if not isinstance(entry.edit, Teaching) or teaching_holds(collection, history, at)
    ]


def teaching_holds(collection: Collection, history: History, at: int) -> bool:
    """Until the next refit, and while all that it learnt from is in force."""
    teaching, lesson = history.entries[at].edit, read_lesson(collection)
    if not (isinstance(teaching, Teaching) and lesson and lesson.place == at):
        return False
    return not any(history.entries[place].undone for place in teaching.corrections)


def nearest_level(offset: int, partition: Partition) -> int:
    """Counted from the chosen level. One that a refit has left out passes on its edits."""
    return min(max(partition.level + offset, 0), len(partition.level_sizes) - 1)


def start_replay(
    collection: Collection,
    placement: Placement,
    clusters: list[Cluster],
    edits: Iterable[tuple[int, Edit]] = (),
) -> Replay:
    """With `edits`, as `edits_at` gives them, applied."""
    ids = (member.id for member in collection.objects(placement.slots.tolist()))
    points = partial(read_points, collection)
    replay = Replay(clusters, placement.memberships, points, ids, read_lesson(collection))
    for _, edit in edits:
        replay.apply(edit)
    return replay


def write_replayed(target: Store, placement: Placement, replay: Replay, info: RunInfo) -> None:
    """The counts in `info` are brought up to date."""
    collection, memberships, clusters = Collection(target), replay.memberships, replay.clusters
    if is_sparse(placement.memberships):
        memberships = type(placement.memberships)(memberships)
    placement = replace(placement, memberships=memberships)
    clusters = [
        msgspec.structs.replace(cluster, exemplars=chosen)
        for cluster, chosen in zip(clusters, exemplars(collection, placement), strict=True)
    ]
    write_matrix(target, MEMBERSHIPS, placement.memberships)
    write_assignments(target, collection, placement, clusters)
    write_typed_columns(collection, placement.slots)
    write_readable(target, CLUSTERS, clusters)
    write_readable(target, RUN, _updated(info, placement, clusters))


def write_names(result: ResultFiles, clusters: list[Cluster]) -> None:
    """For the result's own clusters under other names: no object moves, so no model is read."""
    rename_assignments(result.store, result.assignments_table, clusters)
    write_readable(result.store, CLUSTERS, clusters)


def _updated(info: RunInfo, placement: Placement, clusters: list[Cluster]) -> RunInfo:
    media = {}
    for medium, summary in info.media.items():
        present = placement.has[medium]
        count = int(present.sum())
        agreeing = int(np.count_nonzero(placement.votes[medium] == placement.labels))
        share = round(agreeing / max(count, 1), DECIMALS)
        media[medium] = msgspec.structs.replace(summary, objects=count, votes_with_result=share)
    confidence = round(float(placement.confidence.mean()), DECIMALS)
    return msgspec.structs.replace(
        info,
        format_version=FORMAT_VERSION,
        objects=len(placement.slots),
        clusters=len(clusters),
        media=media,
        quality=info.quality | {"mean_confidence": confidence},
    )
