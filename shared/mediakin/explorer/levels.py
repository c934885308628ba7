"""The clusters of the levels that a result does not show at present."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

import numpy as np

from mediakin.explorer.layout import Layout, level_labels
from mediakin.methods.base import Partition
from mediakin.numeric.blocks import Floats, Ints
from mediakin.numeric.matrices import Matrix
from mediakin.result.files import ResultFiles
from mediakin.result.history import History
from mediakin.result.model import Model
from mediakin.result.placement import place, read_points
from mediakin.result.records import Cluster
from mediakin.result.writing import edits_at, start_replay


class Level:
    """`labels` are the ids of the objects' clusters. `typicality` gives that of some rows."""

    def __init__(
        self, clusters: list[Cluster], columns: Ints, typicality: Callable[[Ints], Floats]
    ) -> None:
        self.clusters = {cluster.id: cluster for cluster in clusters}
        self.labels = np.array(list(self.clusters))[np.ravel(columns)]
        self._typicality = typicality

    def members(self, cluster: int) -> Ints:
        """The most typical first."""
        found = np.flatnonzero(self.labels == cluster)
        return found[np.argsort(-self._typicality(found), kind="stable")] if len(found) else found


class OtherLevels:
    """The layout has their labels. All else is computed from the model when first asked for."""

    def __init__(self, result: ResultFiles, layout: Layout) -> None:
        self._result, self._layout = result, layout
        self._edited = cache(self._replayed)

    def holding(self, cluster: int) -> tuple[int, Level] | None:
        """The level that has this cluster, with its own edits unless they did away with it."""
        result, history = self._result, History(self._result.store)
        others = _others(result)
        fitted = [at for at in others if any(it.id == cluster for it in result.hierarchy[at])]
        for at in fitted or others:
            if edits_at(result.collection, history, at) and cluster in self._edited(at).clusters:
                return at, self._edited(at)
        return (fitted[0], self._fitted(fitted[0])) if fitted else None

    def labels(self, level: int) -> Ints:
        """The ids of the objects' clusters, without any edits."""
        return np.asarray(self._fitted(level).labels)

    def members_among(self, rows: list[int]) -> dict[int, list[int]]:
        """For each cluster, those of these rows that it holds, in their order."""
        members: dict[int, list[int]] = {}
        for level in _others(self._result):
            for row, cluster in zip(rows, self.labels(level)[rows].tolist(), strict=True):
                members.setdefault(cluster, []).append(row)
        return members

    @cached_property
    def _model(self) -> tuple[Partition, Matrix]:
        collection = self._result.collection
        return Model(collection).partition(), read_points(collection)

    @cached_property
    def _columns(self) -> Sequence[Ints]:
        return self._layout.labels or level_labels(*self._model)

    def _fitted(self, level: int) -> Level:
        """Hierarchy asks for many clusters at once, so each scores only its own members."""

        def typicality(rows: Ints) -> Floats:
            partition, points = self._model
            return partition.typicality(points[rows], level)

        return Level(self._result.hierarchy[level], self._columns[level], typicality)

    def _replayed(self, level: int) -> Level:
        collection = self._result.collection
        placement = place(collection, level)
        edits = edits_at(collection, History(self._result.store), level)
        replay = start_replay(collection, placement, self._result.hierarchy[level], edits)
        return Level(replay.clusters, replay.labels, placement.typicality.take)


def _others(result: ResultFiles) -> list[int]:
    return [at for at in range(len(result.hierarchy)) if at != result.info.level]
