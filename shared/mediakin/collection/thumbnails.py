"""Reading the thumbnails that were stored beside the features."""

import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from itertools import groupby

from mediakin.collection import Collection, batch_names
from mediakin.objects import MediaObject

Thumbnails = dict[int, bytes]  # JPEGs, by the position of their item in its object


def objects_with_thumbnails(
    collection: Collection, slots: Iterable[int], most: int
) -> Iterator[tuple[MediaObject, Thumbnails]]:
    """The objects in `slots`, each with up to `most` thumbnails of its pictures and of its videos.

    Rising slots read each shard and each archive once. A skipped item has no thumbnail.
    """
    for shard, group in groupby(slots, collection.shard_of):
        wanted = list(group)
        objects = dict(enumerate(collection.shard(shard), collection.first_slots[shard]))
        found: dict[int, Thumbnails] = defaultdict(dict)
        for key, members in _archives(shard, objects, set(wanted)).items():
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
    shard: int, objects: dict[int, MediaObject], wanted: Set[int]
) -> dict[str, list[tuple[int, int]]]:
    """For each archive's key, the slots and positions of the wanted objects' items in it."""
    archives = defaultdict(list)
    seen: Counter[str] = Counter()
    for slot, media_object in objects.items():
        for position, item in enumerate(media_object.items):
            seen[item.medium] += 1
            if slot in wanted and item.medium in ("image", "video"):
                batch = batch_names(shard, item.medium, seen[item.medium])[-1]
                archives[f"thumbnails/{item.medium}/{batch}.zip"].append((slot, position))
    return archives
