"""What examples say of other points. Categories, corrections and the classifier all use it."""

import numpy as np
from scipy.linalg import solve

from mediakin.numeric.blocks import Floats

RIDGE = 0.15  # of an example's likeness to itself


def gaussian_kernel(points: Floats, examples: Floats, narrowness: float = 1) -> Floats:
    """(points, examples), for unit vectors. `narrowness` is per unit of cosine."""
    return np.exp(narrowness * (points @ examples.T - 1))


def ridge_weights(gram: Floats, targets: Floats, ridge: float = RIDGE) -> Floats:
    """Kernel ridge regression: a kernel times these gives the estimates. `gram` is overwritten."""
    gram[np.diag_indices_from(gram)] += ridge * gram.diagonal().mean()
    return np.asarray(solve(gram, targets, overwrite_a=True))
