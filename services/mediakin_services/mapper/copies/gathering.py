"""Reading from a collection what is compared. A row is a position in the `slots` that are given."""

import hashlib
import sys
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import msgspec
import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import (
    Features,
    Slots,
    disk_array,
    pool_by_length,
    read_parts,
    usable_items,
)
from mediakin.collection.thumbnails import objects_with_thumbnails
from mediakin.medium import Medium
from mediakin.numeric.blocks import Floats
from mediakin_services.mapper.copies.contents import DistinctContents
from mediakin_services.mapper.copies.texts import normalised


def add_texts(collection: Collection, slots: Slots, contents: DistinctContents) -> bool:
    """All of an object's texts as one. False if some object has a vector in their place."""
    for row, member in enumerate(collection.objects(slots.tolist())):
        texts = [item for item in member.items if item.medium == "text" and item.text]
        if not texts:
            return False
        # A re-encoded recording is heard a little differently, and is compared by its sound.
        if own := [it.text for it in texts if it.emphasis == 1 and not it.is_transcript]:
            text = normalised("\n".join(own))
            contents.add(row, hashlib.sha256(text).hexdigest(), text)
    return True


def add_thumbnails(collection: Collection, slots: Slots, contents: DistinctContents) -> bool:
    """Less the pictures that a site's pages share. False if some object has only a vector."""
    stored = objects_with_thumbnails(collection, slots.tolist(), sys.maxsize)
    for row, (member, thumbnails) in enumerate(stored):
        items = [(member.items[position], jpeg) for position, jpeg in thumbnails.items() if jpeg]
        if not (pictures := [(item, jpeg) for item, jpeg in items if item.medium == "image"]):
            return False
        for item, jpeg in pictures:
            if not item.incidental:
                contents.add(row, item.digest, jpeg)
    return True


def add_items(
    collection: Collection, medium: Medium, slots: Slots, contents: DistinctContents, width: int
) -> Features:
    """Each `Item` that has features, as MessagePack. Returns those features, by content."""
    features = disk_array(int(usable_items(collection, medium)[slots].sum()), width)
    pooled = _item_features(collection, medium, slots)
    members = enumerate(collection.objects(slots.tolist()))
    for (row, member), (_, own) in zip(members, groupby(pooled, itemgetter(0)), strict=True):
        for _, position, vector in own:
            item = member.items[position]
            contents.add(row, item.digest, msgspec.msgpack.encode(item))
            features[contents.used[-1]] = vector
    return features[: len(contents)]


def _item_features(
    collection: Collection, medium: Medium, slots: Slots
) -> Iterator[tuple[int, int, Floats]]:
    """Each after its item's slot and position."""
    wanted = set(slots.tolist())
    for parts in read_parts(collection, medium):
        owners = np.stack([parts.slots, parts.positions], axis=1)
        owners, starts = np.unique(owners, return_index=True, axis=0)
        items = zip(
            np.split(parts.vectors, starts[1:]), np.split(parts.spans, starts[1:]), strict=True
        )
        for (slot, position), own in zip(owners.tolist(), items, strict=True):
            if slot in wanted:
                yield slot, position, pool_by_length(*own)
