"""k-means on the unit sphere."""

import numpy as np

from mediakin.clustering.blocks import Floats, Ints, unit

MOST_STEPS = 30


def cluster_sums(points: Floats, labels: Ints, k: int) -> Floats:
    members = np.zeros((k, len(points)), np.float32)
    members[labels, np.arange(len(points))] = 1
    return members @ points


def spread_seeds(points: Floats, k: int, rng: np.random.Generator) -> Ints:
    """Greedy k-means++: `k` rows that lie far apart."""
    seeds = [int(rng.integers(len(points)))]
    gaps = np.maximum(1 - points @ points[seeds[0]], 0)
    for _ in range(1, k):
        odds = np.cumsum(gaps, dtype=np.float64)
        tried = np.searchsorted(odds, rng.random(2 + int(np.log(k))) * odds[-1])
        after = np.clip(1 - points[tried] @ points.T, 0, gaps)
        best = after.sum(axis=1).argmin()
        seeds.append(int(tried[best]))
        gaps = after[best]
    return np.array(seeds)


def settle(points: Floats, centres: Floats) -> tuple[Floats, Ints]:
    """Lloyd's steps from the given centres."""
    labels = (points @ centres.T).argmax(axis=1)
    for _ in range(MOST_STEPS):
        centres = unit(cluster_sums(points, labels, len(centres)) + 1e-6 * centres)
        labels, before = (points @ centres.T).argmax(axis=1), labels
        if np.array_equal(labels, before):
            break
    return centres, labels


def kmeans(
    points: Floats, k: int, rng: np.random.Generator, starts: int = 1
) -> tuple[Floats, Ints]:
    """Centres and labels of the tightest of several runs."""
    runs = (settle(points, points[spread_seeds(points, k, rng)]) for _ in range(starts))
    return max(runs, key=lambda run: float(np.vdot(points, run[0][run[1]])))
