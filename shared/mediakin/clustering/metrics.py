"""How well a clustering matches known labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix, pair_confusion_matrix


@dataclass(frozen=True)
class Scores:
    """Each is 1 for a perfect match. All but purity are near 0 for chance."""

    ari: float
    ami: float
    hubert_gamma: float
    purity: float


def score(labels: ArrayLike, clusters: ArrayLike) -> Scores:
    return Scores(
        ari=float(adjusted_rand_score(labels, clusters)),
        ami=float(adjusted_mutual_info_score(labels, clusters)),
        hubert_gamma=hubert_gamma(labels, clusters),
        purity=purity(labels, clusters),
    )


def hubert_gamma(labels: ArrayLike, clusters: ArrayLike) -> float:
    """The correlation, over all pairs, of sharing a label with sharing a cluster."""
    pairs = pair_confusion_matrix(labels, clusters).astype(np.float64)
    (neither, cluster_only), (label_only, both) = pairs
    if cluster_only == label_only == 0:
        return 1.0
    spread = np.sqrt(pairs.sum(axis=0).prod() * pairs.sum(axis=1).prod())
    return float((both * neither - cluster_only * label_only) / spread) if spread else 0.0


def purity(labels: ArrayLike, clusters: ArrayLike) -> float:
    """The share of objects that carry the commonest label of their cluster."""
    table = contingency_matrix(labels, clusters, sparse=True)
    return float(table.max(axis=0).sum() / table.sum())
