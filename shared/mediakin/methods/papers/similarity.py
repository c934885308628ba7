"""Similarities between objects, a few rows at a time: the whole matrix is never held."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from mediakin.numeric.blocks import Floats, Ints, Mask, exact_directions
from mediakin.numeric.matrices import Matrix

ROWS_AT_ONCE = 64


class Similarity(Protocol):
    def __len__(self) -> int: ...

    def __call__(self, rows: Ints) -> Floats:
        """(len(rows), objects), at most 1."""


class Cosine:
    def __init__(self, points: Floats) -> None:
        self._ways = exact_directions(points)

    def __len__(self) -> int:
        return len(self._ways)

    def __call__(self, rows: Ints) -> Floats:
        cosines: Floats = self._ways[rows] @ self._ways.T
        return np.minimum(cosines, 1, out=cosines)


class FuzzyGrade:
    """The sum of g(a, b) over two objects' common terms, over the number of terms in either.

    g(a, b) = (min(a, b) / max(a, b) + min(1 - a, 1 - b) / max(1 - a, 1 - b)) / 2, and 0 / 0 is 1.
    """

    def __init__(self, weights: Matrix) -> None:
        """`weights` are (objects, terms), from 0 to 1."""
        matrix = csr_array(weights, dtype=np.float32, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        self._by_object, self._by_term = (
            (each.indptr.astype(np.int64), each.indices.astype(np.uint32), each.data)
            for each in (matrix, matrix.tocsc())
        )

    def __len__(self) -> int:
        return len(self._by_object[0]) - 1

    def __call__(self, rows: Ints) -> Floats:
        from mediakin.methods.papers.grades import fill_grades  # loads numba

        grades = np.zeros((len(rows), len(self)), np.float32)
        fill_grades(rows, self._by_object, self._by_term, np.empty(len(self), np.int32), grades)
        return grades


def walk(similarity: Similarity, pending: Mask) -> Iterator[tuple[int, Floats]]:
    """Take each pending object in turn, with its similarities. The caller may strike others off."""
    while len(rows := np.flatnonzero(pending)[:ROWS_AT_ONCE]):
        for row, similarities in zip(rows.tolist(), similarity(rows), strict=True):
            if pending[row]:
                pending[row] = False
                yield row, similarities
