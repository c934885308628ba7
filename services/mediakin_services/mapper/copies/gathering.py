"""Reading from a collection what is compared."""

import hashlib
import sys

import msgspec
import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import (
    Features,
    Slots,
    disk_array,
    item_owners,
    pool_runs,
    read_parts,
)
from mediakin.collection.thumbnails import objects_with_thumbnails
from mediakin.medium import Medium
from mediakin_services.mapper.copies.contents import Add, DistinctContents
from mediakin_services.mapper.copies.matching import first_uses
from mediakin_services.mapper.copies.texts import normalised


def add_texts(collection: Collection, slots: Slots, add: Add) -> bool:
    """All of an object's texts as one. False if some object has a vector in their place."""
    wanted = slots.tolist()
    for slot, member in zip(wanted, collection.objects(wanted), strict=True):
        texts = [item for item in member.items if item.medium == "text" and item.text]
        if not texts:
            return False
        # A re-encoded recording is heard a little differently, and is compared by its sound.
        if own := [it.text for it in texts if it.emphasis == 1 and not it.is_transcript]:
            text = normalised("\n".join(own))
            add(slot, hashlib.sha256(text).hexdigest(), text, 0)
    return True


def add_thumbnails(collection: Collection, slots: Slots, add: Add) -> bool:
    """Less the pictures that a site's pages share. False if some object has only a vector."""
    wanted = slots.tolist()
    stored = objects_with_thumbnails(collection, wanted, sys.maxsize)
    for slot, (member, thumbnails) in zip(wanted, stored, strict=True):
        items = member.items
        pictures = [at for at, jpeg in thumbnails.items() if jpeg and items[at].medium == "image"]
        if not pictures:
            return False
        for at in pictures:
            if not items[at].incidental:
                add(slot, items[at].digest, thumbnails[at], at)
    return True


def add_items(collection: Collection, medium: Medium, slots: Slots, add: Add) -> bool:
    """Each `Item` that has features, as MessagePack."""
    owners = item_owners(collection, medium, slots)
    members = collection.objects(owners[0].tolist())
    for slot, position, member in zip(*owners.tolist(), members, strict=True):
        item = member.items[position]
        add(slot, item.digest, msgspec.msgpack.encode(item), position)
    return True


def item_features(
    collection: Collection, medium: Medium, contents: DistinctContents, width: int
) -> Features:
    """A row for each content."""
    slots, positions, used = contents.uses
    owners = (slots << 32 | positions)[first_uses(used)]  # which rise
    features = disk_array(len(owners), width)
    for parts in read_parts(collection, medium):
        own, starts = np.unique(parts.slots << 32 | parts.positions, return_index=True)
        rows = np.searchsorted(owners, own).clip(max=len(owners) - 1)
        wanted = owners[rows] == own
        features[rows[wanted]] = pool_runs(parts.vectors, parts.spans, starts)[wanted]
    return features
