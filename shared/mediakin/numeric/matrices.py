"""Matrices with a row per object: dense, or sparse where there are thousands of columns."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# A NumPy array or a scipy.sparse.csr_array. SciPy has no type annotations.
Matrix: TypeAlias = Any


def is_sparse(matrix: Matrix) -> bool:
    return not isinstance(matrix, np.ndarray)


def dense(matrix: Matrix) -> NDArray[Any]:
    return np.asarray(matrix.toarray() if is_sparse(matrix) else matrix)
