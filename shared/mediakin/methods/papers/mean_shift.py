"""Mean shift with a flat kernel and a searched bandwidth.

All seeds climb in one matrix product. scikit-learn's climbs one at a time, which is too slow to
repeat for every bandwidth.
"""

import numpy as np

from mediakin.methods.geometry import sample_rows, squared_distances
from mediakin.numeric.blocks import TINY, Floats, Ints
from mediakin.numeric.neighbours import renumbered

SEARCH_SAMPLE = 1000
SEEDS = 250
MOST_STEPS = 30
# Tried bandwidths are these quantiles of the distances between points.
QUANTILES = np.geomspace(0.003, 0.3, 9)


def modes(points: Floats, seeds: Floats, bandwidth: float) -> tuple[Floats, Ints]:
    """The peaks that the seeds climb to, densest first, and how many points lie within each."""
    reach = bandwidth**2 + TINY
    for _ in range(MOST_STEPS):
        within = squared_distances(seeds, points) <= reach
        support = within.sum(axis=1)
        seeds, before = within @ points / np.maximum(support, 1)[:, None], seeds
        if np.square(seeds - before).sum(axis=1).max() <= 1e-6 * reach:
            break
    close = squared_distances(seeds, seeds) <= reach
    kept: list[int] = []
    for seed in np.argsort(-support, kind="stable").tolist():
        if not close[seed, kept].any():
            kept.append(seed)
    return seeds[kept], support[kept]


def mean_shift(points: Floats, rng: np.random.Generator) -> Ints:
    """Labels at the bandwidth that finds the most peaks of some substance.

    A narrower one leaves points alone, and a wider one merges peaks.
    """
    sample = points[sample_rows(len(points), SEARCH_SAMPLE, rng)].astype(np.float64)
    seeds = sample[sample_rows(len(sample), SEEDS, rng)]
    distances = np.sqrt(squared_distances(seeds, sample))
    substance = max(2, len(sample) ** 0.5 / 4)
    best: Floats = sample[:1]
    for bandwidth in np.quantile(distances, QUANTILES)[::-1]:
        peaks, support = modes(sample, seeds, bandwidth)
        best = max(best, peaks[support >= substance], key=len)
    return renumbered(squared_distances(points, best).argmin(axis=1))
