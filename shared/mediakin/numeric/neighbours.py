"""Nearest neighbours by cosine, and the groups that links between objects form."""

from collections.abc import Callable

import numpy as np

from mediakin.numeric.blocks import Floats, Ints, in_blocks, normalise

CACHED_ROWS = 128  # whose neighbours' rows then fit in the processor's cache
GROUP = 8
WIDEST_UNGROUPED = 4096


def largest(values: Floats, count: int) -> Ints:
    """The columns of each row's `count` largest values, largest first."""
    count = min(count, values.shape[1])
    if values.shape[1] > max(WIDEST_UNGROUPED, 4 * GROUP * count):
        columns = _contenders(values, count)
        best = largest(np.take_along_axis(values, columns, axis=1), count)
        return np.take_along_axis(columns, best, axis=1)
    found = np.argpartition(values, -count, axis=1)[:, -count:]
    order = np.argsort(-np.take_along_axis(values, found, axis=1), axis=1, kind="stable")
    return np.take_along_axis(found, order, axis=1)


def _contenders(values: Floats, count: int) -> Ints:
    """The largest values lie in the groups of columns with the largest peaks, or in the remainder.

    This is about as fast as a numba kernel, whose compiler alone takes 100 MB and half a second.
    """
    rows, width = values.shape
    groups = width // GROUP
    peaks = values[:, : groups * GROUP].reshape(rows, GROUP, groups).max(axis=1)
    highest = np.argpartition(peaks, -count, axis=1)[:, -count:]
    members = (highest[:, None, :] + groups * np.arange(GROUP)[:, None]).reshape(
        rows, GROUP * count
    )
    return np.hstack([members, np.tile(np.arange(groups * GROUP, width), (rows, 1))])


def rank_weights(count: int, falloff: float = 1) -> Floats:
    """The nearest neighbour counts most, so the exact number of neighbours matters little."""
    weights = np.arange(1, count + 1, dtype=np.float32) ** -falloff
    shares: Floats = weights / weights.sum()
    return shares


def neighbour_mean(values: Floats, neighbours: Ints, falloff: float = 1) -> Floats:
    """For each row of `neighbours`, nearest first, the rank-weighted mean of their `values`."""
    weights = rank_weights(neighbours.shape[1], falloff)
    return in_blocks(lambda rows: weights @ values[neighbours[rows]], len(neighbours), CACHED_ROWS)


def smooth(points: Floats, average: Callable[[Floats], Floats], steps: int) -> Floats:
    """Move unit points to their neighbours' `average`, which draws dense groups together."""
    for _ in range(steps):
        points = normalise(average(points))
    return points


def connected(count: int, left: Ints, right: Ints) -> Ints:
    """For each of `count` nodes, the lowest node that the links `left`-`right` join it to."""
    roots = np.arange(count)
    while (apart := roots[left] != roots[right]).any():
        left, right = left[apart], right[apart]
        ends = roots[left], roots[right]
        np.minimum.at(roots, np.maximum(*ends), np.minimum(*ends))
        while not np.array_equal(roots, above := roots[roots]):
            roots = above
    return roots


def renumbered(labels: Ints) -> Ints:
    """The same groups, numbered from 0 with no gaps."""
    return np.unique(labels, return_inverse=True)[1]
