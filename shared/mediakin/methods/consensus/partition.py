"""One fuzzy clustering of the points in the shared space, at levels from coarse to fine."""

from dataclasses import dataclass, replace

import numpy as np

from mediakin.errors import MediakinError
from mediakin.methods.consensus.boundaries import Boundaries, fit_boundaries
from mediakin.methods.consensus.hierarchy import (
    FINER_LEVELS,
    Branching,
    coarser_splits,
    finer_split,
)
from mediakin.numeric.blocks import (
    TINY,
    Floats,
    Ints,
    Mask,
    exact_directions,
    in_blocks,
    lengths_of,
    normalise,
    serial_blas,
    softmax,
)
from mediakin.numeric.components import Linear
from mediakin.numeric.duplicates import HANDFUL, thin_copies
from mediakin.numeric.kmeans import by_falling_size, cluster_sums, silhouette
from mediakin.numeric.sampling import distinct_rows

FULLY_TYPICAL_QUANTILE = 0.9
SHORTEST_CENTRE = 0.1
# A cluster that holds 0.2% of a large collection still has some twenty objects in the sample.
SAMPLE_SIZE = 12_000
STRAY_BELOW = 1 / 3


@dataclass(frozen=True)
class Centrality:
    """How far a point reaches towards its cluster's centre; 1 is as far as the best tenth do."""

    reach: Linear
    # The space is centred, so a cluster that is all there is lies in no direction.
    centreless: Mask

    def __call__(self, points: Floats, labels: Ints) -> Floats:
        reach = self.reach(points)[np.arange(len(points)), labels]
        return np.where(self.centreless[labels], np.float32(1), reach.clip(0, 1))


def fit_centrality(points: Floats, labels: Ints, k: int) -> Centrality:
    # A column that only marks which media an object has says nothing about how well it fits.
    is_mark = ((points == 0) | (points == points.max(axis=0))).all(axis=0)
    means = cluster_sums(points, labels, k) * ~is_mark / np.bincount(labels)[:, None]
    centres = normalise(means)
    reach = np.einsum("ij,ij->i", points, centres[labels])
    typical = [np.quantile(reach[labels == c], FULLY_TYPICAL_QUANTILE) for c in range(k)]
    scaled = centres / np.maximum(typical, TINY)[:, None]
    return Centrality(Linear.of(scaled), lengths_of(means) < SHORTEST_CENTRE)


@dataclass(frozen=True)
class NestedPartition:
    """Levels count from 0, the coarsest. `level` is the chosen one, and every method's default.

    Each level's clusters are numbered by falling size. The two quality indices describe the chosen
    level: they are 0 for no structure and at most 1.
    """

    boundaries: Boundaries
    level: int = 0
    splits: tuple[Branching, ...] = ()
    centralities: tuple[Centrality, ...] = ()
    silhouette: float = 0.0
    modularity: float = 0.0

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
        return in_blocks(lambda rows: softmax(self._scores(points[rows], level)), len(points))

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
        return self.typicality(points) < STRAY_BELOW

    def _labels(self, block: Floats, level: int | None) -> Ints:
        labels: Ints = softmax(self._scores(block, level)).argmax(axis=1)
        return labels

    def _scores(self, block: Floats, level: int | None) -> Floats:
        level = self.level if level is None else level
        if not 0 <= level <= len(self.splits):
            raise MediakinError(f"There is no level {level}; choose 0 to {len(self.splits)}.")
        scores = self.boundaries.scores(block)
        for split in reversed(self.splits[level : self.level]):
            scores = split.upward(scores)
        for split in self.splits[self.level : level]:
            scores = split.downward(scores, block)
        return scores


def fit_partition(points: Floats, k: int | None, seed: int, nested: bool = True) -> NestedPartition:
    """Cluster the points of a shared space into `k` clusters, or as many as they show.

    Without `nested`, the chosen level is the only one.
    """
    # Only fitting needs SciPy, which takes a while to import.
    from mediakin.methods.consensus.initial import initial_clustering
    from mediakin.numeric.graph import modularity

    rng = np.random.default_rng(seed)
    with serial_blas():
        sample = _sample(points, 1 if k is None else k, rng)
        directions = exact_directions(sample)
        initial = initial_clustering(directions, k, rng)
        boundaries = fit_boundaries(sample, initial)
        sizes = np.bincount(NestedPartition(boundaries).labels(points))
        partition = NestedPartition(boundaries.select(order := by_falling_size(sizes)))
        labels = partition.labels(sample)
        if nested:
            splits = coarser_splits(cluster_sums(directions, labels, partition.k), sizes[order])
            partition = replace(partition, level=len(splits), splits=tuple(splits))
            for _ in range(FINER_LEVELS):
                partition = _with_finer_level(partition, points, sample, rng)
        centralities = tuple(
            fit_centrality(sample, partition.labels(sample, level), count)
            for level, count in enumerate(partition.level_sizes)
        )
        return replace(
            partition,
            centralities=centralities,
            silhouette=silhouette(directions, labels),
            modularity=modularity(initial.graph.flow(labels)),
        )


def _sample(points: Floats, fewest: int, rng: np.random.Generator) -> Floats:
    """The points to fit on, with copies thinned out unless there are few points."""
    order = rng.permutation(len(points))
    rows = distinct_rows([points], order, max(SAMPLE_SIZE, 4 * fewest), exact_directions)
    if not 1 <= fewest <= len(rows):
        raise MediakinError(
            f"k = {fewest} cannot be met: {len(rows)} of the {len(points)} objects can be told "
            f"apart. Choose a k from 1 to {len(rows)}, or leave it out."
        )
    sample = np.asarray(points[rows] if len(points) > HANDFUL else points, np.float32)
    kept = thin_copies([sample], [False])
    return sample[kept] if kept.sum() >= fewest else sample


def _with_finer_level(
    partition: NestedPartition, points: Floats, sample: Floats, rng: np.random.Generator
) -> NestedPartition:
    finest = len(partition.splits)
    split = finer_split(sample, partition.labels(sample, finest), rng)
    if split is None:
        return partition

    def deepened(clusters: Ints) -> NestedPartition:
        return replace(partition, splits=(*partition.splits, split.select(clusters)))

    # Every cluster needs members in the sample, from which its centrality is learnt.
    inhabited = np.unique(deepened(np.arange(len(split.parents))).labels(sample, finest + 1))
    if len(inhabited) == partition.level_sizes[finest]:
        return partition
    sizes = np.bincount(deepened(inhabited).labels(points, finest + 1))
    return deepened(inhabited[by_falling_size(sizes)])
