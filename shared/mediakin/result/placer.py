"""A result's model and edits, held in memory to place objects that are not part of it."""

from collections.abc import Iterator

import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import slots_with
from mediakin.numeric.blocks import Floats, Ints
from mediakin.result.edits import Renaming, anchored_in
from mediakin.result.files import ResultFiles
from mediakin.result.history import History
from mediakin.result.lesson import read_lesson
from mediakin.result.model import Model
from mediakin.result.placement import read_points
from mediakin.result.records import PredictedCluster
from mediakin.result.replay import Replay
from mediakin.result.space_inputs import space_inputs
from mediakin.result.tables import DECIMALS
from mediakin.result.writing import edits_at


class Placer:
    def __init__(self, result: ResultFiles) -> None:
        model, self._info = Model(result.collection), result.info
        self._method, self._mapping, self._partition = (
            model.method,
            model.mapping(),
            model.partition(),
        )
        self._clusters = result.hierarchy[self._info.level]
        history = History(result.store)
        self._edits = [edit for _, edit in edits_at(result.collection, history, self._info.level)]
        self._lesson = read_lesson(result.collection)
        # Those of the result's own objects on which the edits' outcome depends.
        self._ids: list[str] = []
        self._points: Floats | None = None
        if self._edits:
            points = read_points(result.collection)
            rows = self._deciding_rows(points, result.ids)
            self._ids, self._points = [result.ids[row] for row in rows.tolist()], points[rows]

    def place(self, collection: Collection) -> Iterator[PredictedCluster]:
        """Those of the collection's objects that have features of one of the model's media."""
        mapping, level = self._mapping, self._info.level
        slots = np.unique(np.concatenate([slots_with(collection, it) for it in mapping.media]))
        if not len(slots):
            return
        inputs = space_inputs(
            collection, mapping.media, slots, self._info.options, mapping
        ).channels
        points = self._method.points(mapping.space, inputs)
        together = points if self._points is None else np.concatenate([self._points, points])
        replay = self._replay(together, self._ids)
        for edit in self._edits:
            replay.apply(edit)
        memberships = replay.memberships[len(self._ids) :]
        ids = [cluster.id for cluster in replay.clusters]
        for member, shares, column, typicality, disagreement, is_stray in zip(
            collection.objects(slots.tolist()),
            map(_rounded, memberships),
            memberships.argmax(axis=1).tolist(),
            _rounded(self._partition.typicality(points, level)),
            _rounded(mapping.space.disagreement([channel.features for channel in inputs])),
            self._partition.fits_nowhere(points).tolist(),
            strict=True,
        ):
            yield PredictedCluster(
                id=member.id,
                cluster=ids[column],
                name=replay.clusters[column].name,
                confidence=shares[column],
                typicality=typicality,
                fits_nowhere=is_stray,
                disagreement=None if np.isnan(disagreement) else disagreement,
                memberships={it: share for it, share in zip(ids, shares, strict=True) if share},
                source=member.source,
            )

    def _replay(self, points: Floats, ids: list[str]) -> Replay:
        memberships = self._partition.memberships(points, self._info.level)
        return Replay(self._clusters, memberships, lambda: points, ids, self._lesson)

    def _deciding_rows(self, points: Floats, ids: list[str]) -> Ints:
        """The edits' anchors, and a member of each cluster at each step, since empty ones go."""
        replay = self._replay(points, ids)
        rows = set(np.unique(replay.labels, return_index=True)[1].tolist())
        for edit in self._edits:
            replay.apply(edit)
            if not isinstance(edit, Renaming):
                rows.update(np.unique(replay.labels, return_index=True)[1].tolist())
            anchors = (name for mark in anchored_in(edit) for name in mark.anchors)
            rows.update(replay.row_of[name] for name in anchors if name in replay.row_of)
        return np.array(sorted(rows))


def _rounded(values: Floats) -> list[float]:
    return list(values.astype(float).round(DECIMALS).tolist())
