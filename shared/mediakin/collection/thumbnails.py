"""Reading the thumbnails that were stored beside the features."""

import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from itertools import groupby

from msgspec import Raw, Struct
from msgspec.json import decode

from mediakin.collection import Collection, batch_names, thumbnails_key
from mediakin.medium import Medium
from mediakin.objects import MediaObject

Thumbnails = dict[int, bytes]  # JPEGs, by the position of their item in its object


class _ItemOutline(Struct, gc=False):
    medium: Medium


class _Outline(Struct, gc=False):
    """As much of an object as tells which archives hold the thumbnails of later ones."""

    items: tuple[_ItemOutline, ...] = ()


def objects_with_thumbnails(
    collection: Collection, slots: Iterable[int], most: int
) -> Iterator[tuple[MediaObject, Thumbnails]]:
    """The objects in `slots`, each with up to `most` thumbnails of its pictures and of its videos.

    Rising slots read each shard and each archive once. A skipped item has no thumbnail.
    """
    for shard, group in groupby(slots, collection.shard_of):
        wanted = list(group)
        # A page of a filtered list needs one object from each of many shards.
        content, first = collection.shard_json(shard), collection.first_slots[shard]
        entries = decode(content, type=list[Raw])
        objects = {slot: decode(entries[slot - first], type=MediaObject) for slot in wanted}
        outlines = enumerate(decode(content, type=list[_Outline])[: max(wanted) - first + 1], first)
        found: dict[int, Thumbnails] = defaultdict(dict)
        for key, members in _archives(shard, outlines, objects.keys()).items():
            with (
                suppress(FileNotFoundError),
                collection.store.open(key) as file,
                zipfile.ZipFile(file) as archive,
            ):
                for slot, position in members:
                    items = objects[slot].items
                    if sum(items[at].medium == items[position].medium for at in found[slot]) < most:
                        with suppress(KeyError):
                            found[slot][position] = archive.read(f"{slot}-{position}.jpg")
        yield from ((objects[slot], found[slot]) for slot in wanted)


def _archives(
    shard: int, outlines: Iterable[tuple[int, _Outline]], wanted: Set[int]
) -> dict[str, list[tuple[int, int]]]:
    """For each archive's key, the slots and positions of the wanted objects' items in it."""
    archives = defaultdict(list)
    seen: dict[Medium, int] = defaultdict(int)
    for slot, outline in outlines:
        for position, item in enumerate(outline.items):
            seen[item.medium] += 1
            if slot in wanted and item.medium in ("image", "video"):
                batch = batch_names(shard, item.medium, seen[item.medium])[-1]
                archives[thumbnails_key(item.medium, batch)].append((slot, position))
    return archives
