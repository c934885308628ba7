"""A nested partition in which some clusters are the user's categories."""

from dataclasses import dataclass, replace

import numpy as np

from mediakin.methods.consensus.boundaries import Boundaries
from mediakin.methods.consensus.partition import NestedPartition
from mediakin.methods.steering.examples import ExampleRows
from mediakin.numeric.blocks import GRID, Floats, Ints, exact_directions, in_blocks, one_hot

FREE = -1
LEAD = 1  # of an example's own class over the best score: enough to hold at every level


@dataclass(frozen=True)
class Pins:
    """The examples' classes, by a hash of their points. So an exact copy follows its example."""

    factors: Ints
    keys: Ints  # rising
    classes: Ints

    @classmethod
    def of(cls, points: Floats, examples: ExampleRows) -> "Pins":
        factors = np.random.default_rng(0).integers(2**62, size=points.shape[1:]) * 2 + 1
        keys, firsts = np.unique(_keys(points[examples.rows], factors), return_index=True)
        return cls(factors, keys, examples.classes[firsts])

    def updated(self, points: Floats, examples: ExampleRows) -> "Pins":
        """These examples replace any others at their points. The class FREE releases a point."""
        keys = np.append(_keys(points[examples.rows], self.factors), self.keys)
        keys, firsts = np.unique(keys, return_index=True)
        classes = np.append(examples.classes, self.classes)[firsts]
        return Pins(self.factors, keys[classes != FREE], classes[classes != FREE])

    def __call__(self, points: Floats) -> Ints:
        """Each point's class, or FREE."""
        if not len(self.keys):
            return np.full(len(points), FREE)
        keys = _keys(points, self.factors)
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.classes[places], FREE)


def _keys(points: Floats, factors: Ints) -> Ints:
    return (exact_directions(points) * GRID).astype(np.int64) @ factors


@dataclass(frozen=True)
class PinnedBoundaries(Boundaries):
    """Every example is in its own class, on whichever side it lies."""

    pins: Pins

    def scores(self, points: Floats) -> Floats:
        scores, classes = super().scores(points), self.pins(points)
        rows = np.flatnonzero((classes != FREE) & (classes != scores.argmax(axis=1)))
        scores[rows, classes[rows]] = scores[rows].max(axis=1) + LEAD
        return scores

    def labels(self, points: Floats) -> Ints:
        return in_blocks(lambda rows: self.scores(points[rows]).argmax(axis=1), len(points))

    def pinning(self, points: Floats, examples: ExampleRows) -> "PinnedBoundaries":
        return replace(self, pins=self.pins.updated(points, examples))

    def select(self, clusters: Ints) -> "PinnedBoundaries":
        numbers = np.full(len(self.offsets), FREE)
        numbers[clusters] = np.arange(len(clusters))
        pins = Pins(self.pins.factors, self.pins.keys, numbers[self.pins.classes])
        return PinnedBoundaries(self.evidence.select(clusters), self.offsets[clusters], pins)


@dataclass(frozen=True)
class SteeredPartition(NestedPartition):
    """The chosen level ends with a column of zeros for each category that matched nothing."""

    boundaries: PinnedBoundaries
    categories: tuple[str | None, ...] = ()  # by column of the chosen level; None if it was found

    @property
    def level_sizes(self) -> tuple[int, ...]:
        sizes = enumerate(super().level_sizes)
        return tuple(len(self.categories) if level == self.level else size for level, size in sizes)

    def parents(self, level: int) -> Ints:
        parents = super().parents(level)
        return np.pad(parents, (0, self.level_sizes[level] - len(parents)), constant_values=-1)

    def _memberships(self, block: Floats, level: int | None) -> Floats:
        memberships = super()._memberships(block, level)
        if level not in (None, self.level):
            return memberships
        classes = self.boundaries.pins(block)
        memberships[classes != FREE] = one_hot(classes[classes != FREE], self.k)
        return np.pad(memberships, ((0, 0), (0, len(self.categories) - self.k)))
