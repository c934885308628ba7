"""Where every object lands, at one level of the hierarchy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import Slots
from mediakin.medium import Medium
from mediakin.methods.consensus.votes import correspondence
from mediakin.numeric.blocks import Floats, Ints, Mask
from mediakin.numeric.matrices import Matrix, dense, is_sparse
from mediakin.result.model import ABSENT, Findings, Model
from mediakin.result.paths import POINTS, SLOTS
from mediakin.storage.arrayfile import read_array, read_matrix


@dataclass(frozen=True)
class Placement:
    """Each array has a row per object of the result."""

    slots: Slots
    memberships: Matrix
    typicality: Floats
    fits_nowhere: Mask
    findings: Findings

    @cached_property
    def labels(self) -> Ints:
        """Columns of `memberships`."""
        return np.asarray(self.memberships.argmax(axis=1))

    @cached_property
    def confidence(self) -> Floats:
        return dense(self.memberships.max(axis=1)).ravel()

    @cached_property
    def has(self) -> dict[Medium, Mask]:
        return {medium: own != ABSENT for medium, own in self.findings.own_clusters.items()}

    @cached_property
    def votes(self) -> dict[Medium, Ints]:
        """The column that each medium alone would choose, or ABSENT."""
        votes = {}
        for medium, own in self.findings.own_clusters.items():
            has = self.has[medium]
            stands_for = _correspondence(own[has], int(own.max()) + 1, self.memberships[has])
            votes[medium] = np.append(stands_for, ABSENT)[own]
        return votes

    def members(self) -> list[Ints]:
        """Each cluster's rows, those that speak best for it first."""
        order = np.lexsort((-self.confidence * self.typicality, self.labels))
        sizes = np.bincount(self.labels, minlength=self.memberships.shape[1])
        return np.split(order, np.cumsum(sizes)[:-1])


def _correspondence(own: Ints, own_k: int, memberships: Matrix) -> Ints:
    if not is_sparse(memberships):
        return correspondence(own, own_k, memberships)
    from scipy.sparse import csr_array

    members = csr_array((np.ones(len(own)), (own, np.arange(len(own)))), (own_k, len(own)))
    return np.asarray((members @ memberships).argmax(axis=1))


def read_points(collection: Collection) -> Matrix:
    """(objects, dimensions): the objects in the space that the method clusters."""
    return read_matrix(collection.store, POINTS)


def place(collection: Collection, level: int, memberships: Matrix | None = None) -> Placement:
    """`memberships` spare computing the model's own."""
    model = Model(collection)
    partition, points = model.partition(), read_points(collection)
    return Placement(
        read_array(collection.store, SLOTS),
        partition.memberships(points, level) if memberships is None else memberships,
        partition.typicality(points, level),
        partition.fits_nowhere(points),
        model.findings(),
    )
