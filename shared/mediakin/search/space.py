"""What the indexer learns from the relationship network, and how it places any item.

An item's vector has two halves of length 1. Its *own* half is what its encoder saw, centred, and
tells it from other items of its medium. Its *shared* half is its place in the network, which means
the same in every medium.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from mediakin.medium import Medium
from mediakin.numeric.blocks import TINY, Floats, Ints, normalise, softmax
from mediakin.numeric.components import Scaling
from mediakin.search.query import Granularity

# How sharply an item prefers its nearest typical vector to the next ones.
TEMPERATURE = 0.07


@dataclass(frozen=True)
class MediumProjection:
    """One medium's way into the network."""

    family: int  # media can be compared through the network only if they have the same
    scaling: Scaling
    components: Floats  # (width, components)
    axes: Floats  # (components, shared): the directions in which related items vary together
    typical: Floats  # (typical, components): a few for each finest category
    places: Floats  # (typical, shared): where each lies in the network
    memberships: Floats  # (typical, finest categories)
    with_text: float = 1  # the share of its objects that had a text too

    def own(self, features: Floats) -> Floats:
        return normalise(self.scaling(features))

    def shared(self, own: Floats) -> Floats:
        """Typical vectors know an item's kind, and the axes keep what sets it apart within that."""
        components = own @ self.components
        kind = self._nearness(components) @ self.places
        return normalise(normalise(kind) + normalise(components @ self.axes))

    def vectors(self, features: Floats) -> Floats:
        own = self.own(features)
        return np.hstack([own, self.shared(own)])

    def categories(self, own: Floats) -> Floats:
        """(items, finest categories): memberships that sum to 1."""
        return self._nearness(own @ self.components) @ self.memberships

    def _nearness(self, components: Floats) -> Floats:
        return softmax(normalise(components) @ self.typical.T / TEMPERATURE)


@dataclass(frozen=True)
class Categories:
    """One level of the hierarchy."""

    of_finest: Ints  # (finest categories,): the one that each belongs to here
    centres: Floats  # (categories, shared)

    def intersection(self, memberships: Sequence[Floats]) -> Floats:
        """The place of what all examples belong to. Its length falls to 0 as they share less."""
        here = [np.bincount(self.of_finest, finest) for finest in memberships]
        common = np.exp(np.log(np.maximum(here, TINY)).mean(axis=0))
        place: Floats = common.astype(np.float32) @ self.centres
        return place


class SearchSpace(msgspec.Struct, frozen=True, rename={"projections": "charts"}):
    projections: dict[Medium, MediumProjection]
    levels: dict[Granularity, Categories]
    objects: int  # how many the collection had when this was fitted
