"""The default's kinds of classifier.

A learner takes a view, examples and a seed. It returns a scorer, which gives (points, classes)
values on the scale of probabilities.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.linalg import solve

from mediakin.numeric.blocks import Floats, normalise, one_hot, softmax
from mediakin_services.classifier.examples import Examples
from mediakin_services.classifier.views import View

Scorer = Callable[[Floats], Floats]
Learner = Callable[[View, Examples, int], Scorer]

RIDGE = 0.15
ROUNDS = 10
SHARPNESS = 20
# How hard a class's own examples pull on its prototype, beside the objects that it has drawn.
ANCHORING = 0.5


def kernel(view: View, examples: Examples, seed: int) -> Scorer:
    """Ridge regression with a Gaussian kernel on each of the view's blocks, averaged."""
    known, k = view.at(examples.rows), len(examples.classes)

    def likeness(points: Floats) -> Floats:
        blocks = [slice(*edges) for edges in pairwise(view.edges)]
        total = np.zeros((len(points), len(known)), np.float32)
        for block in blocks:
            total += np.exp(points[:, block] @ known[:, block].T - 1)
        return total / len(blocks)

    gram = likeness(known)
    gram[np.diag_indices_from(gram)] += RIDGE
    weights = solve(gram, one_hot(examples.targets, k) - 1 / k, assume_a="pos", overwrite_a=True)
    return lambda points: likeness(points) @ weights + 1 / k


def prototypes(view: View, examples: Examples, seed: int) -> Scorer:
    """A direction per class, which moves from its examples to the unlabelled objects around."""
    own = one_hot(examples.targets, len(examples.classes)).T @ view.at(examples.rows)
    others = view.at(np.setdiff1d(view.crowd, examples.rows))
    seen = np.unique(examples.targets)
    centres = normalise(own)
    for _ in range(ROUNDS):
        drawn = softmax(SHARPNESS * others @ centres[seen].T).T @ others
        centres[seen] = normalise(normalise(own[seen] + drawn) + ANCHORING * normalise(own[seen]))
    return lambda points: points @ centres.T


def neighbours(view: View, examples: Examples, seed: int) -> Scorer:
    """The examples vote, the nearest by far the most."""
    known, votes = view.at(examples.rows), one_hot(examples.targets, len(examples.classes))
    return lambda points: softmax(SHARPNESS * points @ known.T) @ votes
