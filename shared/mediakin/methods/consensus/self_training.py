"""k-means sees only the strongest directions. This also uses the faint ones that tell its
clusters apart, by training a linear discriminant on them and then on its own answers."""

import numpy as np

from mediakin.methods.consensus.sample import COARSE, FINE, PointSample
from mediakin.numeric.blocks import Floats, Ints, exact_directions, lengths_of, one_hot, softmax
from mediakin.numeric.components import principal_axes
from mediakin.numeric.graph import link

ROUNDS = 2  # more help balanced collections a little, and even out lopsided ones
FEWEST_MOVABLE = 5  # without the point itself, next to nothing is left of a smaller cluster
SHRINKAGE = 0.1  # of the first variance: fainter directions are not whitened in full
TEMPERATURE = 0.3  # in standard deviations of the scores, so that most points keep one cluster
PRIOR_STRENGTH = 1.5  # above 1, to undo the leaning of k-means towards clusters of equal size
SMALLEST = 1e-6


def self_train(sample: PointSample, points: Floats, labels: Ints) -> Ints:
    """`points` are the sample's, without emphasis."""
    k, centred = int(labels.max()) + 1, exact_directions(points)
    centred -= centred.mean(axis=0)
    axes, variances = principal_axes(centred, centred.shape[1])
    white = centred @ (axes / np.sqrt(variances + SHRINKAGE * variances[0])[:, None]).T
    own, shares = np.square(white).sum(axis=1, keepdims=True), one_hot(labels, k)
    smoothing = COARSE if sample.is_coarse(k) else FINE
    graph = link(sample.neighbours[:, : min(smoothing.neighbours, max(1, len(sample) // k - 1))])
    # A point may move only to a cluster that the graph brings it near.
    movable = shares.sum(axis=0) >= FEWEST_MOVABLE
    near = (graph.average(graph.average(shares)) > 0) & movable & movable[labels, None]
    barred = np.where(near | (shares > 0), 0, -np.inf).astype(np.float32)
    for _ in range(ROUNDS):
        sums = shares.T @ white
        # A point's own share in a centre is left out of its score, or it would never move.
        scores = white @ sums.T - own * (shares - shares.mean(axis=0)) * movable
        scores /= lengths_of(sums) + SMALLEST
        scores = (scores + graph.average(scores)) / 2
        priors = PRIOR_STRENGTH * np.log(shares.mean(axis=0) + SMALLEST)
        shares = softmax(scores / (TEMPERATURE * scores.std() + SMALLEST) + priors + barred)
        if len(np.unique(moved := shares.argmax(axis=1))) < k:
            break
        labels = moved
    return labels
