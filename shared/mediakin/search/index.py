"""The stored index: the atlas, the objects' ids, and for each medium a vector per part."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mediakin.arrayfile import read_array, read_model, write_model
from mediakin.clustering.blocks import Floats, Ints
from mediakin.collection import Collection
from mediakin.features import Slots
from mediakin.medium import Medium
from mediakin.search.atlas import Atlas
from mediakin.search.vectors import Vectors, read_vectors


@dataclass(frozen=True)
class Owners:
    """Whose each vector is: `mediakin.features.Parts` without the features."""

    slots: Slots
    positions: Ints
    spans: Floats


class MediumIndex:
    def __init__(self, owners: Owners, vectors: Vectors, live_slots: Slots) -> None:
        self.owners = owners
        self.vectors = vectors
        self._live = np.isin(owners.slots, live_slots)  # a replaced object keeps its rows

    def nearest(self, aim: Floats, count: int) -> Slots:
        """At least `count` objects with a part near `aim`, if there are so many."""
        parts = count
        while True:
            rows = self.vectors.nearest(aim, parts, self._live)
            slots = np.unique(self.owners.slots[rows])
            if len(slots) >= count or len(rows) < parts:
                return slots
            parts = 2 * parts * count // len(slots)

    def rows_of(self, slots: Slots) -> Ints:
        """The rows of all parts of these objects, in their order."""
        starts = np.searchsorted(self.owners.slots, slots)
        counts = np.searchsorted(self.owners.slots, slots, side="right") - starts
        rows: Ints = np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        return rows


class Index:
    """Each file is read when it is first needed."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self.store = collection.store / "search"
        self._media: dict[Medium, MediumIndex] = {}

    @property
    def version(self) -> str | None:
        """Differs after each time that the index is written."""
        return self.store.version("ids.json")

    @cached_property
    def atlas(self) -> Atlas:
        return read_model(self.store, "atlas.npz", Atlas)

    @cached_property
    def live_slots(self) -> Slots:
        return read_array(self._collection.store, "slots.npy")

    @cached_property
    def slots_by_id(self) -> dict[str, int]:
        return self.store.read_json("ids.json", dict[str, int])

    def medium(self, medium: Medium) -> MediumIndex:
        if medium not in self._media:
            store = self.store / medium
            owners = read_model(store, "owners.npz", Owners)
            self._media[medium] = MediumIndex(owners, read_vectors(store), self.live_slots)
        return self._media[medium]

    def write(self, atlas: Atlas, slots_by_id: dict[str, int]) -> None:
        write_model(self.store, "atlas.npz", atlas)
        self.store.write_json("ids.json", slots_by_id)

    def write_medium(self, medium: Medium, owners: Owners, vectors: Vectors) -> None:
        store = self.store / medium
        store.clear()  # an inherited index may be of the other kind
        write_model(store, "owners.npz", owners)
        vectors.write(store)
