"""Clusters with empty space all round them, however unequal their sizes.

Modularity and k-means both weigh a cluster by its size, so neither finds one that is far smaller
than the rest. This search asks only whether there is a gap.
"""

import numpy as np

from mediakin.numeric.blocks import TINY, Floats, Ints, in_blocks, normalise
from mediakin.numeric.kmeans import cluster_sums, draw
from mediakin.numeric.neighbours import renumbered

# In standard deviations along the line between two centres. The halves of one Gaussian reach 2.7.
GAP = 3.9
SMALLEST = 6
MOST_ROUNDS = 8


def find_separated(points: Floats, labels: Ints, rng: np.random.Generator) -> Ints:
    """Try new centres where points fit worst, keep those that stand apart, and repeat."""
    fruitless = 0
    for turn in range(MOST_ROUNDS):
        centres = normalise(cluster_sums(points, labels, int(labels.max()) + 1))
        misfit = np.maximum(1 - np.einsum("ij,ij->i", points, centres[labels]), 0)
        odds = (misfit / (misfit.max() + TINY)) ** 6
        if turn % 2:
            # Two close groups in one cluster fit it well, so every cluster gets its turn.
            odds /= np.bincount(labels, odds)[labels] + TINY
        seeds = np.unique(draw(odds, len(centres) + 8, rng))
        labels = _nearest(points, np.vstack([centres, points[seeds]]))
        for _ in range(2):
            labels = _nearest(
                points, normalise(cluster_sums(points, labels, int(labels.max()) + 1))
            )
        labels = _without_crowded(points, labels)
        fruitless += int(labels.max()) + 1 <= len(centres)
        if fruitless == 2:
            break
    return labels


def _nearest(points: Floats, centres: Floats) -> Ints:
    return renumbered(in_blocks(lambda rows: (points[rows] @ centres.T).argmax(1), len(points)))


def _without_crowded(points: Floats, labels: Ints) -> Ints:
    """Dissolve the clusters that are tiny or too close to a larger one, until none is."""
    while True:
        sizes = np.bincount(labels)
        sums = cluster_sums(points, labels, len(sizes))
        rank = np.argsort(np.argsort(sizes, kind="stable"))
        crowded = (_gaps(points, labels, sums) < GAP) & (rank[:, None] < rank)
        stays = (~crowded.any(axis=1) & (sizes >= SMALLEST)) | (rank == rank.max())
        if stays.all():
            return labels
        labels = _nearest(points, normalise(sums[stays]))


def _gaps(points: Floats, labels: Ints, sums: Floats) -> Floats:
    """(k, k): the distance between two clusters over their spread along the line between them."""
    leads = -points @ normalise(sums).T
    # A point's own pull on its centre would make any small group look distinct.
    leads += np.einsum("ij,ij->i", points, normalise(sums[labels] - points))[:, None]
    sizes = np.bincount(labels)[:, None]
    means = cluster_sums(leads, labels, len(sums)) / sizes
    variances = cluster_sums(np.square(leads), labels, len(sums)) / sizes - np.square(means)
    spreads = np.sqrt(np.maximum(variances, TINY))
    gaps: Floats = 2 * (means + means.T) / (spreads + spreads.T)
    return gaps
