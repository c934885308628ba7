"""From a hard clustering of the sample to the one function that gives any point its scores."""

from dataclasses import dataclass

import numpy as np

from mediakin.numeric.blocks import Floats, Ints, exact_directions, in_blocks, normalise, softmax
from mediakin.numeric.components import Linear
from mediakin.numeric.kmeans import cluster_sums
from mediakin.numeric.sampling import distinct_rows

SHARPNESS = 20  # per unit of cosine, at the start
# With fewer, a tiny cluster takes in strangers; more only learn the labels' own mistakes.
STEPS = 16
RATE, MOMENTUM = 10, 0.8  # a first step turns a normal by at most half of its length


@dataclass(frozen=True)
class Boundaries:
    """Flat boundaries between the clusters, with scores that change smoothly across them."""

    evidence: Linear
    offsets: Floats

    def scores(self, points: Floats) -> Floats:
        return self.evidence.of_directions(points) + self.offsets

    def select(self, clusters: Ints) -> "Boundaries":
        return Boundaries(self.evidence.select(clusters), self.offsets[clusters])


def fit_boundaries(points: Floats, labels: Ints) -> Boundaries:
    """Multinomial logistic regression, from the nearest centres."""
    points, sizes = exact_directions(points), np.bincount(labels).astype(np.float32)
    sums = cluster_sums(points, labels, len(sizes))
    normals, offsets = SHARPNESS * normalise(sums), np.zeros_like(sizes)
    turn, shift = np.zeros_like(normals), np.zeros_like(offsets)

    def memberships(rows: slice) -> Floats:
        return softmax(points[rows] @ normals.T + offsets)

    for _ in range(STEPS):
        shares = in_blocks(memberships, len(points))
        # Each cluster's step is in proportion to its size, or a small one would never move.
        held = shares.sum(axis=0)
        scale = 2 / (sizes + held)
        turn = MOMENTUM * turn + RATE * scale[:, None] * (sums - shares.T @ points)
        shift = MOMENTUM * shift + scale * (sizes - held)
        normals, offsets = normals + turn, offsets + shift
    return Boundaries(Linear.of(normals), offsets)


def around_members(points: Floats, labels: Ints) -> Boundaries:
    """Nearest-member boundaries, which cannot leave a cluster empty however large k is."""
    directions = exact_directions(points)
    firsts = np.unique(labels, return_index=True)[1]
    members = directions[
        distinct_rows([directions], np.append(firsts, np.arange(len(directions))), len(firsts))
    ]
    # A power of two keeps the scores exact, so every member is strictly nearest to itself.
    gains = np.full(len(members), 8, np.float32)
    return Boundaries(Linear(members, gains), -gains / 2 * np.square(members).sum(axis=1))
