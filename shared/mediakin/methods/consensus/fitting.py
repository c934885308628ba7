"""The steps from the points of a shared space to their partition."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mediakin.errors import MediakinError
from mediakin.methods.consensus.boundaries import around_members, fit_boundaries
from mediakin.methods.consensus.confidence import fit_centrality, fit_sharpness, stray_threshold
from mediakin.methods.consensus.levels import other_levels
from mediakin.methods.consensus.partition import Branching, NestedPartition, Standing
from mediakin.methods.consensus.sample import PointSample, emphasised
from mediakin.methods.consensus.scales import cluster_into, find_clusters, score
from mediakin.methods.consensus.self_training import self_train
from mediakin.methods.consensus.small_groups import missed_by_sample, set_apart
from mediakin.methods.consensus.strength import strengths
from mediakin.numeric.blocks import (
    Floats,
    Ints,
    exact_directions,
    in_blocks,
    normalise,
    serial_blas,
)
from mediakin.numeric.components import Linear
from mediakin.numeric.duplicates import HANDFUL, thin_copies
from mediakin.numeric.kmeans import by_falling_size, cluster_sums, silhouette
from mediakin.numeric.sampling import distinct_rows, shuffled_rows

# A cluster that holds 0.2% of a large collection still has some twenty objects in the sample.
SAMPLE_SIZE = 12_000
# So many of the objects farthest from the centre are searched for groups that the sample missed.
REMOTE_SHARE, MOST_REMOTE = 0.05, 4000
# Of a handful of copies, each of so few different points gets five, which make a cluster.
FEW_KINDS = HANDFUL // 5
FINER_SHARPNESS = 16  # per unit of cosine, near that of the chosen level's boundaries


def fit_partition(
    points: Floats, k: int | None, seed: int, remoteness: Floats | None = None, nested: bool = True
) -> NestedPartition:
    """Cluster the points of a shared space into `k` clusters, or as many as they show.

    `remoteness` is each object's distance from the centre of the features. Without `nested`, the
    chosen level is the only one.
    """
    rng = np.random.default_rng(seed)
    remoteness = np.ones(len(points), np.float32) if remoteness is None else remoteness
    with serial_blas():
        rows = rows_to_fit(points, remoteness, 1 if k is None else k, rng)
        fitted = np.asarray(points[rows], np.float32)
        sample = PointSample(*emphasised(fitted), rng, k or 1)
        labels = cluster_sample(sample, fitted, k, remoteness[rows])

        boundaries = fit_boundaries(fitted, labels)
        held = np.unique(boundaries.scores(fitted).argmax(axis=1))
        boundaries = (
            boundaries.select(held) if len(held) >= (k or 1) else around_members(fitted, labels)
        )
        sizes = _sizes(boundaries.scores, points)
        partition = NestedPartition(boundaries.select(order := by_falling_size(sizes)))
        if not nested:
            return _calibrated(partition, sample, fitted, np.zeros(1))
        return with_levels(partition, sample, points, fitted, sizes[order])


def cluster_sample(sample: PointSample, fitted: Floats, k: int | None, remoteness: Floats) -> Ints:
    labels = find_clusters(sample) if k is None else cluster_into(sample, k)
    labels = self_train(sample, fitted, labels)
    return set_apart(sample, labels, remoteness, keep_count=k is not None)


def with_levels(
    partition: NestedPartition, sample: PointSample, points: Floats, fitted: Floats, sizes: Ints
) -> NestedPartition:
    """Nest other levels around the only one, whose clusters have these `sizes`, and calibrate."""
    levels = other_levels(sample, labels := partition.labels(fitted))
    partition = _with_coarser(partition, labels, levels.coarser, sizes)
    for parts in levels.finer:
        partition = _with_finer(partition, points, fitted, parts)
    return _calibrated(partition, sample, fitted, levels.elbows)


def rows_to_fit(points: Floats, remoteness: Floats, fewest: int, rng: np.random.Generator) -> Ints:
    """The points to fit on, with copies thinned out unless there are few points."""
    order = shuffled_rows([points], rng)
    rows = distinct_rows([points], order, limit := max(SAMPLE_SIZE, 4 * fewest), exact_directions)
    if not 1 <= fewest <= len(rows):
        raise MediakinError(
            f"k = {fewest} cannot be met: {len(rows)} of the {len(points)} objects can be told "
            f"apart. Choose a k from 1 to {len(rows)}, or leave it out."
        )
    if len(points) <= HANDFUL:
        return order
    if len(rows) <= FEW_KINDS:
        return rows.repeat(np.minimum(_copies_of(rows, points), HANDFUL // len(rows)))
    if len(rows) == limit < len(points):
        count = min(MOST_REMOTE, round(REMOTE_SHARE * len(points)))
        remote = distinct_rows(
            [points], order[np.argsort(-remoteness[order], kind="stable")], count
        )
        both = distinct_rows([points], np.append(rows, remote), limit + count, exact_directions)
        directions = emphasised(points[both])[0]
        rows = np.append(
            rows, both[limit:][missed_by_sample(directions[:limit], directions[limit:])]
        )
    kept = thin_copies([np.asarray(points[rows], np.float32)], [False])
    return rows[kept] if kept.sum() >= fewest else rows


def _copies_of(rows: Ints, points: Floats) -> Ints:
    """How many of the points have the direction of each of these."""
    members = around_members(np.asarray(points[rows], np.float32), np.arange(len(rows)))
    return _sizes(members.scores, points)


def _sizes(scores: Callable[[Floats], Floats], points: Floats) -> Ints:
    return np.bincount(in_blocks(lambda rows: scores(points[rows]).argmax(axis=1), len(points)))


def _with_coarser(
    partition: NestedPartition, labels: Ints, levels: list[Ints], sizes: Ints
) -> NestedPartition:
    splits: list[Branching] = []
    for above in levels:
        parents = above[np.unique(labels, return_index=True)[1]]
        sizes = np.bincount(parents, sizes).astype(np.intp)
        numbers = np.argsort(by_falling_size(sizes))
        splits.insert(0, Branching(numbers[parents]))
        labels, sizes = numbers[above], np.sort(sizes)[::-1]
    return replace(partition, level=len(splits), splits=tuple(splits))


def _with_finer(
    partition: NestedPartition, points: Floats, fitted: Floats, parts: Ints
) -> NestedPartition:
    finest = len(partition.splits)
    # Where the level above has put a part's points in several clusters, the most take it along.
    labels, k = partition.labels(fitted, finest), partition.level_sizes[finest]
    table = np.bincount(parts * k + labels, minlength=(parts.max() + 1) * k).reshape(-1, k)
    parents = table.argmax(axis=1)
    childless = np.setdiff1d(np.arange(k), parents)
    directions = exact_directions(fitted)
    sums = [
        cluster_sums(directions, parts, len(table)),
        cluster_sums(directions, labels, k)[childless],
    ]
    split = Branching(
        np.append(parents, childless), Linear.of(FINER_SHARPNESS * normalise(np.vstack(sums)))
    )

    def deepened(clusters: Ints) -> NestedPartition:
        return replace(partition, splits=(*partition.splits, split.select(clusters)))

    # Every cluster needs members in the sample, from which its centrality is learnt.
    inhabited = np.unique(deepened(np.arange(len(split.parents))).labels(fitted, finest + 1))
    if len(inhabited) == k:
        return partition
    sizes = _sizes(lambda block: deepened(inhabited).scores(block, finest + 1), points)
    return deepened(inhabited[by_falling_size(sizes)])


def _calibrated(
    partition: NestedPartition, sample: PointSample, fitted: Floats, elbows: Floats
) -> NestedPartition:
    levels = [partition.labels(fitted, level) for level in range(len(partition.level_sizes))]
    bends = elbows.take(np.subtract(partition.level_sizes, 1), mode="clip")
    standings = tuple(
        Standing(
            score(sample, labels, bends[level]),
            own,
            fit_sharpness(partition.scores(fitted, level), own),
        )
        for level, (labels, own) in enumerate(zip(levels, strengths(sample, levels), strict=True))
    )
    centralities = tuple(fit_centrality(fitted, labels) for labels in levels)
    labels = levels[partition.level]
    return replace(
        partition,
        centralities=centralities,
        standings=standings,
        stray_below=stray_threshold(centralities[partition.level](fitted, labels)),
        indices={
            "silhouette": silhouette(exact_directions(fitted), labels),
            "strength": float(standings[partition.level].strengths[labels].mean()),
        },
    )
