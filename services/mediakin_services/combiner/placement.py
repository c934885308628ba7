"""Where every object landed."""

from dataclasses import dataclass

import numpy as np

from mediakin.clustering.blocks import Floats, Ints
from mediakin.features import Slots
from mediakin.medium import Medium

ABSENT = -1


@dataclass(frozen=True)
class Placement:
    """Each array has a row per object of the result."""

    slots: Slots
    memberships: Floats
    typicality: Floats
    votes: dict[Medium, Ints]  # a final cluster, or ABSENT

    @property
    def labels(self) -> Ints:
        return self.memberships.argmax(axis=1)

    @property
    def confidence(self) -> Floats:
        return np.asarray(self.memberships.max(axis=1))

    def members(self) -> list[Ints]:
        """Each cluster's rows, those that speak best for it first."""
        labels = self.labels
        order = np.lexsort((-self.confidence * self.typicality, labels))
        sizes = np.bincount(labels, minlength=self.memberships.shape[1])
        return np.split(order, np.cumsum(sizes)[:-1])
