"""How central a point is in its cluster."""

from dataclasses import dataclass

import numpy as np

from mediakin.clustering.blocks import TINY, Floats, Ints, Mask, lengths_of, unit
from mediakin.clustering.components import Linear
from mediakin.clustering.kmeans import cluster_sums

FULLY_TYPICAL_QUANTILE = 0.9
SHORTEST_CENTRE = 0.1


@dataclass(frozen=True)
class Centrality:
    """How far a point reaches towards its cluster's centre; 1 is as far as the best tenth do."""

    reach: Linear
    # The space is centred, so a cluster that is all there is lies in no direction.
    centreless: Mask

    def __call__(self, points: Floats, labels: Ints) -> Floats:
        reach = self.reach(points)[np.arange(len(points)), labels]
        return np.where(self.centreless[labels], np.float32(1), reach.clip(0, 1))


def fit_centrality(points: Floats, labels: Ints, k: int) -> Centrality:
    # A column that only marks which media an object has says nothing about how well it fits.
    is_mark = ((points == 0) | (points == points.max(axis=0))).all(axis=0)
    means = cluster_sums(points, labels, k) * ~is_mark / np.bincount(labels)[:, None]
    centres = unit(means)
    reach = np.einsum("ij,ij->i", points, centres[labels])
    typical = [np.quantile(reach[labels == c], FULLY_TYPICAL_QUANTILE) for c in range(k)]
    scaled = centres / np.maximum(typical, TINY)[:, None]
    return Centrality(Linear.of(scaled), lengths_of(means) < SHORTEST_CENTRE)
