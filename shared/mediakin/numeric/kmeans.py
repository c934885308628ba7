"""k-means on the unit sphere. A row's length is its weight, so a row can stand for many objects."""

from itertools import pairwise

import numpy as np

from mediakin.numeric.blocks import TINY, Floats, Ints, lengths_of, normalise, one_hot

MOST_STEPS = 30  # later ones move a few points back and forth
MOST_DENSE = 200_000  # entries of the indicator matrix, beyond which sorting is quicker


def cluster_sums(points: Floats, labels: Ints, k: int) -> Floats:
    """(k, width). A matrix product is quickest until the clusters are many."""
    if k * len(points) <= MOST_DENSE:
        return one_hot(labels, k).T @ points
    order = np.argsort(labels)
    edges = np.searchsorted(labels[order], np.arange(k + 1))
    return np.stack([points[order[a:b]].sum(axis=0) for a, b in pairwise(edges.tolist())])


def draw(odds: Floats, count: int, rng: np.random.Generator) -> Ints:
    """`count` rows, with replacement, in proportion to `odds`."""
    totals = np.cumsum(odds + TINY, dtype=np.float64)
    rows: Ints = np.searchsorted(totals, rng.random(count) * totals[-1])
    return rows


def kmeans_plus_plus(points: Floats, k: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++: `k` centres that lie far apart. Any first few of them do too."""
    weights, directions = lengths_of(points), normalise(points)
    seeds, gaps = [], 2 * weights
    for _ in range(k):
        tried = draw(gaps, 2 + int(np.log(k)), rng)
        after = np.minimum(np.maximum(weights - directions[tried] @ points.T, 0), gaps)
        best = after.sum(axis=1).argmin()
        seeds.append(tried[best])
        gaps = after[best]
    return directions[seeds]


def lloyd(points: Floats, centres: Floats) -> Ints:
    """Lloyd's steps from the given centres, of which there are no more than points."""
    labels = _assign(points, centres)
    for _ in range(MOST_STEPS):
        centres = normalise(cluster_sums(points, labels, len(centres)))
        labels, before = _assign(points, centres), labels
        if np.array_equal(labels, before):
            break
    return labels


def _assign(points: Floats, centres: Floats) -> Ints:
    """The nearest centres, except that an empty cluster takes the worst-fitting spare point."""
    similarity = points @ centres.T
    labels: Ints = similarity.argmax(axis=1)
    while not (sizes := np.bincount(labels, minlength=len(centres))).all():
        misfit = lengths_of(points) - similarity.max(axis=1)
        labels[np.where(sizes[labels] > 1, misfit, -np.inf).argmax()] = sizes.argmin()
    return labels


def tightness(points: Floats, labels: Ints) -> float:
    """The objective: the summed cosine of the points with their centres."""
    return float(lengths_of(cluster_sums(points, labels, int(labels.max()) + 1)).sum())


def kmeans(
    points: Floats, k: int, rng: np.random.Generator, starts: int, guess: Ints | None = None
) -> Ints:
    """The labels of the tightest run, from `starts` random starts and from the `guess`."""
    centres = [] if guess is None else [normalise(cluster_sums(points, guess, k))]
    centres += [kmeans_plus_plus(points, k, rng) for _ in range(starts)]
    runs = (lloyd(points, each) for each in centres)
    return max(runs, key=lambda labels: tightness(points, labels))


def silhouette(points: Floats, labels: Ints) -> float:
    """The mean of 1 - a / b, for the cosine distances to the nearest and the next centre."""
    if not labels.any():
        return 0.0
    centres = normalise(cluster_sums(points, labels, int(labels.max()) + 1))
    distances = np.partition(np.maximum(1 - points @ centres.T, 1e-6), 1, axis=1)
    return float(np.mean(1 - distances[:, 0] / distances[:, 1]))


def by_falling_size(sizes: Ints | Floats) -> Ints:
    """The clusters that are not empty, largest first."""
    return np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
