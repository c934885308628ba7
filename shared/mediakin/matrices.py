"""Matrices with a row per object: dense, or sparse where there are thousands of columns.

SciPy is imported only for a sparse one.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mediakin.arrayfile import read_array, write_array
from mediakin.store import Store

# A NumPy array or a scipy.sparse.csr_array. SciPy has no type annotations.
Matrix: TypeAlias = Any

DENSE, SPARSE = ".npy", ".npz"


def is_sparse(matrix: Matrix) -> bool:
    return not isinstance(matrix, np.ndarray)


def dense(matrix: Matrix) -> NDArray[Any]:
    return np.asarray(matrix.toarray() if is_sparse(matrix) else matrix)


def write_matrix(store: Store, name: str, matrix: Matrix) -> None:
    """Write `name`.npy or `name`.npz, and remove the other."""
    if is_sparse(matrix):
        from scipy.sparse import save_npz

        with store.writing(name + SPARSE) as file:
            save_npz(file, matrix)
    else:
        write_array(store, name + DENSE, matrix)
    store.delete(name + (DENSE if is_sparse(matrix) else SPARSE))


def read_matrix(store: Store, name: str) -> Matrix:
    if store.exists(name + DENSE):
        return read_array(store, name + DENSE)
    from scipy.sparse import load_npz

    with store.open(name + SPARSE) as file:
        return load_npz(file)
