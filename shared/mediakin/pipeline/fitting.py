"""The stage before `encode` for encoders that learn from the collection, such as TF-IDF."""

import heapq
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from typing import BinaryIO

from mediakin.collection import Collection
from mediakin.encoders import catalogue
from mediakin.encoders.base import Reading
from mediakin.encoders.declaration import fingerprint
from mediakin.errors import BadItemError
from mediakin.media.fonts import content_key
from mediakin.medium import Medium, as_medium
from mediakin.objects import Item
from mediakin.pipeline.task import Task
from mediakin.settings import CacheSettings, from_environment
from mediakin.storage.arrayfile import write_model
from mediakin.storage.bounded_cache import BoundedCache
from mediakin.storage.digests import open_as_listed
from mediakin.storage.store import Store

SAMPLED_ITEMS = 4000
SHARE_OF_CACHE = 1 / 64


def fit_encoder(task: Task) -> None:
    collection = task.job.collection
    medium = as_medium(task.unit.service)
    name = collection.survey.encoders[medium]
    sample = ItemSample(task, medium)
    store, key = collection.store, catalogue.fitted_key(name)
    if not task.job.spec.options.cache:
        write_model(store, key, catalogue.fit(name, sample))
        return
    cache_key = fingerprint(catalogue.describe(name).fingerprint, sample.identity)
    with closing(_open_cache()) as cache:
        if fitted := cache.get(cache_key):
            store.write(key, fitted)
        else:
            write_model(store, key, catalogue.fit(name, sample))
        # An item that could not be read may be readable next time, and would change the fit.
        if not sample.met_bad_item:
            cache.update({cache_key: store.read(key)})


class ItemSample:
    """The items with the lowest digests: a random draw that no order, name or copy can change."""

    def __init__(self, task: Task, medium: Medium) -> None:
        self._task = task
        self._items = _lowest_digests(task.job.collection, medium)
        self.language = task.job.collection.survey.language
        self.captions = [item.caption for item in self._items if item.caption]
        self.identity = (self.language, [(content_key(it), it.caption) for it in self._items])
        self.met_bad_item = False

    def read(
        self, reader: Callable[[BinaryIO], Reading], most: int | None = None
    ) -> Iterator[Reading]:
        return islice(self._readings(reader), most)

    def _readings(self, reader: Callable[[BinaryIO], Reading]) -> Iterator[Reading]:
        distinct = {item.digest: item for item in self._items}.values()
        for outcome in self._task.each(partial(_read_item, reader, self._task.job.work), distinct):
            if isinstance(outcome, BadItemError):
                self.met_bad_item = True  # it is reported when its turn comes to be encoded
            else:
                yield outcome


def _lowest_digests(collection: Collection, medium: Medium) -> list[Item]:
    lowest: dict[tuple[str, str], Item] = {}
    for shard, counts in enumerate(collection.survey.shards):
        if medium in counts:
            items = (item for each in collection.shard(shard) for item in each.items)
            lowest |= {
                (it.digest, it.caption): it for it in items if it.medium == medium and it.digest
            }
            lowest = {key: lowest[key] for key in heapq.nsmallest(SAMPLED_ITEMS, lowest)}
    return list(lowest.values())


def _read_item(reader: Callable[[BinaryIO], Reading], work: Store, item: Item) -> Reading:
    with open_as_listed(item, work) as content:
        return reader(content)


def _open_cache() -> BoundedCache:
    settings = from_environment(CacheSettings)
    max_bytes = int(settings.cache_megabytes * 2**20 * SHARE_OF_CACHE)
    return BoundedCache(settings.cache / "fitted.sqlite", max_bytes)
