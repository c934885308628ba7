"""How well a clustering matches known labels, or fits its own points."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix, pair_confusion_matrix
from sklearn.preprocessing import MultiLabelBinarizer

from mediakin.numeric.blocks import BLOCK_ROWS, TINY, Floats
from mediakin.numeric.matrices import Matrix


@dataclass(frozen=True)
class Scores:
    """The first three are 1 for a perfect match and near 0 for chance."""

    ari: float
    ami: float
    hubert_gamma: float
    hubert_gamma_raw: float
    purity: float


@dataclass(frozen=True)
class TopicScores:
    """Each cluster is taken as an attempt to retrieve its commonest label, its *topic*.

    An object is right if it has that label, unless it is alone. Precision is the right objects'
    share of the cluster, and recall their share of the topic. A macro average is the mean over
    the clusters; a micro average divides the summed counts.
    """

    macro_precision: float
    macro_recall: float
    macro_f: float
    micro_precision: float
    micro_recall: float
    micro_f: float


def topic_scores(labels: Sequence[Collection[str]], members: Matrix) -> TopicScores:
    """An object may have any number of labels, and be in several columns of `members`."""
    has = MultiLabelBinarizer(sparse_output=True).fit_transform(labels)
    belongs = csr_array(members != 0, dtype=np.int64)
    sizes, topic_sizes = belongs.sum(axis=0), csr_array(has).sum(axis=0)
    # Of labels that tie, the first wins. Make that the rarest, which the cluster retrieves best.
    order = np.argsort(topic_sizes, kind="stable")
    table = csr_array(belongs.T @ has[:, order])[sizes > 0].sorted_indices()
    sizes, wanted = sizes[sizes > 0], topic_sizes[order][table.argmax(axis=1)]
    right = table.max(axis=1).toarray().ravel() * (sizes > 1)
    return TopicScores(
        macro_precision=float(np.mean(right / sizes)),
        macro_recall=float(np.mean(right / wanted)),
        macro_f=float(np.mean(2 * right / (sizes + wanted))),
        micro_precision=float(right.sum() / sizes.sum()),
        micro_recall=float(right.sum() / wanted.sum()),
        micro_f=float(2 * right.sum() / (sizes.sum() + wanted.sum())),
    )


def crisp(labels: ArrayLike) -> Matrix:
    """Sparse members, with each object in the one column that its label names."""
    columns = np.asarray(labels)
    return csr_array((np.ones(len(columns)), (np.arange(len(columns)), columns)))


def score(labels: ArrayLike, clusters: ArrayLike) -> Scores:
    return Scores(
        ari=float(adjusted_rand_score(labels, clusters)),
        ami=float(adjusted_mutual_info_score(labels, clusters)),
        hubert_gamma=hubert_gamma(labels, clusters),
        hubert_gamma_raw=raw_hubert_gamma(labels, clusters),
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


def raw_hubert_gamma(labels: ArrayLike, clusters: ArrayLike) -> float:
    """The share of all pairs that have both label and cluster in common: about 1 / k at best."""
    pairs = pair_confusion_matrix(labels, clusters)
    return float(pairs[1, 1] / max(pairs.sum(), 1))


def purity(labels: ArrayLike, clusters: ArrayLike) -> float:
    """The share of objects that carry the commonest label of their cluster."""
    table = contingency_matrix(labels, clusters, sparse=True)
    return float(table.max(axis=0).sum() / table.sum())


def xie_beni(points: Floats, memberships: Matrix, centres: Floats | None = None) -> float | None:
    """Σ u² |x - v|² / (n * min |v_a - v_b|²). Lower is better. None without two distinct centres.

    Centres that are not given are the means of the points under u².
    """
    weights = (memberships * memberships).astype(np.float64)
    totals = weights.sum(axis=0)
    held = totals > 0
    totals, sums = totals[held], (weights.T @ points)[held]
    centres = sums / totals[:, None] if centres is None else centres[held]
    norms = np.einsum("ij,ij->i", centres, centres)
    squares = np.einsum("ij,ij->i", points, points, dtype=np.float64)
    scatter = weights.sum(axis=1) @ squares - 2 * np.vdot(sums, centres) + totals @ norms
    separation = np.inf
    for start in range(0, len(centres), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        gaps = norms[rows, None] + norms - 2 * centres[rows] @ centres.T
        np.fill_diagonal(gaps[:, rows], np.inf)
        separation = min(separation, gaps.min())
    if not TINY * norms.max() < separation < np.inf:
        return None
    return float(max(scatter, 0) / (len(points) * separation))
