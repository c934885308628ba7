"""Cutting the excerpts that the report plays, while the inputs are still at hand."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from mediakin.errors import BadItemError
from mediakin.explorer.clips import clip_key, clip_store, cut_clip
from mediakin.explorer.exploration import Exploration
from mediakin.explorer.sample import CLIPS, Sample
from mediakin.features import read_parts
from mediakin.medium import Medium
from mediakin.objects import Item
from mediakin.originals import Originals
from mediakin.pipeline.job import open_item
from mediakin.pipeline.task import Task
from mediakin.result.reader import Result
from mediakin.store import Store


def store_clips(task: Task, result: Result) -> None:
    """An item that cannot be cut stays in the result, and is shown without a clip."""
    media = [medium for medium in CLIPS if medium in result.info.media]
    if not media:
        return
    store = clip_store(result)
    stored = set(store.keys())
    playable = Sample(Exploration(result)).playable
    excerpts = {
        clip_key(item): (item, start)
        for medium in media
        for item, start in _excerpts(result, playable[medium], medium)
        if clip_key(item) not in stored
    }
    is_addition = task.job.spec.growth is not None
    clips = task.each(partial(_cut, task.job.work, is_addition), excerpts.values())
    for key, clip in zip(excerpts, clips, strict=True):
        if not isinstance(clip, BadItemError):
            store.write(key, clip)


def _excerpts(result: Result, rows: list[int], medium: Medium) -> Iterator[tuple[Item, float]]:
    """For each row, the item and the second at which its most characteristic part starts."""
    wanted = result.slots[rows]
    found: dict[int, tuple[int, float]] = {}
    for parts in read_parts(result.collection, medium):
        for slot in set(np.intersect1d(parts.slots, wanted).tolist()) - found.keys():
            own = np.flatnonzero(parts.slots == slot)
            best = own[np.argmax(parts.vectors[own] @ parts.vectors[own].mean(axis=0))]
            found[slot] = int(parts.positions[best]), float(parts.spans[best, 0])
    slots = sorted(found)
    for slot, media_object in zip(slots, result.collection.objects(slots), strict=True):
        position, start = found[slot]
        item = media_object.items[position]
        if not item.incidental:  # a sound track is heard in its video's clip
            yield item, start


def _cut(work: Store, is_addition: bool, excerpt: tuple[Item, float]) -> bytes:
    item, start = excerpt
    # What an earlier job unpacked or fetched is gone, and a path may hold another file by now.
    file = Originals([work]).open(item) if is_addition else open_item(item, work)
    if file is None:
        raise BadItemError("its file has moved or changed")
    with file:
        return cut_clip(file, item, start)
