"""Which objects copy earlier ones: in each medium, and in all of their media."""

from collections.abc import Mapping
from contextlib import closing
from typing import NamedTuple

import numpy as np

from mediakin.collection.features import Slots
from mediakin.encoders.catalogue import describe
from mediakin.medium import Medium
from mediakin.numeric.blocks import Ints, Mask
from mediakin.pipeline.task import Task
from mediakin.result.model import MediumCopies
from mediakin_services.mapper.copies import gathering
from mediakin_services.mapper.copies.contents import DistinctContents
from mediakin_services.mapper.copies.matching import Matches, content_marks, copies_of_objects
from mediakin_services.mapper.copies.pictures import match_pictures
from mediakin_services.mapper.copies.texts import match_texts
from mediakin_services.mapper.copies.vectors import VectorMatcher


class Found(NamedTuple):
    duplicate_of: Ints  # the first row that it matches in every medium
    copies: dict[Medium, MediumCopies]


def find_copies(task: Task, slots: Slots, has: Mapping[Medium, Mask]) -> Found:
    """`has` says for each medium which of the objects in `slots` have features of it."""
    copies, marks = {}, np.zeros((len(slots), len(has)), np.uint64)
    for column, (medium, present) in enumerate(has.items()):
        with closing(DistinctContents()) as contents:
            matches = _match(task, medium, slots[present], contents)
            rows, used = np.flatnonzero(present)[contents.rows], np.array(contents.used)
        copies[medium] = copies_of_objects(len(slots), rows, used, matches)
        marks[:, column] = content_marks(len(slots), rows, matches.groups[used])
    _, firsts, kinds = np.unique(marks, return_index=True, return_inverse=True, axis=0)
    compared = marks.any(axis=1)
    return Found(np.where(compared, firsts[kinds.ravel()], np.arange(len(slots))), copies)


def _match(task: Task, medium: Medium, slots: Slots, contents: DistinctContents) -> Matches:
    """Fills `contents` with what is compared."""
    collection = task.job.collection
    encoder = describe(collection.survey.encoders[medium])
    if not len(slots):
        return Matches.none()
    if medium == "text" and gathering.add_texts(collection, slots, contents):
        return match_texts(contents) if contents else Matches.none()
    if medium == "image" and gathering.add_thumbnails(collection, slots, contents):
        return match_pictures(contents) if contents else Matches.none()
    contents.clear()
    features = gathering.add_items(collection, medium, slots, contents, encoder.width)
    vectors = VectorMatcher(features, encoder.standardise)
    if medium not in ("audio", "video"):
        return vectors.matches()
    from mediakin_services.mapper.copies.recordings import match_recordings  # loads FFmpeg

    return match_recordings(task, contents, vectors)
