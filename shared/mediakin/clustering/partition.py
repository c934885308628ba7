"""One fuzzy clustering of the points in the shared space."""

from dataclasses import dataclass

import numpy as np

from mediakin.clustering.blocks import (
    TINY,
    Floats,
    Ints,
    Mask,
    directions,
    in_blocks,
    serial_blas,
    unit,
)
from mediakin.clustering.boundaries import Boundaries, fit_boundaries
from mediakin.clustering.components import Linear
from mediakin.clustering.duplicates import originals
from mediakin.clustering.kmeans import cluster_sums, silhouette
from mediakin.clustering.sampling import distinct_rows
from mediakin.errors import MediakinError

# A cluster that holds 0.2% of a large collection still has some twenty objects in the sample.
SAMPLE_SIZE = 12_000
FULLY_TYPICAL_QUANTILE = 0.9
STRAY_BELOW = 0.25


@dataclass(frozen=True)
class Partition:
    """Clusters numbered by falling size. Both quality indices are 0 for no structure, at most 1."""

    boundaries: Boundaries
    centrality: Linear
    silhouette: float
    modularity: float

    @property
    def k(self) -> int:
        return len(self.boundaries.offsets)

    def memberships(self, points: Floats) -> Floats:
        """(n, k), each row summing to 1."""
        return in_blocks(lambda rows: self.boundaries.memberships(points[rows]), len(points))

    def labels(self, points: Floats) -> Ints:
        """The argmax of the memberships, without holding them all."""
        return in_blocks(
            lambda rows: self.boundaries.memberships(points[rows]).argmax(axis=1), len(points)
        )

    def typicality(self, points: Floats) -> Floats:
        """How far each point reaches towards its cluster's centre: 1 for its most central tenth."""

        def measure(rows: slice) -> Floats:
            block = points[rows]
            return self.centrality(block)[np.arange(len(block)), self.labels(block)].clip(0, 1)

        return in_blocks(measure, len(points))

    def fits_nowhere(self, points: Floats) -> Mask:
        return self.typicality(points) < STRAY_BELOW


def fit_partition(points: Floats, k: int | None, seed: int) -> Partition:
    """Cluster the points of a shared space into `k` clusters, or as many as they show."""
    # Only fitting needs SciPy, which takes a while to import.
    from mediakin.clustering.graph import modularity
    from mediakin.clustering.search import search

    rng = np.random.default_rng(seed)
    with serial_blas():
        sample = _sample(points, k or 1, rng)
        ways = directions(sample)
        first_labels, graph = search(ways, k, rng)
        boundaries = fit_boundaries(sample, first_labels, graph)
        unordered = in_blocks(
            lambda rows: boundaries.scores(points[rows]).argmax(axis=1), len(points)
        )
        boundaries = boundaries.select(np.argsort(-np.bincount(unordered), kind="stable"))
        labels = boundaries.scores(sample).argmax(axis=1)
        return Partition(
            boundaries,
            _centrality(sample, labels),
            silhouette(ways, labels),
            modularity(graph.flow(labels)),
        )


def _sample(points: Floats, fewest: int, rng: np.random.Generator) -> Floats:
    """Points in different directions, with near-copies counted once if enough are left."""
    order = rng.permutation(len(points))
    rows = distinct_rows([points], order, max(SAMPLE_SIZE, 4 * fewest))
    sample = np.asarray(points[rows], np.float32)
    sample = sample[distinct_rows([directions(sample)], np.arange(len(sample)), len(sample))]
    if not 1 <= fewest <= len(sample):
        raise MediakinError(
            f"k = {fewest} cannot be met: {len(sample)} of the {len(points)} objects can be told "
            f"apart. Choose a k from 1 to {len(sample)}, or leave it out."
        )
    kept = originals([sample], [False])
    return sample[kept] if kept.sum() >= fewest else sample


def _centrality(points: Floats, labels: Ints) -> Linear:
    centres = unit(cluster_sums(points, labels, int(labels.max()) + 1))
    reach = [
        np.quantile(points[labels == cluster] @ centre, FULLY_TYPICAL_QUANTILE)
        for cluster, centre in enumerate(centres)
    ]
    return Linear.of(centres / np.maximum(reach, TINY)[:, None])
