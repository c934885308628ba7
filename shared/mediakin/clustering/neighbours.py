"""Nearest neighbours by cosine, and the groups that links between objects form."""

import numpy as np

from mediakin.clustering.blocks import Floats, Ints

WIDEST_UNCOMPILED = 4096


def largest(values: Floats, count: int) -> Ints:
    """The columns of each row's `count` largest values, largest first."""
    count = min(count, values.shape[1])
    if values.shape[1] > WIDEST_UNCOMPILED:
        from mediakin.clustering.kernels import largest_per_row

        found = np.empty((len(values), count), np.intp)
        largest_per_row(values, found, np.full(found.shape, -np.inf, np.float32))
        return found
    found = np.argpartition(values, -count, axis=1)[:, -count:]
    order = np.argsort(-np.take_along_axis(values, found, axis=1), axis=1, kind="stable")
    return np.take_along_axis(found, order, axis=1)


def rank_weights(count: int, falloff: float = 1) -> Floats:
    """The nearest neighbour counts most, so the exact number of neighbours matters little."""
    weights = np.arange(1, count + 1, dtype=np.float32) ** -falloff
    shares: Floats = weights / weights.sum()
    return shares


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
