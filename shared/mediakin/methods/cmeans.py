"""Fuzzy c-means, with a fuzzifier at which it does not collapse."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import silhouette_score

from mediakin.methods.geometry import (
    count_distinct,
    kmeans,
    require_distinct,
    sample_rows,
    squared_distances,
)
from mediakin.numeric.blocks import TINY, Floats, in_blocks, serial_blas, softmax

# The textbook's 2 first. In many dimensions, all centres meet at the mean unless it is near 1.
FUZZIFIERS = tuple(1 + 2 ** (-step / 2) for step in range(15))
LEAST_CONFIDENCE = 0.75
# Two centres have collapsed when less than this share of their first distance is left.
COLLAPSED_BELOW = 0.5
MOST_STEPS = 100
TOLERANCE = 1e-3
STARTS = 5
SEEDING_SAMPLE = 4000
SEARCH_SAMPLE = 1000
CACHED_ROWS = 1024  # both products of a step read them, the second time from the cache
THREAD_ROWS = 16384


@dataclass(frozen=True)
class CMeans:
    centres: Floats
    fuzzifier: float
    spread: float  # the mean squared distance of a point from its nearest centre
    steps: int
    collapsed: bool

    def memberships(self, points: Floats) -> Floats:
        return memberships(squared_distances(points, self.centres), self.fuzzifier)

    def closeness(self, points: Floats) -> Floats:
        return 1 / (squared_distances(points, self.centres) + self.spread + TINY)


def memberships(squares: Floats, fuzzifier: float) -> Floats:
    """u[i, j] = 1 / Σ_h (d[i, j] / d[i, h]) ** (2 / (m - 1)), from the squared distances."""
    return softmax(np.log(squares + 1e-300) / (1 - fuzzifier))


def step(points: Floats, norms: Floats, centres: Floats, fuzzifier: float) -> Floats:
    """The next centres. `points` are centred float32, and `norms` their squared lengths."""
    doubled, offsets = -2 * centres, np.einsum("ij,ij->i", centres, centres)[:, None]
    floor = np.float32(1e-7 * norms.mean() + 1e-30)

    def weighted_sums(share: slice) -> Floats:
        sums, totals = np.zeros(centres.shape), np.zeros(len(centres))
        first = share.start * THREAD_ROWS
        for start in range(first, min(first + THREAD_ROWS, len(points)), CACHED_ROWS):
            rows = slice(start, start + CACHED_ROWS)
            # A row per centre, so that minima and sums run along whole rows.
            squares = doubled @ points[rows].T
            squares += offsets
            squares += norms[rows]
            weights = _powered_memberships(np.maximum(squares, floor, out=squares), fuzzifier)
            sums += weights @ points[rows]
            totals += weights.sum(axis=1)
        return np.column_stack([sums, totals])[None]

    total = in_blocks(weighted_sums, -(-len(points) // THREAD_ROWS), size=1).sum(axis=0)
    return np.asarray(total[:, :-1] / total[:, -1:], np.float32)


def _powered_memberships(squares: Floats, fuzzifier: float) -> Floats:
    """u ** m, as (centres, points), for one logarithm and one exponential each."""
    ratios = np.divide(squares.min(axis=0), squares, out=squares)
    odds = np.log(ratios)
    odds *= 1 / (fuzzifier - 1)
    # The bound keeps out subnormal numbers, which are many times slower.
    np.exp(np.maximum(odds, -40, out=odds), out=odds)
    ratios *= odds
    ratios *= odds.sum(axis=0) ** -fuzzifier
    return np.asarray(ratios)


def fit_cmeans(points: Floats, k: int | None, seed: int, fuzzifier: float | None = None) -> CMeans:
    """Start from k-means. Without a fuzzifier, take the largest that keeps the clusters apart."""
    rng = np.random.default_rng(seed)
    mean = points.mean(axis=0, dtype=np.float64)
    centred = np.subtract(points, mean, out=np.empty(points.shape, np.float32))
    sample = centred[sample_rows(len(points), max(SEEDING_SAMPLE, 4 * (k or 0)), rng)]
    with serial_blas():
        if k and count_distinct(sample) < k:
            sample = centred
            require_distinct(k, count_distinct(sample))
        seeds, _ = kmeans(sample, k or choose_k(sample, rng), rng, STARTS)
        squares = squared_distances(sample, seeds)
        for tried in [float(fuzzifier)] if fuzzifier else _decisive_fuzzifiers(squares):
            centres, steps = _converge(centred, seeds, tried)
            if not (collapsed := _has_collapsed(seeds, centres)):
                break
        spread = float(squared_distances(sample, centres).min(axis=1).mean())
    return CMeans(centres + mean, tried, spread, steps, collapsed)


def choose_k(points: Floats, rng: np.random.Generator) -> int:
    """The number of k-means clusters, up to √n, with the best silhouette."""
    sample = points[sample_rows(len(points), SEARCH_SAMPLE, rng)]
    most = min(count_distinct(sample), len(sample) - 1, round(len(sample) ** 0.5))
    if most < 2:
        return 1
    distances = np.sqrt(squared_distances(sample, sample))
    np.fill_diagonal(distances, 0)

    def silhouette(k: int) -> float:
        _, labels = kmeans(sample, k, rng, starts=2)
        return float(silhouette_score(distances, labels, metric="precomputed"))

    return max(sorted({round(float(k)) for k in np.geomspace(2, most, 20)}), key=silhouette)


def _decisive_fuzzifiers(squares: Floats) -> list[float]:
    decisive = [m for m in FUZZIFIERS if memberships(squares, m).max(1).mean() >= LEAST_CONFIDENCE]
    return decisive or [FUZZIFIERS[-1]]


def _converge(points: Floats, centres: Floats, fuzzifier: float) -> tuple[Floats, int]:
    norms = np.einsum("ij,ij->i", points, points)
    for steps in range(1, MOST_STEPS + 1):
        centres, before = step(points, norms, centres, fuzzifier), centres
        if np.square(centres - before).sum(axis=1).max() <= TOLERANCE**2 * norms.mean():
            return centres, steps
    return centres, MOST_STEPS


def _has_collapsed(seeds: Floats, centres: Floats) -> bool:
    pairs = np.triu_indices(len(seeds), 1)
    before, after = (squared_distances(rows, rows)[pairs] for rows in (seeds, centres))
    return bool(np.any(after < COLLAPSED_BELOW**2 * before))
