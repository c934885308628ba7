"""One fuzzy clustering of the points in the shared space, at levels from coarse to fine.

A cluster's score is that of its best child, so an object's clusters at all levels are nested.
"""

from dataclasses import dataclass, field

import numpy as np

from mediakin.errors import MediakinError
from mediakin.methods.consensus.boundaries import Boundaries
from mediakin.numeric.blocks import Floats, Ints, Mask, in_blocks, softmax
from mediakin.numeric.components import Linear

STRAY_BELOW = 1 / 3  # typicality; objects of an unseen topic have less, and most members twice it


@dataclass(frozen=True)
class Branching:
    """How the clusters of one level divide into those of the next finer one."""

    parents: Ints
    # Tells siblings apart. Only levels finer than the chosen one need it.
    evidence: Linear | None = None

    def upward(self, scores: Floats) -> Floats:
        order = np.argsort(self.parents, kind="stable")
        starts = np.flatnonzero(np.diff(self.parents[order], prepend=-1))
        return np.maximum.reduceat(scores[:, order], starts, axis=1)

    def downward(self, scores: Floats, points: Floats) -> Floats:
        assert self.evidence is not None
        own = self.evidence.of_directions(points)
        return scores[:, self.parents] + (own - self.upward(own)[:, self.parents])

    def select(self, clusters: Ints) -> "Branching":
        return Branching(self.parents[clusters], self.evidence and self.evidence.select(clusters))


@dataclass(frozen=True)
class Centrality:
    """How far a point reaches towards its cluster's centre; 1 is as far as the best tenth do."""

    reach: Linear
    # The space is centred, so a cluster that is all there is lies in no direction.
    centreless: Mask

    def __call__(self, points: Floats, labels: Ints) -> Floats:
        reach = self.reach(points)[np.arange(len(points)), labels]
        return np.where(self.centreless[labels], np.float32(1), reach.clip(0, 1))


@dataclass(frozen=True)
class Standing:
    """How one level's clusters stood on the sample."""

    score: float  # comparable between levels
    strengths: Floats
    sharpness: Floats  # multiplies the scores of each cluster's members, to set their confidence


@dataclass(frozen=True)
class NestedPartition:
    """Levels count from 0, the coarsest. `level` is the chosen one, and every method's default.

    Each level's clusters are numbered by falling size.
    """

    boundaries: Boundaries
    level: int = 0
    splits: tuple[Branching, ...] = ()
    centralities: tuple[Centrality, ...] = ()
    standings: tuple[Standing, ...] = ()  # none in format 1
    stray_below: float = STRAY_BELOW  # typicality
    indices: dict[str, float] = field(default_factory=dict)

    @property
    def k(self) -> int:
        return len(self.boundaries.offsets)

    @property
    def level_sizes(self) -> tuple[int, ...]:
        top = int(self.splits[0].parents.max()) + 1 if self.splits else self.k
        return (top, *(len(split.parents) for split in self.splits))

    def parents(self, level: int) -> Ints:
        """Each cluster's number in the next coarser level; -1 at the coarsest."""
        return self.splits[level - 1].parents if level else np.full(self.level_sizes[0], -1)

    def memberships(self, points: Floats, level: int | None = None) -> Floats:
        """(n, k), each row summing to 1."""
        return in_blocks(lambda rows: self._memberships(points[rows], level), len(points))

    def labels(self, points: Floats, level: int | None = None) -> Ints:
        """The argmax of the memberships, without holding them all."""
        return in_blocks(lambda rows: self._labels(points[rows], level), len(points))

    def typicality(self, points: Floats, level: int | None = None) -> Floats:
        """From 0 for a point that fits nowhere to 1 for the most central tenth of its cluster."""
        centrality = self.centralities[self.level if level is None else level]
        return in_blocks(
            lambda rows: centrality(points[rows], self._labels(points[rows], level)), len(points)
        )

    def fits_nowhere(self, points: Floats) -> Mask:
        return self.typicality(points) < self.stray_below

    def _labels(self, block: Floats, level: int | None) -> Ints:
        labels: Ints = self._memberships(block, level).argmax(axis=1)
        return labels

    def _memberships(self, block: Floats, level: int | None) -> Floats:
        scores = self.scores(block, level)
        if self.standings:
            sharpness = self.standings[self.level if level is None else level].sharpness
            scores *= sharpness[scores.argmax(axis=1), None]
        return softmax(scores)

    def scores(self, block: Floats, level: int | None = None) -> Floats:
        level = self.level if level is None else level
        if not 0 <= level <= len(self.splits):
            raise MediakinError(f"There is no level {level}; choose 0 to {len(self.splits)}.")
        scores = self.boundaries.scores(block)
        for split in reversed(self.splits[level : self.level]):
            scores = split.upward(scores)
        for split in self.splits[self.level : level]:
            scores = split.downward(scores, block)
        return scores
