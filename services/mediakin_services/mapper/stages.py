"""The mapper's stages."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import Slots, usable_items
from mediakin.errors import MediakinError
from mediakin.medium import Medium
from mediakin.methods.base import Channel
from mediakin.numeric.blocks import Floats, distinct
from mediakin.numeric.matrices import Matrix
from mediakin.objects import WAITS_FOR_REFIT
from mediakin.pipeline.job import Job
from mediakin.pipeline.settled import settled_objects
from mediakin.pipeline.task import Task
from mediakin.pipeline.voting import REMOTENESS, MediumLabels, cluster, read_medium_labels
from mediakin.result.model import ABSENT, PRECEDENCE, Findings, Mapping, Model
from mediakin.result.paths import POINTS, SLOTS
from mediakin.result.placement import read_points
from mediakin.result.space_inputs import space_inputs
from mediakin.search.index import Index
from mediakin.storage.arrayfile import write_array, write_matrix
from mediakin_services.mapper.copies import find_copies

__all__ = ["cluster", "map_media"]

WOULD_LOSE = "did not replace the earlier object, which has media that could not be had this time"


def map_media(task: Task) -> None:
    """Fit the space that the media share, and place in it every object that has any features."""
    job, model = task.job, Model(task.job.collection)
    own_labels = read_medium_labels(job)
    kept = None if job.spec.fits else model.mapping()
    media = kept.media if kept else tuple(sorted(own_labels, key=PRECEDENCE.index))
    slots = placeable_slots(task, own_labels, media)
    if not kept:
        media = tuple(medium for medium in media if np.isin(own_labels[medium].slots, slots).any())
    own_clusters = {
        medium: own_labels[medium].labels_of(slots) for medium in own_labels if medium in media
    }
    has = {medium: labels != ABSENT for medium, labels in own_clusters.items()}
    # First, so that its features and those of the space are not in memory together.
    duplicate_of, copies = find_copies(task, slots, has)

    points, disagreement = _extend(job, slots, kept) if kept else _fit(job, slots, media)
    model.write("findings", Findings(own_clusters, disagreement, duplicate_of, copies))
    write_array(job.collection.store, SLOTS, slots)
    write_matrix(job.collection.store, POINTS, points)


def _fit(job: Job, slots: Slots, media: tuple[Medium, ...]) -> tuple[Matrix, Floats]:
    """Store the space. Returns the objects' points in it, and their disagreement."""
    model, options = Model(job.collection), job.spec.options
    given = space_inputs(job.collection, media, slots, options, None)
    inputs = given.channels
    space = model.method.fit_space(inputs, [model.voter(medium) for medium in media], options)
    model.write("mapping", Mapping(media, space, given.placeholders, given.lead))
    if (remoteness := model.method.remoteness(space, inputs)) is not None:
        write_array(job.work, REMOTENESS, remoteness)
    return _placed(model, model.mapping(), inputs)


def _extend(job: Job, slots: Slots, mapping: Mapping[Any]) -> tuple[Matrix, Floats]:
    """The same in the base's space, where the settled objects have their places already."""
    base, settled = Collection(job.base), settled_objects(job).among(slots)
    parts = []
    if len(rows := settled.rows):
        parts.append((read_points(base)[rows], Model(base).findings().disagreement[rows]))
    if len(new := np.setdiff1d(slots, settled.slots, assume_unique=True)):
        given = space_inputs(job.collection, mapping.media, new, job.spec.options, mapping)
        parts.append(_placed(Model(job.collection), mapping, given.channels))
    order = np.argsort(np.concatenate([settled.slots, new]), kind="stable")
    points, disagreement = (np.concatenate(it)[order] for it in zip(*parts, strict=True))
    return points, disagreement


def _placed(model: Model, mapping: Mapping[Any], inputs: list[Channel]) -> tuple[Matrix, Floats]:
    disagreement = mapping.space.disagreement([channel.features for channel in inputs])
    return model.method.points(mapping.space, inputs), disagreement


def placeable_slots(
    task: Task, own_labels: dict[Medium, MediumLabels], media: tuple[Medium, ...]
) -> Slots:
    """Those with features of one of the model's `media`, less those replaced by a later one."""
    job = task.job
    encoded = _union(labels.slots for labels in own_labels.values())
    first_new = Collection(job.base).first_slots[-1] if job.spec.addition else 0
    is_sync = job.spec.addition and job.spec.addition.sync  # which may well add nothing
    if job.spec.sources and not np.any(encoded >= (0 if is_sync else first_new)):
        last = job.skipped()[-1]
        raise MediakinError(f"Nothing usable is left. For example, {last.source}: {last.reason}.")
    if not job.spec.addition:
        return encoded

    slots = _union(own_labels[medium].slots for medium in media)
    for waiting in job.collection.objects(encoded[~np.isin(encoded, slots)].tolist()):
        task.skip(waiting.id, waiting.source, WAITS_FOR_REFIT)
    # Only now, so that an object is not lost to a replacement that turned out unusable.
    failed = {row.id for row in job.skipped()}
    # Those that the base shows have different ids, so only the others can replace any.
    base = Index(Collection(job.base))
    shown, latest = np.isin(slots, base.live_slots), dict[str, int]()
    is_shown = np.zeros(job.collection.first_slots[-1], bool)
    is_shown[slots[shown]] = True
    others = slots[~shown].tolist()
    doubtful = []  # replacements of which something could not be had
    for member, slot in zip(job.collection.objects(others), others, strict=True):
        if (earlier := base.slots_by_id.get(member.id)) is not None and is_shown[earlier]:
            latest[member.id], is_shown[earlier] = earlier, False
        if slot >= first_new and member.id in latest and member.id in failed:
            doubtful.append((member, latest[member.id], slot))
        latest[member.id] = max(slot, latest.get(member.id, slot))
    compared = np.array([slot for _, *pair in doubtful for slot in pair], np.int64)
    counts = [usable_items(job.collection, medium, compared) for medium in media]
    for member, earlier, later in doubtful:
        # A page is cut into any number of texts, so there only the last one's loss counts.
        if any(
            own[later] < (min(own[earlier], 1) if medium == "text" else own[earlier])
            for medium, own in zip(media, counts, strict=True)
        ):
            task.skip(member.id, member.source, WOULD_LOSE)
            latest[member.id] = earlier
    is_shown[list(latest.values())] = True
    return np.flatnonzero(is_shown)


def _union(slots: Iterable[Slots]) -> Slots:
    return distinct(np.concatenate([np.empty(0, np.int64), *slots]))
