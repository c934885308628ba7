"""The stars that a rule finds, as a partition with sparse memberships."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from mediakin.methods.flat import OneLevel
from mediakin.methods.papers.similarity import Similarity
from mediakin.methods.papers.star_rules import Rule
from mediakin.numeric.blocks import Floats, Ints, Mask, serial_blas
from mediakin.numeric.kmeans import by_falling_size
from mediakin.numeric.matrices import Matrix


@dataclass(frozen=True)
class StarPartition(OneLevel):
    """Each object's bonds with its stars, as the parts of a compressed sparse row matrix."""

    starts: Ints
    stars: Ints
    bonds: Floats  # above 0, and 1 for a centre

    @classmethod
    def of(cls, bonds: Matrix) -> Self:
        return cls(bonds.indptr, bonds.indices, bonds.data)

    @property
    def level_sizes(self) -> tuple[int, ...]:
        return (int(self.stars.max()) + 1,)

    def matrix(self) -> Matrix:
        return csr_array((self.bonds, self.stars, self.starts))

    def memberships(self, points: Matrix = None, level: int | None = None) -> Matrix:
        """An object in several stars is shared out in proportion to its bonds."""
        totals = np.repeat(np.add.reduceat(self.bonds, self.starts[:-1]), np.diff(self.starts))
        return csr_array((self.bonds / totals, self.stars, self.starts))

    def labels(self) -> Ints:
        return np.asarray(self.memberships().argmax(axis=1))

    def typicality(self, points: Matrix = None, level: int | None = None) -> Floats:
        return np.maximum.reduceat(self.bonds, self.starts[:-1])

    def fits_nowhere(self, points: Matrix = None) -> Mask:
        """Those that are alone in their star."""
        alone: Mask = np.bincount(self.stars)[self.labels()] == 1
        return alone


def fit_stars(
    rule: Rule, similarity: Similarity, threshold: float | None
) -> tuple[StarPartition, Ints]:
    """The stars by falling size, and their centres."""
    with serial_blas():
        found = list(rule(similarity, threshold))
    rows = np.concatenate([np.append(star.centre, star.members) for star in found])
    bonds = np.concatenate([np.append(1, star.bonds) for star in found], dtype=np.float32)
    columns = np.repeat(np.arange(len(found)), [1 + len(star.members) for star in found])
    matrix = csr_array((bonds, (rows, columns)))
    order = by_falling_size(np.bincount(matrix.argmax(axis=1)))
    centres = np.array([star.centre for star in found])[order]
    return StarPartition.of(matrix[:, order].sorted_indices()), centres
