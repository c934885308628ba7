"""Which objects copy earlier ones: in each medium, and in all of their media."""

from collections.abc import Mapping
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import Slots
from mediakin.encoders.catalogue import describe
from mediakin.medium import Medium
from mediakin.numeric.blocks import Ints, Mask
from mediakin.pipeline.job import Job
from mediakin.pipeline.task import Task
from mediakin.result.model import MediumCopies
from mediakin.result.paths import COPIES
from mediakin.storage.arrayfile import read_model, write_model
from mediakin_services.mapper.copies import gathering
from mediakin_services.mapper.copies.contents import DistinctContents, Gather
from mediakin_services.mapper.copies.matching import Matches, content_marks, copies_of_objects
from mediakin_services.mapper.copies.pictures import match_pictures
from mediakin_services.mapper.copies.searched import Searched
from mediakin_services.mapper.copies.texts import match_texts
from mediakin_services.mapper.copies.vectors import VectorMatcher


class Found(NamedTuple):
    duplicate_of: Ints  # the first row that it matches in every medium
    copies: dict[Medium, MediumCopies]


def find_copies(task: Task, slots: Slots, has: Mapping[Medium, Mask]) -> Found:
    """`has` says for each medium which of the objects in `slots` have features of it."""
    store = task.job.collection.store / COPIES
    store.clear()  # a refit may leave out a medium
    copies, marks = {}, np.zeros((len(slots), len(has)), np.uint64)
    for column, (medium, present) in enumerate(has.items()):
        found = _search(task, medium, slots[present])
        write_model(store, f"{medium}.npz", found)
        rows = np.searchsorted(slots, found.slots)
        copies[medium] = copies_of_objects(len(slots), rows, found.used, found.matches)
        marks[:, column] = content_marks(len(slots), rows, found.matches.groups[found.used])
    _, firsts, kinds = np.unique(marks, return_index=True, return_inverse=True, axis=0)
    compared = marks.any(axis=1)
    return Found(np.where(compared, firsts[kinds.ravel()], np.arange(len(slots))), copies)


def _search(task: Task, medium: Medium, slots: Slots) -> Searched:
    """By the texts or pictures themselves if all objects have them, and else by their items."""
    collection, inherited = task.job.collection, _inherited(task.job, medium).among(slots)
    bases: dict[str, Gather] = {}
    if medium == "text":
        bases["texts"] = partial(gathering.add_texts, collection)
    elif medium == "image":
        bases["thumbnails"] = partial(gathering.add_thumbnails, collection)
    bases["items"] = partial(gathering.add_items, collection, medium)
    for basis, gather in bases.items():
        earlier = inherited if inherited.basis == basis else Searched.nothing(basis)
        with closing(DistinctContents(earlier, gather)) as contents:
            if gather(slots[slots > earlier.last_slot], contents.add):
                matches = _match(task, medium, basis, contents)
                return contents.searched(int(slots.max(initial=-1)), matches)
    raise AssertionError("items can always be gathered")


def _inherited(job: Job, medium: Medium) -> Searched:
    """The base's, so that a second attempt is harmless. Results of earlier releases have none."""
    store, key = Collection(job.base).store / COPIES, f"{medium}.npz"
    is_kept = not job.spec.fits and store.exists(key)
    return read_model(store, key, Searched) if is_kept else Searched.nothing()


def _match(task: Task, medium: Medium, basis: str, contents: DistinctContents) -> Matches:
    if not (known := contents.known).is_pending.any():
        return known
    if basis == "texts":
        return match_texts(contents)
    if basis == "thumbnails":
        return match_pictures(contents)
    collection = task.job.collection
    encoder = describe(collection.survey.encoders[medium])
    features = gathering.item_features(collection, medium, contents, encoder.width)
    vectors = VectorMatcher(features, encoder.standardise)
    if medium not in ("audio", "video"):
        return vectors.matches(known)
    from mediakin_services.mapper.copies.recordings import match_recordings  # loads FFmpeg

    return match_recordings(task, contents, vectors)
