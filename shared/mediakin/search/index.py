"""The stored index: the search space, the objects' ids, and for each medium a vector per part."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import Slots
from mediakin.medium import Medium
from mediakin.numeric.blocks import Floats, Ints, Mask
from mediakin.result.paths import INDEX, SLOTS
from mediakin.search.space import SearchSpace
from mediakin.search.vectors import Vectors, read_vectors
from mediakin.storage.arrayfile import read_array, read_model, write_model


@dataclass(frozen=True)
class Owners:
    """Whose each vector is: `Parts` without the features."""

    slots: Slots
    positions: Ints
    spans: Floats


class MediumIndex:
    def __init__(self, owners: Owners, vectors: Vectors, live_slots: Slots) -> None:
        self.owners = owners
        self.vectors = vectors
        self._live = np.isin(owners.slots, live_slots)  # a replaced object keeps its rows

    def of_items(self, items: Slots) -> Self:
        """With only the parts of these items, each a slot and a position."""
        narrowed = copy(self)
        own = self.owners.slots << 32 | self.owners.positions
        narrowed._live = self._live & np.isin(own, items[:, 0] << 32 | items[:, 1])
        return narrowed

    def of_objects(self, wanted: Mask) -> Self:
        """With only the parts of these objects. `wanted` has an entry for each slot."""
        narrowed = copy(self)
        narrowed._live = self._live & wanted.take(self.owners.slots)
        return narrowed

    def nearest(self, query: Floats, count: int) -> Slots:
        """At least `count` objects with a part near `query`, if there are so many."""
        parts = count
        while True:
            rows = self.vectors.nearest(query, parts, self._live)
            slots = np.unique(self.owners.slots[rows])
            if len(slots) >= count or len(rows) < parts:
                return slots
            parts = 2 * parts * count // len(slots)

    def rows_of(self, slots: Slots) -> Ints:
        """The rows of all parts of these objects, in their order."""
        starts = np.searchsorted(self.owners.slots, slots)
        counts = np.searchsorted(self.owners.slots, slots, side="right") - starts
        rows: Ints = np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        return rows[self._live[rows]]


class Index:
    """Each file is read when it is first needed."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self.store = collection.store / INDEX
        self._media: dict[Medium, MediumIndex] = {}

    @property
    def version(self) -> str | None:
        """Differs after each time that the index is written."""
        return self.store.version("ids.json")

    @cached_property
    def space(self) -> SearchSpace:
        return read_model(self.store, "atlas.npz", SearchSpace)

    @cached_property
    def live_slots(self) -> Slots:
        return read_array(self._collection.store, SLOTS)

    @cached_property
    def slots_by_id(self) -> dict[str, int]:
        return self.store.read_json("ids.json", dict[str, int])

    def medium(self, medium: Medium) -> MediumIndex:
        if medium not in self._media:
            store = self.store / medium
            owners = read_model(store, "owners.npz", Owners)
            self._media[medium] = MediumIndex(owners, read_vectors(store), self.live_slots)
        return self._media[medium]

    def write(self, space: SearchSpace, slots_by_id: dict[str, int]) -> None:
        write_model(self.store, "atlas.npz", space)
        self.store.write_json("ids.json", slots_by_id)

    def write_medium(self, medium: Medium, owners: Owners, vectors: Vectors) -> None:
        store = self.store / medium
        store.clear()  # an inherited index may be of the other kind
        write_model(store, "owners.npz", owners)
        vectors.write(store)
