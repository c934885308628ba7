"""The stored objects of a collection, with their features and thumbnails.

Objects lie in shards. An object's *slot* is its position counted through all shards. Each
medium's items of a shard are encoded in batches, and a batch is one file of features.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import TypeVar

import msgspec

from mediakin.medium import EMBEDDINGS, Medium
from mediakin.objects import Item, MediaObject
from mediakin.storage.store import Store

DATA = "data"  # the collection's folder in its result
SHARD_OBJECTS = 512
# About a second of work each: long enough to hide a unit's overhead, short enough to spread evenly.
BATCH_ITEMS: dict[Medium, int] = {"text": 128, "image": 64, "audio": 32, "video": 8}
BATCH_ITEMS |= dict.fromkeys(EMBEDDINGS, SHARD_OBJECTS)
T = TypeVar("T")


class Survey(msgspec.Struct, frozen=True):
    """What had to be learnt from the whole collection before any of it could be encoded."""

    # Per shard, the number of "objects" and of each medium's items.
    shards: tuple[dict[str, int], ...]
    language: str  # the main language, as an ISO 639-1 code
    encoders: dict[Medium, str]  # for the media that occur
    # Beside the user's own vectors. Such texts are in no shard's count, as they have no features.
    has_unencoded_text: bool = False


def batch_names(shard: int, medium: Medium, item_count: int) -> list[str]:
    batch_count = -(-item_count // BATCH_ITEMS[medium])
    return [f"{shard:05}-{batch:03}" for batch in range(batch_count)]


def features_key(medium: Medium, batch: str) -> str:
    return f"features/{medium}/{batch}.npz"


def thumbnails_key(medium: Medium, batch: str) -> str:
    return f"thumbnails/{medium}/{batch}.zip"


def _shard_key(shard: int) -> str:
    return f"objects/{shard:05}.json"


class Collection:
    def __init__(self, result: Store) -> None:
        self.store = result / DATA
        # What was fetched, unpacked or taken out of a document, under its `Item.digest`.
        self.originals = self.store / "originals"
        self.whole_texts = self.store / "texts"  # under their `Item.whole`
        self.schemas = self.store / "schemas"  # of manifests, under their `TableRow.schema`

    @cached_property
    def survey(self) -> Survey:
        return self.store.read_json("survey.json", Survey)

    def write_survey(self, survey: Survey) -> None:
        self.store.write_json("survey.json", survey)

    def shard(self, shard: int) -> list[MediaObject]:
        return self.store.read_json(_shard_key(shard), list[MediaObject])

    def shard_json(self, shard: int) -> bytes:
        return self.store.read(_shard_key(shard))

    def write_shard(self, shard: int, objects: list[MediaObject]) -> None:
        self.store.write_json(_shard_key(shard), objects)

    @cached_property
    def first_slots(self) -> list[int]:
        """Each shard's first slot, then the number of slots."""
        return [0, *accumulate(counts["objects"] for counts in self.survey.shards)]

    def shard_of(self, slot: int) -> int:
        return bisect_right(self.first_slots, slot) - 1

    def objects(self, slots: Iterable[int] | None = None) -> Iterator[MediaObject]:
        """The objects in `slots`, or all. Rising slots read each shard once."""
        return self.objects_as(MediaObject, slots)

    def objects_as(self, kind: type[T], slots: Iterable[int] | None = None) -> Iterator[T]:
        """The same as a struct with only some of their fields, which is several times quicker."""
        decode = msgspec.json.Decoder(kind).decode
        wanted = range(self.first_slots[-1]) if slots is None else slots
        entries, first = list[msgspec.Raw](), 0
        for slot in wanted:
            if not 0 <= slot - first < len(entries):
                first = self.first_slots[shard := self.shard_of(slot)]
                entries = self.store.read_json(_shard_key(shard), list[msgspec.Raw])
            # Only the wanted ones are built, since a search hit needs one of a shard's hundreds.
            yield decode(entries[slot - first])

    def batches(self, medium: Medium, shards: Iterable[int] | None = None) -> list[str]:
        counts = self.survey.shards
        return [
            name
            for shard in (range(len(counts)) if shards is None else shards)
            for name in batch_names(shard, medium, counts[shard].get(medium, 0))
        ]

    def batch(self, medium: Medium, name: str) -> list[tuple[int, int, MediaObject, Item]]:
        """A batch's items, each after its object's slot, its position there, and the object."""
        shard, batch = map(int, name.split("-"))
        items = [
            (slot, position, media_object, item)
            for slot, media_object in enumerate(self.shard(shard), self.first_slots[shard])
            for position, item in enumerate(media_object.items)
            if item.medium == medium
        ]
        return items[batch * BATCH_ITEMS[medium] :][: BATCH_ITEMS[medium]]
