"""What passes between the stages that derive text from sound and pictures.

A batch's `encode` lays out pieces of work, a unit of `derive_text` does each piece, and the
separator's `attach_texts` gives the texts to their objects.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from typing import TypeVar

import msgspec

from mediakin.encoders.cache import CACHE_FILE
from mediakin.pipeline.job import Job
from mediakin.pipeline.plan import derive_units
from mediakin.pipeline.task import Task
from mediakin.settings import CacheSettings, from_environment
from mediakin.storage.bounded_cache import BoundedCache
from mediakin.storage.store import Store

Piece = TypeVar("Piece")
Words = TypeVar("Words")


class Derived(msgspec.Struct, frozen=True):
    """The words of one item, or of one stretch of a recording."""

    slot: int
    position: int
    text: str
    times: tuple[tuple[int, float, float], ...] = ()  # as in `Item`
    place: str = ""  # if it is not the item's own, as for a page of a PDF that has no picture


def write_pieces(task: Task, pieces: Sequence[object]) -> int:
    """From `encode`. Returns the number for `BatchEncoded.derivations`."""
    for number, piece in enumerate(pieces):
        _store(task.job, task.unit.service).write_json(f"pieces/{task.unit.key}-{number:04}", piece)
    return len(pieces)


def read_piece(task: Task, kind: type[Piece]) -> Piece:
    return _store(task.job, task.unit.service).read_json(f"pieces/{task.unit.key}", kind)


def cached(job: Job, key: str, kind: type[Words], derive: Callable[[], Words]) -> Words:
    """Kept between runs beside the features, unless the job is to use no cache."""
    if not job.spec.options.cache:
        return derive()
    settings = from_environment(CacheSettings)
    path = settings.cache / CACHE_FILE
    with closing(BoundedCache(path, settings.cache_megabytes * 2**20)) as cache:
        if stored := cache.get(key):
            cache.update({}, used=[key])
        else:
            stored = msgspec.json.encode(derive())
            cache.update({key: stored})
    return msgspec.json.decode(stored, type=kind)


def write_derived(task: Task, derived: Sequence[Derived]) -> None:
    _store(task.job, task.unit.service).write_json(f"texts/{task.unit.key}", derived)


def read_derived(job: Job) -> Iterator[tuple[int, list[Derived]]]:
    """Shard by shard, in the order of the pieces."""
    by_shard = defaultdict(list)
    for unit in derive_units(job.receipts()):
        by_shard[int(unit.key.partition("-")[0])].append(unit)
    for shard, units in by_shard.items():
        pieces = (
            _store(job, it.service).read_json(f"texts/{it.key}", list[Derived]) for it in units
        )
        yield shard, list(chain.from_iterable(pieces))


def _store(job: Job, service: str) -> Store:
    return job.work / "derived" / service
