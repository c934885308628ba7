"""Partitions with one level."""

from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from mediakin.numeric.blocks import TINY, Floats, Ints, Mask, in_blocks
from mediakin.numeric.kmeans import by_falling_size

CORE_QUANTILE = 0.9
STRAY_BELOW = 0.25  # of the closeness at a cluster's core


class OneLevel:
    level = 0

    def parents(self, level: int) -> Ints:
        raise IndexError(f"Level {level} has no level above it.")


class SoftModel(Protocol):
    def memberships(self, points: Floats) -> Floats: ...

    def closeness(self, points: Floats) -> Floats:
        """(points, clusters), above 0, and larger towards a cluster's core."""


M = TypeVar("M", bound=SoftModel)


@dataclass(frozen=True)
class SoftPartition(OneLevel, Generic[M]):
    """Those of a model's clusters that hold an object, by falling size."""

    model: M
    columns: Ints
    cores: Floats  # per cluster, the closeness from which an object is fully typical

    @property
    def level_sizes(self) -> tuple[int, ...]:
        return (len(self.columns),)

    def memberships(self, points: Floats, level: int | None = None) -> Floats:
        return in_blocks(lambda rows: self._memberships(points[rows]), len(points))

    def typicality(self, points: Floats, level: int | None = None) -> Floats:
        def measure(rows: slice) -> Floats:
            labels = self._memberships(points[rows]).argmax(axis=1)
            closeness = self.model.closeness(points[rows])[:, self.columns] / self.cores
            return np.asarray(closeness[np.arange(len(labels)), labels].clip(0, 1), np.float32)

        return in_blocks(measure, len(points))

    def fits_nowhere(self, points: Floats) -> Mask:
        return self.typicality(points) < STRAY_BELOW

    def _memberships(self, block: Floats) -> Floats:
        kept = self.model.memberships(block)[:, self.columns] + TINY
        return np.asarray(kept / kept.sum(axis=1, keepdims=True), np.float32)


def soft_partition(model: M, points: Floats) -> SoftPartition[M]:
    labels = in_blocks(lambda rows: model.memberships(points[rows]).argmax(axis=1), len(points))

    def own_closeness(rows: slice) -> Floats:
        return np.take_along_axis(model.closeness(points[rows]), labels[rows, None], 1)[:, 0]

    closeness = in_blocks(own_closeness, len(points))
    columns = by_falling_size(np.bincount(labels))
    cores = [np.quantile(closeness[labels == column], CORE_QUANTILE) for column in columns]
    return SoftPartition(model, columns, np.array(cores))
