"""What the last refit learnt from the user's corrections. It is replayed like an edit."""

from dataclasses import dataclass

from mediakin.collection import Collection
from mediakin.methods.steering.partition import PinnedBoundaries
from mediakin.result.paths import LESSON
from mediakin.storage.arrayfile import read_model


@dataclass(frozen=True)
class Lesson:
    place: int  # of its `Teaching` in the history
    boundaries: PinnedBoundaries
    clusters: tuple[int, ...]  # the id for each of their columns
    drawing: tuple[int, ...]  # those that were corrected, and so may take objects from others


def read_lesson(collection: Collection) -> Lesson | None:
    store = collection.store
    return read_model(store, LESSON, Lesson) if store.exists(LESSON) else None
