"""Erasing the content of replaced and removed objects. Their slots stay, and are empty."""

import io
import zipfile
from collections.abc import Container, Iterable, Set
from itertools import groupby

import numpy as np

from mediakin.collection import Collection, features_key, thumbnails_key
from mediakin.collection.features import Slots, slots_besides
from mediakin.medium import ALL_MEDIA
from mediakin.objects import Item, MediaObject
from mediakin.storage.store import Store


def erase_replaced(
    collection: Collection, live: Slots, waiting: Container[str], by_digest: Iterable[Store]
) -> None:
    """Also replacements that were turned down, but not those of the ids `waiting` for a refit."""
    rowless = slots_besides(collection, live).tolist()
    members = zip(rowless, collection.objects(rowless), strict=True)
    unerased = {slot: member.id for slot, member in members if member.id}
    if not unerased:
        return
    slots = live.tolist()
    latest = dict(zip((member.id for member in collection.objects(slots)), slots, strict=True))
    replaced = {
        slot
        for slot, name in unerased.items()
        if slot < (own := latest.get(name, slot)) or (slot > own and name not in waiting)
    }
    erase_slots(collection, replaced, by_digest)


def erase_slots(collection: Collection, slots: Set[int], by_digest: Iterable[Store]) -> None:
    """In each store of `by_digest`, a file is named after the content that it was made from."""
    if not slots:
        return
    gone, kept = set[str](), set[str]()
    for slot, member in enumerate(collection.objects()):
        for item in member.items:
            (gone if slot in slots else kept).update((item.digest, item.whole))
    for store in (*by_digest, collection.whole_texts):
        for key in store.keys():  # noqa: SIM118
            if (digest := key.partition(".")[0]) in gone and digest not in kept:
                store.delete(key)
    for shard, group in groupby(sorted(slots), collection.shard_of):
        _erase(collection, shard, set(group))


def _erase(collection: Collection, shard: int, slots: set[int]) -> None:
    """The objects go last, so that a second attempt finds what the first one left."""
    for medium in ALL_MEDIA:
        for batch in collection.batches(medium, [shard]):
            _erase_features(collection.store, features_key(medium, batch), slots)
            _erase_thumbnails(collection.store, thumbnails_key(medium, batch), slots)
    objects = enumerate(collection.shard(shard), collection.first_slots[shard])
    collection.write_shard(shard, [_blank(it) if slot in slots else it for slot, it in objects])


def _blank(member: MediaObject) -> MediaObject:
    """Items keep their places, since batches are cut by counting them."""
    return MediaObject("", "", tuple(Item(item.medium, "", "") for item in member.items))


def _erase_features(store: Store, key: str, slots: set[int]) -> None:
    with store.open(key) as file, np.load(file) as stored:
        stays = ~np.isin(stored["slots"], list(slots))
        if stays.all():
            return
        columns = {name: stored[name][stays] for name in stored.files}
    with store.writing(key) as file:
        np.savez(file, **columns)


def _erase_thumbnails(store: Store, key: str, slots: set[int]) -> None:
    if not store.exists(key):
        return
    with zipfile.ZipFile(io.BytesIO(store.read(key))) as pack:
        stay = [it for it in pack.infolist() if int(it.filename.partition("-")[0]) not in slots]
        if len(stay) < len(pack.infolist()):
            with store.writing(key) as file, zipfile.ZipFile(file, "w") as smaller:
                for entry in stay:
                    smaller.writestr(zipfile.ZipInfo(entry.filename), pack.read(entry))
