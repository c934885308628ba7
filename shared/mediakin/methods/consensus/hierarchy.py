"""Coarser and finer levels around the chosen clusters.

A cluster's score is that of its best child, so an object's clusters at all levels are nested.
"""

from dataclasses import dataclass

import numpy as np

from mediakin.numeric.blocks import TINY, Floats, Ints, exact_directions, lengths_of, normalise
from mediakin.numeric.components import Linear
from mediakin.numeric.kmeans import by_falling_size, cluster_sums, ranked_runs, ward_cuts

BRANCHING = 2.5
COARSER_LEVELS = 3
FINER_LEVELS = 2
MOST_FINE_CLUSTERS = 400
SMALLEST_MEAN_SIZE = 5
SHARPNESS = 16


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


def coarser_splits(sums: Floats, sizes: Ints) -> list[Branching]:
    """From the coarsest level down to the clusters with these sums of points and these sizes."""
    splits: list[Branching] = []
    levels, below = ward_cuts(sums), np.arange(len(sums))
    while len(splits) < COARSER_LEVELS and (k := round((below.max() + 1) / BRANCHING)) >= 2:
        above = np.argsort(by_falling_size(np.bincount(levels[k], sizes)))[levels[k]]
        splits.insert(0, Branching(above[np.unique(below, return_index=True)[1]]))
        below = above
    return splits


def finer_split(points: Floats, labels: Ints, rng: np.random.Generator) -> Branching | None:
    """Divide the looser clusters into more parts. None where that would be too fine."""
    k = int(labels.max()) + 1
    wanted = BRANCHING * k
    if wanted > min(MOST_FINE_CLUSTERS, len(points) / SMALLEST_MEAN_SIZE):
        return None
    points = exact_directions(points)
    sizes = np.bincount(labels)
    looseness = np.maximum(sizes - lengths_of(cluster_sums(points, labels, k)), TINY)
    shares = np.rint(wanted * looseness / looseness.sum())
    counts = np.maximum(np.minimum(shares, sizes // SMALLEST_MEAN_SIZE), 1).astype(np.intp)
    centres = []
    for cluster, count in enumerate(counts.tolist()):
        members = points[labels == cluster]
        centres.append(cluster_sums(members, ranked_runs(members, count, rng, 2)[0], count))
    return Branching(
        np.repeat(np.arange(k), counts), Linear.of(SHARPNESS * normalise(np.vstack(centres)))
    )
