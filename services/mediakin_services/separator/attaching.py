"""Transcripts and the text of scans become text items of their objects."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from mediakin.collection import Collection
from mediakin.objects import Item, MediaObject
from mediakin.pipeline.deriving import Derived

Origin = tuple[int, str]  # an item's position, and `Derived.place`


def attach(collection: Collection, shard: int, derived: Iterable[Derived]) -> int:
    """Returns the shard's number of text items. They come last, so no other item moves."""
    by_slot = defaultdict[int, defaultdict[Origin, list[Derived]]](lambda: defaultdict(list))
    for each in sorted(derived, key=lambda each: each.position):
        if each.text.strip():
            by_slot[each.slot][each.position, each.place].append(each)
    members = enumerate(collection.shard(shard), collection.first_slots[shard])
    objects = [_with_texts(member, by_slot[slot]) for slot, member in members]
    collection.write_shard(shard, objects)
    return sum(item.medium == "text" for member in objects for item in member.items)


def _with_texts(member: MediaObject, derived: dict[Origin, list[Derived]]) -> MediaObject:
    own = [item for item in member.items if item.origin is None]  # without an earlier attempt's
    texts = [_text_item(own[position], found) for (position, _), found in derived.items()]
    return replace(member, items=(*own, *texts))


def _text_item(origin: Item, stretches: list[Derived]) -> Item:
    times: list[tuple[int, float, float]] = []
    offset = 0
    for stretch in stretches:
        times += [(offset + at, start, end) for at, start, end in stretch.times]
        offset += len(stretch.text) + 1
    text = "\n".join(stretch.text for stretch in stretches)
    digest = hashlib.sha256(text.encode()).hexdigest()
    position, place = stretches[0].position, stretches[0].place or origin.place
    return Item(
        "text", origin.source, digest, text, place=place, origin=position, times=tuple(times)
    )
