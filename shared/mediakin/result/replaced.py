"""Erasing from a result what has been replaced or removed."""

from collections.abc import Iterable

import numpy as np

from mediakin.collection import Collection
from mediakin.collection.erasing import erase_replaced, erase_slots
from mediakin.objects import WAITS_FOR_REFIT, MediaObject
from mediakin.result.files import ResultFiles
from mediakin.result.paths import CLIP_FOLDER, SIGNATURES
from mediakin.storage.store import Store


def erase_from(result: ResultFiles) -> None:
    collection = result.collection
    waiting = {row.id for row in result.skipped if row.reason == WAITS_FOR_REFIT}
    erase_replaced(collection, result.slots, waiting, _by_digest(collection))


def erase_leaving(collection: Collection, slots: Iterable[int]) -> None:
    erase_slots(collection, set(slots), _by_digest(collection))


def lost_terms(base: ResultFiles, result: ResultFiles, terms: Iterable[str]) -> set[str]:
    """Of these casefolded terms, those that only the objects had which the result has lost."""
    lost = base.collection.objects(base.slots[~np.isin(base.slots, result.slots)].tolist())
    text = "\n".join(map(_words, lost))
    found = {term for term in terms if term in text}
    for member in result.collection.objects(result.slots.tolist()):
        if not found:
            break
        own = _words(member)
        found = {term for term in found if term not in own}
    return found


def holds_replaced(result: ResultFiles) -> bool:
    """Format 1 erased nothing."""
    return result.info.format_version == 1 and any(it.replaced for it in result.info.additions)


def _by_digest(collection: Collection) -> list[Store]:
    return [collection.store / CLIP_FOLDER, collection.store / SIGNATURES, collection.originals]


def _words(member: MediaObject) -> str:
    tags = (value for item in member.items for _, value in item.tags)
    return "\n".join((member.title, member.text, member.source, *tags)).casefold()
