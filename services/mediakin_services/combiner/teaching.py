"""At a refit, the user's moves, merges and splits draw similar objects along."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mediakin.methods.steering.examples import ExampleRows
from mediakin.numeric.blocks import Floats, Ints
from mediakin.pipeline.job import Job
from mediakin.result.edits import Renaming, Teaching
from mediakin.result.files import ResultFiles
from mediakin.result.history import History, stored_labels
from mediakin.result.lesson import Lesson
from mediakin.result.model import Model
from mediakin.result.paths import LESSON
from mediakin.result.placement import place
from mediakin.result.records import MOST_LISTED, Cluster, Drawn
from mediakin.result.replay import Replay, anchors_of
from mediakin.result.writing import edits_at, start_replay
from mediakin.storage.arrayfile import write_model
from mediakin.words.counting import counted


def teach(job: Job, clusters: list[Cluster], level: int, history: History) -> tuple[Drawn, ...]:
    """Learn from the edits in force at the level. If that moves any object, it is an entry."""
    collection, options = job.collection, job.spec.options
    edits = edits_at(collection, history, level)
    corrections = tuple(at for at, edit in edits if not isinstance(edit, Renaming))
    if not corrections or options.method != "consensus":
        return ()
    from mediakin.methods.steering.corrections import learn_corrections  # loads SciPy

    placement = place(collection, level)
    replay = start_replay(collection, placement, clusters, edits)
    # A single object in a cluster of its own was set apart, and is no example of anything.
    drawing = tuple(it.id for it in replay.clusters if it.id in replay.corrected and it.size > 1)
    if not drawing or len(replay.clusters) < 2:
        return ()
    labels = replay.labels
    moved = replay.rows(sorted(replay.moved))
    regrouped = _regrouped(ResultFiles(job.base), replay)
    corrected = regrouped | dict(zip(moved.tolist(), labels[moved].tolist(), strict=True))
    labelled = replay.rows(stored_labels(job.result))
    columns, boundaries = learn_corrections(
        replay.points,
        _before_moves(replay, moved, clusters, placement.memberships),
        ExampleRows(np.array([*corrected], np.intp), np.array([*corrected.values()], np.intp)),
        ExampleRows(labelled, labels[labelled]),
        options.seed,
    )
    ids = tuple(replay.clusters[column].id for column in columns.tolist())
    replay.lesson = Lesson(len(history.entries), boundaries, ids, drawing)

    before = _cluster_ids(replay)
    replay.apply(teaching := Teaching(corrections))
    drawn = tuple(_drawn(list(replay.row_of), before, _cluster_ids(replay)))
    if drawn:
        write_model(collection.store, LESSON, replay.lesson)
        objects = counted(sum(it.count for it in drawn), "similar object")
        description = f"Learn from {counted(len(corrections), 'correction')}, and move {objects}"
        history.record(teaching, description, level - Model(collection).partition().level)
    return drawn


def _regrouped(base: ResultFiles, replay: Replay) -> dict[int, int]:
    """The columns, by row, of a sample of what each merged or split cluster held before."""
    return {
        row: column
        for column, cluster in enumerate(replay.clusters)
        if cluster.id in replay.regrouped
        for row in replay.rows(
            anchors_of(base.ids, np.flatnonzero(base.labels == cluster.id))
        ).tolist()
    }


def _before_moves(replay: Replay, moved: Ints, clusters: list[Cluster], own: Floats) -> Floats:
    """The memberships as they stand, but the model's `own` for the moved objects."""
    memberships: Floats = replay.memberships.copy()
    memberships[moved] = np.finfo(np.float32).tiny
    for source, cluster in enumerate(clusters):
        if (column := replay.column_of(cluster.id)) is not None:
            memberships[moved, column] += own[moved, source]
    return memberships


def _cluster_ids(replay: Replay) -> Ints:
    return np.array([cluster.id for cluster in replay.clusters])[replay.labels]


def _drawn(ids: list[str], before: Ints, after: Ints) -> Iterator[Drawn]:
    """The largest groups first."""
    groups = defaultdict(list)
    for row in np.flatnonzero(before != after).tolist():
        groups[int(before[row]), int(after[row])].append(ids[row])
    for pair, objects in sorted(groups.items(), key=lambda group: -len(group[1])):
        yield Drawn(*pair, len(objects), tuple(objects[: MOST_LISTED // len(groups) + 1]))
