"""Matrices with a row per object: dense, or sparse where there are thousands of columns."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mediakin.numeric.blocks import Floats, normalise

# A NumPy array or a scipy.sparse.csr_array. SciPy has no type annotations.
Matrix: TypeAlias = Any
_DIMENSIONS = 128


def is_sparse(matrix: Matrix) -> bool:
    return not isinstance(matrix, np.ndarray)


def dense(matrix: Matrix) -> NDArray[Any]:
    return np.asarray(matrix.toarray() if is_sparse(matrix) else matrix)


def narrowed(points: Matrix) -> Floats:
    """Dense unit rows with few columns, and about the same angles between them."""
    if points.shape[1] > _DIMENSIONS:
        shape = (points.shape[1], _DIMENSIONS)
        points = points @ np.random.default_rng(0).standard_normal(shape, np.float32)
    return normalise(dense(points).astype(np.float32, copy=False))
