"""The stage that all four clusterers begin with: one batch of items to features."""

from functools import partial

from mediakin.collection import Collection
from mediakin.encoders import catalogue
from mediakin.encoders.base import CaptionReader, Encoded
from mediakin.encoders.cache import FeatureCache
from mediakin.errors import BadItemError, SilenceError
from mediakin.features import write_batch
from mediakin.medium import as_medium
from mediakin.objects import Item
from mediakin.pipeline.job import open_item
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import Counts
from mediakin.settings import CacheSettings, from_environment
from mediakin.store import Store


def encode(task: Task) -> Counts:
    collection = task.job.collection
    medium = as_medium(task.unit.service)
    encoder = collection.survey.encoders[medium]
    batch = collection.batch(medium, task.unit.part)
    distinct = {item.digest: item for *_, item in batch}

    cache = _open_cache(encoder, collection) if task.job.spec.options.cache else None
    cached = cache.get(distinct) if cache else {}
    fresh = _encode_items(task, encoder, [distinct[key] for key in distinct if key not in cached])
    encoded = {digest: value for digest, value in fresh.items() if isinstance(value, Encoded)}
    if cache and encoded:
        cache.put(encoded)

    outcomes = fresh | cached
    usable: dict[tuple[int, int], Encoded] = {}
    for slot, position, media_object, item in batch:
        outcome = outcomes[item.digest]
        if isinstance(outcome, Encoded):
            usable[slot, position] = _with_caption(outcome, item.caption, encoder, collection)
        elif not (item.incidental and isinstance(outcome, SilenceError)):
            task.skip(media_object.id, item.source, str(outcome))
    emphases = {(slot, position): item.emphasis for slot, position, _, item in batch}
    write_batch(collection, medium, task.unit.part, usable, emphases)
    return {"usable": len(usable), "encoded": len(encoded), "cached": len(cached)}


def _open_cache(encoder: str, collection: Collection) -> FeatureCache:
    settings = from_environment(CacheSettings)
    fingerprint = catalogue.features_fingerprint(encoder, collection)
    return FeatureCache(settings.cache, settings.cache_megabytes * 2**20, fingerprint)


def _encode_items(task: Task, encoder: str, items: list[Item]) -> dict[str, Encoded | BadItemError]:
    collection = task.job.collection
    if items:
        # Here, so that a model that fails is not blamed on an item.
        catalogue.load(encoder, collection)
    outcomes = task.each(partial(_encode_item, encoder, collection, task.job.work), items)
    return {item.digest: outcome for item, outcome in zip(items, outcomes, strict=True)}


def _encode_item(encoder: str, collection: Collection, work: Store, item: Item) -> Encoded:
    with open_item(item, work) as content:
        return catalogue.load(encoder, collection).encode(content)


def _with_caption(encoded: Encoded, caption: str, name: str, collection: Collection) -> Encoded:
    """After the cache, which knows only the content: one picture may have many captions."""
    if caption and name in catalogue.FITTED_DECLARATIONS:
        encoder = catalogue.load(name, collection)
        if isinstance(encoder, CaptionReader):
            return encoder.attach(encoded, caption)
    return encoded
