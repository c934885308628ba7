"""Reading the thumbnails that were stored beside the features."""

import zipfile

from mediakin.collection import Collection, batch_names
from mediakin.medium import Medium


def read_thumbnail(collection: Collection, medium: Medium, slot: int, position: int) -> bytes | None:
    """The JPEG for an object's picture or video, or None if that item was skipped."""
    shard = collection.shard_of(slot)
    objects = collection.shard(shard)
    row = slot - collection.first_slots[shard]
    earlier = [item for other in objects[:row] for item in other.items]
    earlier += objects[row].items[:position]
    rank = sum(item.medium == medium for item in earlier)
    name = batch_names(shard, medium, rank + 1)[-1]
    try:
        with (
            collection.store.open(f"thumbnails/{medium}/{name}.zip") as file,
            zipfile.ZipFile(file) as archive,
        ):
            return archive.read(f"{slot}-{position}.jpg")
    except (FileNotFoundError, KeyError):
        return None
