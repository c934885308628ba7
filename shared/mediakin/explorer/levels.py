"""The clusters of the levels that a result does not show at present."""

from functools import cache, partial

import numpy as np

from mediakin.numeric.blocks import Ints
from mediakin.result.files import ResultFiles
from mediakin.result.history import History
from mediakin.result.model import Model
from mediakin.result.placement import place, read_points
from mediakin.result.records import Cluster
from mediakin.result.writing import edits_at, start_replay


class Level:
    """`labels` are the ids of the objects' clusters."""

    def __init__(self, clusters: list[Cluster], columns: Ints, typicality: np.ndarray) -> None:
        self.clusters = {cluster.id: cluster for cluster in clusters}
        self.labels = np.array(list(self.clusters))[np.ravel(columns)]
        self._typicality = typicality

    def members(self, cluster: int) -> Ints:
        """The most typical first."""
        found = np.flatnonzero(self.labels == cluster)
        return found[np.argsort(-self._typicality[found], kind="stable")]


class OtherLevels:
    """Each is computed from the model when it is first asked for."""

    def __init__(self, result: ResultFiles) -> None:
        self._result = result
        self.fitted = cache(partial(self._compute, edited=False))
        self._edited = cache(partial(self._compute, edited=True))

    def holding(self, cluster: int) -> tuple[int, Level] | None:
        """The level that has this cluster, with its own edits unless they did away with it."""
        result, history = self._result, History(self._result.store)
        others = _others(result)
        fitted = [at for at in others if any(it.id == cluster for it in result.hierarchy[at])]
        for at in fitted or others:
            if edits_at(result.collection, history, at) and cluster in self._edited(at).clusters:
                return at, self._edited(at)
        return (fitted[0], self.fitted(fitted[0])) if fitted else None

    def _compute(self, level: int, *, edited: bool) -> Level:
        collection = self._result.collection
        placement = place(collection, level)
        replay = start_replay(collection, placement, self._result.hierarchy[level])
        for _, edit in edits_at(collection, History(self._result.store), level) if edited else ():
            replay.apply(edit)
        return Level(replay.clusters, replay.labels, placement.typicality)


def sampled_members(result: ResultFiles, rows: list[int]) -> dict[int, list[int]]:
    """For each cluster of the other levels, those of these rows that it holds."""
    if not (others := _others(result)):
        return {}
    partition, points = Model(result.collection).partition(), read_points(result.collection)[rows]
    members: dict[int, list[int]] = {}
    for at in others:
        columns = np.asarray(partition.memberships(points, at).argmax(axis=1))
        level = Level(result.hierarchy[at], columns, partition.typicality(points, at))
        members |= {it: np.take(rows, level.members(it)).tolist() for it in level.clusters}
    return members


def _others(result: ResultFiles) -> list[int]:
    return [at for at in range(len(result.hierarchy)) if at != result.info.level]
