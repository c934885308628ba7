"""Cutting the excerpts that the report plays, while the inputs are still at hand."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from mediakin.collection.features import read_parts
from mediakin.collection.originals import Originals
from mediakin.errors import BadItemError
from mediakin.explorer.clips import clip_key, clip_store, cut_clip
from mediakin.explorer.exploration import Exploration
from mediakin.explorer.sample import CLIPS, ReportSample
from mediakin.medium import Medium
from mediakin.objects import Item
from mediakin.pipeline.task import Task
from mediakin.result.files import ResultFiles
from mediakin.storage.digests import open_as_listed
from mediakin.storage.store import Store


def store_clips(task: Task, result: ResultFiles) -> None:
    """An item that cannot be cut stays in the result, and is shown without a clip."""
    media = [medium for medium in CLIPS if medium in result.info.media]
    if not media:
        return
    store = clip_store(result)
    stored = set(store.keys())
    playable = ReportSample(Exploration(result)).playable
    excerpts = {
        clip_key(item): (item, start)
        for medium in media
        for item, start in _excerpts(result, playable[medium], medium)
        if clip_key(item) not in stored
    }
    originals = task.job.originals() if task.job.spec.addition else None
    clips = task.each(partial(_cut, task.job.work, originals), excerpts.values())
    for key, clip in zip(excerpts, clips, strict=True):
        if not isinstance(clip, BadItemError):
            store.write(key, clip)


def _excerpts(result: ResultFiles, rows: list[int], medium: Medium) -> Iterator[tuple[Item, float]]:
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


def _cut(work: Store, originals: Originals | None, excerpt: tuple[Item, float]) -> bytes:
    item, start = excerpt
    # An earlier job's items are not in `work`, and their paths may hold other files by now.
    file = originals.open(item) if originals else open_as_listed(item, work)
    if file is None:
        raise BadItemError("its file has moved or changed")
    with file as content:
        return cut_clip(content, item, start)
