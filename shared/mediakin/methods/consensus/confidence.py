"""How sure and how typical the members of each cluster are said to be."""

import numpy as np

from mediakin.methods.consensus.partition import STRAY_BELOW, Centrality
from mediakin.methods.consensus.sample import family_marks
from mediakin.numeric.blocks import TINY, Floats, Ints, lengths_of, normalise
from mediakin.numeric.components import Linear
from mediakin.numeric.kmeans import cluster_sums

# However far apart the clusters are, the median member is no surer than this. Otherwise only an
# object exactly half way between two of them would show it.
MOST_CONFIDENT = 0.95
FULLY_REAL = 0.7  # a strength at which clusters mostly match a true class
ABOVE_CHANCE = 0.15  # the least, so that a membership still shows which cluster is next
MEMBERS_MEASURED = 40  # per cluster: their median is then good to a few hundredths
BISECTIONS = 14  # between e**-6 and e**2, to a thousandth
FULLY_TYPICAL_QUANTILE = 0.9
SHORTEST_CENTRE = 0.1  # a mean of unit points that is shorter has no direction to speak of
# In loose clusters many ordinary members have a low typicality. At most this share is flagged.
MOST_STRAYS = 0.01


def fit_sharpness(scores: Floats, strengths: Floats) -> Floats:
    """Per cluster, the factor on the scores at which its median member is as sure as it is real."""
    k, labels = len(strengths), scores.argmax(axis=1)
    least = 1 / k + ABOVE_CHANCE * (1 - 1 / k)
    wanted = least + (MOST_CONFIDENT - least) * np.minimum(strengths / FULLY_REAL, 1)
    members = [np.flatnonzero(labels == cluster)[:MEMBERS_MEASURED] for cluster in range(k)]
    rows, sizes = np.concatenate(members), np.array([len(each) for each in members])
    labels, behind = labels[rows], scores[rows] - scores[rows].max(axis=1, keepdims=True)
    middles = np.cumsum(sizes) - (sizes + 1) // 2
    logs, step = np.full(k, -2, np.float32), np.float32(2)
    for _ in range(BISECTIONS):
        confidence = 1 / np.exp(behind * np.exp(logs)[labels, None]).sum(axis=1)
        medians = confidence[np.lexsort((confidence, labels))[middles]]
        logs, step = logs + np.where(medians < wanted, step, -step), step / 2
    return np.exp(logs)


def fit_centrality(points: Floats, labels: Ints) -> Centrality:
    k = int(labels.max()) + 1
    # A column that only marks which media an object has says nothing about how well it fits.
    means = cluster_sums(points, labels, k) * ~family_marks(points) / np.bincount(labels)[:, None]
    centres = normalise(means)
    reach = np.einsum("ij,ij->i", points, centres[labels])
    typical = [np.quantile(reach[labels == c], FULLY_TYPICAL_QUANTILE) for c in range(k)]
    scaled = centres / np.maximum(typical, TINY)[:, None]
    return Centrality(Linear.of(scaled), lengths_of(means) < SHORTEST_CENTRE)


def stray_threshold(typicality: Floats) -> float:
    return min(STRAY_BELOW, float(np.quantile(typicality, MOST_STRAYS)))
