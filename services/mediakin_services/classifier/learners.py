"""The default's kinds of classifier: the two steps that make categories, and nearest neighbours.

A learner takes a view, examples and a seed. It returns a scorer, which gives (points, classes)
values on the scale of probabilities.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from mediakin.methods.steering.examples import ExampleRows
from mediakin.methods.steering.regression import gaussian_kernel, ridge_weights
from mediakin.methods.steering.spreading import Centres, scaled, spread
from mediakin.numeric.blocks import Floats, one_hot, softmax
from mediakin_services.classifier.examples import Examples
from mediakin_services.classifier.views import View

Scorer = Callable[[Floats], Floats]
Learner = Callable[[View, Examples, int], Scorer]

SHARPNESS = 20  # per unit of cosine, so that the nearest few examples decide


def kernel(view: View, examples: Examples, seed: int) -> Scorer:
    """Ridge regression with a Gaussian kernel on each of the view's blocks, averaged."""
    known, k = view.at(examples.rows), len(examples.classes)

    def likeness(points: Floats) -> Floats:
        blocks = [slice(*edges) for edges in pairwise(view.edges)]
        total = np.zeros((len(points), len(known)), np.float32)
        for block in blocks:
            total += gaussian_kernel(points[:, block], known[:, block])
        return total / len(blocks)

    weights = ridge_weights(likeness(known), one_hot(examples.targets, k) - 1 / k)
    return lambda points: likeness(points) @ weights + 1 / k


def prototypes(view: View, examples: Examples, seed: int) -> Scorer:
    """A direction per class, which moves from its examples to the unlabelled objects around."""
    points = view.at(np.append(examples.rows, np.setdiff1d(view.crowd, examples.rows)))
    seen, classes = np.unique(examples.targets, return_inverse=True)
    first = Centres.of(points[: len(examples)], one_hot(classes, len(seen)))
    prior = scaled(first.cosines(points))
    shares = spread(points, prior, prior, ExampleRows(np.arange(len(examples)), classes))
    centres, columns = Centres.of(points, shares), one_hot(seen, len(examples.classes))
    return lambda points: centres.cosines(points) @ columns


def neighbours(view: View, examples: Examples, seed: int) -> Scorer:
    """The examples vote, the nearest by far the most."""
    known, votes = view.at(examples.rows), one_hot(examples.targets, len(examples.classes))
    return lambda points: softmax(SHARPNESS * points @ known.T) @ votes
