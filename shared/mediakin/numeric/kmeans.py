"""k-means on the unit sphere. A row's length is its weight, so a row can stand for many objects."""

from itertools import pairwise

import numpy as np

from mediakin.numeric.blocks import TINY, Floats, Ints, lengths_of, normalise, one_hot

MOST_STEPS = 30
MOST_DENSE = 200_000


def cluster_sums(points: Floats, labels: Ints, k: int) -> Floats:
    """(k, width). A matrix product is quickest until the clusters are many."""
    if k * len(points) <= MOST_DENSE:
        return one_hot(labels, k).T @ points
    order = np.argsort(labels)
    edges = np.searchsorted(labels[order], np.arange(k + 1))
    return np.stack([points[order[a:b]].sum(axis=0) for a, b in pairwise(edges)])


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
        labels, before = (
            _assign(points, normalise(cluster_sums(points, labels, len(centres)))),
            labels,
        )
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


def ranked_runs(points: Floats, k: int, rng: np.random.Generator, starts: int) -> list[Ints]:
    """The labels of several runs, tightest first."""
    runs = [lloyd(points, kmeans_plus_plus(points, k, rng)) for _ in range(starts)]
    return sorted(runs, key=lambda labels: -tightness(points, labels))


def ward_linkage(sums: Floats) -> list[tuple[int, int]]:
    """Ward's method: pairs (kept, absorbed), each the merge that loses the least tightness."""
    sums = sums.astype(np.float64)
    lengths = lengths_of(sums)
    absorbed = np.zeros(len(sums))

    def losses(rows: slice) -> Floats:
        own = lengths[rows, None]
        merged = np.sqrt(np.maximum(own**2 + lengths**2 + 2 * sums[rows] @ sums.T, 0))
        lost: Floats = own + lengths - merged + absorbed
        return lost

    table = losses(slice(None)).astype(np.float32)
    np.fill_diagonal(table, np.inf)
    pairs = []
    for _ in range(len(sums) - 1):
        kept, gone = sorted(divmod(int(table.argmin()), len(sums)))
        pairs.append((kept, gone))
        sums[kept] += sums[gone]
        lengths[kept] = np.linalg.norm(sums[kept])
        table[kept] = table[:, kept] = losses(slice(kept, kept + 1))[0]
        table[gone] = table[:, gone] = table[kept, kept] = absorbed[gone] = np.inf
    return pairs


def ward_cuts(sums: Floats) -> dict[int, Ints]:
    """The rows' labels at every number of clusters that Ward's method passes through."""
    labels = np.arange(len(sums))
    levels: dict[int, Ints] = {len(sums): labels}
    numbers = labels.copy()
    for kept, gone in ward_linkage(sums):
        labels = np.where(labels == numbers[gone], numbers[kept], labels)
        labels -= labels > numbers[gone]
        numbers[gone + 1 :] -= 1
        levels[len(sums) - len(levels)] = labels
    return levels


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
