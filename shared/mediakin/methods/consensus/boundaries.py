"""From a hard clustering of the sample to the one function that gives any point its memberships."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mediakin.numeric.blocks import (
    Floats,
    Ints,
    exact_directions,
    lengths_of,
    normalise,
    one_hot,
    softmax,
)
from mediakin.numeric.components import Linear, principal_axes
from mediakin.numeric.sampling import distinct_rows

if TYPE_CHECKING:
    from mediakin.methods.consensus.initial import InitialClustering
    from mediakin.numeric.graph import NeighbourGraph

ROUNDS = 8
FEWEST_MOVABLE = 5
SHRINKAGE = 0.1
TEMPERATURE = 0.3
# Above 1, to undo the leaning of k-means towards clusters of equal size.
PRIOR_STRENGTH = 1.5
# However far apart the clusters are, the median object is no surer than this. Otherwise only an
# object exactly half way between two of them would show it.
MOST_CONFIDENT = 0.95
SEPARATED_SHARPNESS = 50
CALIBRATION_ROWS = 1000
SMALLEST = 1e-6


@dataclass(frozen=True)
class Boundaries:
    """Flat boundaries between the clusters, with memberships that change smoothly across them."""

    evidence: Linear
    offsets: Floats

    def scores(self, points: Floats) -> Floats:
        return self.evidence.of_directions(points) + self.offsets

    def select(self, clusters: Ints, scale: float = 1) -> "Boundaries":
        return Boundaries(self.evidence.select(clusters, scale), self.offsets[clusters] * scale)


def fit_boundaries(points: Floats, initial: "InitialClustering") -> Boundaries:
    """Boundaries that follow `initial`, and leave some of the `points` in every cluster."""
    k = int(initial.labels.max()) + 1
    if initial.separated_centres is None:
        candidates = _discriminants(exact_directions(points), initial.labels, initial.graph)
    else:
        # They need no refining, and a small one has too few points to learn faint directions.
        scale = SEPARATED_SHARPNESS / (lengths_of(initial.separated_centres).max() + SMALLEST)
        candidates = [
            Boundaries(Linear.of(scale * initial.separated_centres), np.zeros(k, np.float32))
        ]
    for boundaries in candidates:
        if len(np.unique(boundaries.scores(points).argmax(axis=1))) == k:
            return _softened(boundaries, points[:CALIBRATION_ROWS])
    return _around_members(points, initial.labels)


def _discriminants(points: Floats, labels: Ints, graph: "NeighbourGraph") -> list[Boundaries]:
    """Two linear rules for the refined clusters, the one that reproduces them better first.

    Angles to the centres suit many clusters of differing tightness. Distances suit one cluster
    that is most of the collection, and so lies at the origin.
    """
    mean = points.mean(axis=0)
    axes, variances = principal_axes(points - mean, points.shape[1])
    whiten = axes / np.sqrt(variances + SHRINKAGE * variances[0])[:, None]
    white = (points - mean) @ whiten.T
    shares, sharpness = _refine(white, labels, graph)
    centres = shares.T @ white / shares.sum(axis=0)[:, None]
    lengths = lengths_of(centres) + SMALLEST

    def rule(normals: Floats, offsets: Floats) -> Boundaries:
        return Boundaries(Linear.of(normals @ whiten), offsets - normals @ whiten @ mean)

    gain = sharpness / float(lengths.mean())
    rules = [
        rule(sharpness * normalise(centres), _priors(shares)),
        rule(gain * centres, -gain * lengths**2 / 2),
    ]
    refined = shares.argmax(axis=1)
    return sorted(rules, key=lambda rule: np.sum(rule.scores(points).argmax(axis=1) != refined))


def _refine(white: Floats, labels: Ints, graph: "NeighbourGraph") -> tuple[Floats, float]:
    """Memberships after rounds of self-training, and the sharpness of their softmax.

    k-means sees only the strongest directions. This also uses the faint ones that tell clusters
    apart. A point's own share in a centre is left out of its score, or it would never move.
    """
    own = np.square(white).sum(axis=1, keepdims=True)
    shares = one_hot(labels, int(labels.max()) + 1)
    # A point may move only to a cluster that the graph brings it near. A tiny cluster stays as it
    # is, since without the point itself next to nothing is left of it.
    movable = shares.sum(axis=0) >= FEWEST_MOVABLE
    near = (graph.average(graph.average(shares)) > 0) & movable & movable[labels, None]
    barred = np.where(near | (shares > 0), 0, -np.inf).astype(np.float32)
    for _ in range(ROUNDS):
        sums = shares.T @ white
        lengths = lengths_of(sums) + SMALLEST
        scores = (white @ sums.T - own * (shares - shares.mean(axis=0)) * movable) / lengths
        scores = (scores + graph.average(scores)) / 2
        sharpness = 1 / (TEMPERATURE * float(scores.std()) + SMALLEST)
        moved = softmax(sharpness * scores + _priors(shares) + barred)
        if len(np.unique(moved.argmax(axis=1))) < len(sums):
            break
        shares = moved
    return shares, sharpness


def _priors(shares: Floats) -> Floats:
    priors: Floats = PRIOR_STRENGTH * np.log(shares.mean(axis=0) + SMALLEST)
    return priors


def _softened(boundaries: Boundaries, points: Floats) -> Boundaries:
    scores = boundaries.scores(points)
    scale, step = 1.0, 0.9
    while scores.shape[1] > 1 and np.median(softmax(scale * scores).max(axis=1)) > MOST_CONFIDENT:
        scale *= step
    return boundaries.select(np.arange(scores.shape[1]), scale)


def _around_members(points: Floats, labels: Ints) -> Boundaries:
    """Nearest-member boundaries, which cannot leave a cluster empty however large k is."""
    directions = exact_directions(points)
    firsts = np.unique(labels, return_index=True)[1]
    members = directions[
        distinct_rows([directions], np.append(firsts, np.arange(len(directions))), len(firsts))
    ]
    # A power of two keeps the scores exact, so every member is strictly nearest to itself.
    gains = np.full(len(members), 8, np.float32)
    return Boundaries(Linear(members, gains), -gains / 2 * np.square(members).sum(axis=1))
