"""Estimating a medium that an object lacks from one that it has."""

from dataclasses import dataclass

import numpy as np

from mediakin.clustering.blocks import Floats, directions
from mediakin.clustering.components import Linear
from mediakin.clustering.neighbours import largest, rank_weights

MOST_DONORS = 2000
NEIGHBOURS = 10


@dataclass(frozen=True)
class Bridge:
    """From medium `source` to medium `target`, learnt on objects that have both.

    The estimate is half a regression, which is steady, and half the nearest such objects, which
    keep the detail.
    """

    source: int
    target: int
    keys: Floats
    values: Floats
    regression: Linear

    def __call__(self, points: Floats) -> Floats:
        donors = largest(directions(points) @ self.keys.T, NEIGHBOURS)
        estimate = self.regression(points)
        for column, weight in zip(donors.T, rank_weights(donors.shape[1]), strict=True):
            estimate += weight * self.values[column]
        return estimate / 2


def fit_bridge(source: int, target: int, ours: Floats, theirs: Floats) -> Bridge:
    # No component's variance exceeds 1, so this ridge halves the strongest; 2 undoes that.
    ridge = len(ours) * np.eye(ours.shape[1], dtype=np.float32)
    slopes = 2 * np.linalg.solve(ours.T @ ours + ridge, ours.T @ theirs)
    donors = np.linspace(0, len(ours) - 1, min(len(ours), MOST_DONORS)).astype(np.intp)
    return Bridge(source, target, directions(ours[donors]), theirs[donors], Linear.of(slopes.T))
