"""The user's own vectors need no encoder, so the survey stores them as features."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np

from mediakin.collection import Survey, batch_names
from mediakin.collection.features import Encoded, write_batch
from mediakin.errors import MediakinError
from mediakin.medium import EMBEDDINGS
from mediakin.objects import Item, MediaObject
from mediakin.pipeline.own_encoders import own_encoders
from mediakin.pipeline.task import Task
from mediakin.storage.store import Store

# With more objects that have only a text, the vectors cannot stand in for the texts.
MOST_WITHOUT_VECTOR = 0.1
ONLY_TEXT = "has no vector; to cluster by texts as well, start a new run with --weight text=1"

Shards = Mapping[int, Mapping[str, int]]


def encodes_text(task: Task, base: Survey, shards: Shards) -> bool:
    """Vectors were mostly made from the texts beside them, which then only name the clusters.

    Reports the objects that this leaves with no features.
    """
    job = task.job
    media = {*base.encoders, *(medium for counts in shards.values() for medium in counts)}
    if "text" in base.encoders or media.isdisjoint(EMBEDDINGS):
        return True
    is_asked = job.spec.options.weights.get("text", 0) > 0 or "text" in own_encoders(job)
    if is_asked:
        if base.has_unencoded_text:
            raise MediakinError("This result's texts were not encoded. For that, start a new run.")
        return True
    bare = [
        (member.id, member.source)
        for shard, counts in shards.items()
        if not any(counts.get(medium) == counts["objects"] for medium in EMBEDDINGS)
        for member in job.collection.shard(shard)
        if _has_only_text(member)
    ]
    objects = sum(counts["objects"] for counts in shards.values())
    if base.encoders.keys().isdisjoint(EMBEDDINGS) and len(bare) > MOST_WITHOUT_VECTOR * objects:
        return True
    for object_id, source in bare:
        task.skip(object_id, source, ONLY_TEXT)
    return False


def store_embeddings(task: Task, shards: Sequence[int]) -> None:
    collection = task.job.collection
    spans = np.zeros((1, 2), np.float32)
    for shard in shards:
        for medium in EMBEDDINGS:
            for name in batch_names(shard, medium, collection.survey.shards[shard].get(medium, 0)):
                batch = {(slot, at): item for slot, at, _, item in collection.batch(medium, name)}
                contents = _contents(list(batch.values()), task.job.work)
                parts = (Encoded(np.frombuffer(it, "<f4")[None], spans) for it in contents)
                write_batch(collection, medium, name, dict(zip(batch, parts, strict=True)))


def _contents(items: list[Item], work: Store) -> Iterator[bytes]:
    """With one read for all that lie in one pack, where they are in order."""
    for key, group in groupby(items, lambda item: item.key):
        extents = [item.extent for item in group if item.extent]
        first = extents[0][0]
        stretch = work.read_range(key, first, sum(extents[-1]) - first)
        yield from (stretch[start - first : start - first + size] for start, size in extents)


def _has_only_text(member: MediaObject) -> bool:
    return all(item.medium == "text" for item in member.items)
