"""What all four clusterers do with a batch of items."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from mediakin.collection import Collection
from mediakin.collection.features import write_batch
from mediakin.encoders import catalogue
from mediakin.encoders.base import Encoded, Encoder
from mediakin.encoders.cache import FeatureCache
from mediakin.encoders.devices import default_device
from mediakin.encoders.model_encoder import ModelEncoder, Prepared
from mediakin.errors import BadItemError, ContentGoneError
from mediakin.media.fonts import content_key, undrawn_text
from mediakin.medium import as_medium
from mediakin.objects import Item
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import BatchEncoded
from mediakin.settings import CacheSettings, from_environment
from mediakin.storage.digests import open_as_listed
from mediakin.storage.store import Store

Encoding = Encoded | BadItemError


def encode_batch(
    task: Task, adjust: Callable[[Item, Encoding], Encoding | None] = lambda _, found: found
) -> BatchEncoded:
    """`adjust` may change each item's outcome, also a cached one. None skips it unreported."""
    collection = task.job.collection
    medium = as_medium(task.unit.service)
    encoder = collection.survey.encoders[medium]
    batch = collection.batch(medium, task.unit.key)
    items = [item for *_, item in batch]
    device = catalogue.usable_device(encoder, task.job.spec.device or default_device())
    cache = _open_cache(encoder, collection, device) if task.job.spec.options.cache else None
    keys = {item.digest: content_key(item) for item in items}
    found_before = cache.get(keys.values()) if cache else {}
    cached = {digest: found_before[key] for digest, key in keys.items() if key in found_before}
    fresh, gone = _encode_items(task, encoder, device, [i for i in items if i.digest not in cached])
    encoded = {digest: value for digest, value in fresh.items() if isinstance(value, Encoded)}
    if cache and encoded:
        cache.put({keys[digest]: value for digest, value in encoded.items()})
    by_digest = fresh | cached
    usable: dict[tuple[int, int], Encoded] = {}
    for slot, position, member, item in batch:
        found = adjust(item, gone.get(item) or by_digest[item.digest])
        if isinstance(found, Encoded):
            usable[slot, position] = found
            if item.uses_fonts and (reason := _undrawn_text(item, task.job.work)):
                task.skip(member.id, item.source, reason)
        elif found:
            task.skip(member.id, item.source, str(found))
    emphases = {(slot, position): item.emphasis for slot, position, _, item in batch}
    write_batch(collection, medium, task.unit.key, usable, emphases)
    return BatchEncoded(len(usable), len(encoded), len(cached))


def _undrawn_text(item: Item, work: Store) -> str:
    # The cache may have had the features of a file that has gone since.
    with suppress(ContentGoneError), open_as_listed(item, work) as content:
        return undrawn_text(content)
    return ""


def _open_cache(encoder: str, collection: Collection, device: str | None) -> FeatureCache:
    settings = from_environment(CacheSettings)
    fingerprint = catalogue.features_fingerprint(encoder, collection, device)
    return FeatureCache(settings.cache, settings.cache_megabytes * 2**20, fingerprint)


def _encode_items(
    task: Task, encoder: str, device: str | None, items: list[Item]
) -> tuple[dict[str, Encoding], dict[Item, ContentGoneError]]:
    """Each content's encoding, from one of the items that still has it, and those that do not."""
    by_digest: dict[str, Encoding] = {}
    gone: dict[Item, ContentGoneError] = {}
    while distinct := {item.digest: item for item in items}.values():
        for item, found in zip(
            distinct, _encode(task, encoder, device, list(distinct)), strict=True
        ):
            if isinstance(found, ContentGoneError):
                gone[item] = found
            else:
                by_digest[item.digest] = found
        items = [item for item in items if item.digest not in by_digest and item not in gone]
    return by_digest, gone


def _encode(task: Task, name: str, device: str | None, items: list[Item]) -> Iterable[Encoding]:
    load = partial(catalogue.load, name, task.job.collection, device)
    encoder = load()  # here, so that a model that fails is not blamed on an item
    if not (device and isinstance(encoder, ModelEncoder)) or task.isolate_items:
        return task.each(partial(_encode_item, load, task.job.work), items)
    outcomes = list(task.each(partial(_prepare_item, encoder, task.job.work), items))
    encoded = iter(encoder.encode_prepared([it for it in outcomes if isinstance(it, Prepared)]))
    return [next(encoded) if isinstance(it, Prepared) else it for it in outcomes]


def _encode_item(load: Callable[[], Encoder], work: Store, item: Item) -> Encoded:
    with open_as_listed(item, work) as content:
        return load().encode(content)


def _prepare_item(encoder: ModelEncoder, work: Store, item: Item) -> Prepared:
    with open_as_listed(item, work) as content:
        return encoder.prepare(content)
