"""Nearest neighbours by cosine, and averages over them."""

import numpy as np

from mediakin.clustering.blocks import Floats, Ints


def nearest(queries: Floats, anchors: Floats, count: int) -> tuple[Ints, Floats]:
    """Each query's `count` most similar anchors and their similarities, nearest first."""
    similarity = queries @ anchors.T
    count = min(count, len(anchors))
    found = np.argpartition(similarity, -count, axis=1)[:, -count:]
    values = np.take_along_axis(similarity, found, axis=1)
    order = np.argsort(-values, axis=1, kind="stable")
    return np.take_along_axis(found, order, axis=1), np.take_along_axis(values, order, axis=1)


def rank_weights(count: int) -> Floats:
    weights = 1 / np.sqrt(np.arange(1, count + 1, dtype=np.float32))
    shares: Floats = weights / weights.sum()
    return shares


def average(values: Floats, neighbours: Ints) -> Floats:
    """The mean of `values` over each row of neighbours, the nearer counting for more."""
    total = np.zeros((len(neighbours), values.shape[1]), np.float32)
    for column, weight in zip(neighbours.T, rank_weights(neighbours.shape[1]), strict=True):
        total += weight * values[column]
    return total
