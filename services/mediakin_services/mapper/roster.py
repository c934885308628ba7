"""Which of the stored objects are in the result."""

from collections.abc import Iterable

import numpy as np

from mediakin.collection import Collection
from mediakin.errors import MediakinError
from mediakin.features import Slots
from mediakin.medium import Medium
from mediakin.objects import WAITS_FOR_REFIT
from mediakin.pipeline.task import Task
from mediakin.pipeline.voting import Ballot


def placeable_slots(task: Task, ballots: dict[Medium, Ballot], media: tuple[Medium, ...]) -> Slots:
    """Those with features of one of the model's `media`, less those replaced by a later one."""
    job = task.job
    encoded = _union(ballot.slots for ballot in ballots.values())
    first_new = Collection(job.base).first_slots[-1] if job.spec.growth else 0
    if job.spec.sources and not np.any(encoded >= first_new):
        last = job.skipped()[-1]
        raise MediakinError(f"Nothing usable is left. For example, {last.source}: {last.reason}.")
    if not job.spec.growth:
        return encoded

    slots = _union(ballots[medium].slots for medium in media)
    for waiting in job.collection.objects(np.setdiff1d(encoded, slots).tolist()):
        task.skip(waiting.id, waiting.source, WAITS_FOR_REFIT)
    # Only now, so that an object is not lost to a replacement that turned out unusable.
    objects = job.collection.objects(slots.tolist())
    latest = {member.id: slot for member, slot in zip(objects, slots.tolist(), strict=True)}
    return np.sort(list(latest.values()))


def _union(slots: Iterable[Slots]) -> Slots:
    return np.unique(np.concatenate([np.empty(0, np.int64), *slots]))
