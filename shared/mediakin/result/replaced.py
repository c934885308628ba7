"""Erasing from a result what its additions have replaced."""

from mediakin.collection.erasing import erase_replaced
from mediakin.objects import WAITS_FOR_REFIT
from mediakin.result.files import ResultFiles
from mediakin.result.paths import CLIP_FOLDER, SIGNATURES


def erase_from(result: ResultFiles) -> None:
    collection = result.collection
    waiting = {row.id for row in result.skipped if row.reason == WAITS_FOR_REFIT}
    by_digest = [
        collection.store / CLIP_FOLDER,
        collection.store / SIGNATURES,
        collection.originals,
    ]
    erase_replaced(collection, result.slots, waiting, by_digest)


def holds_replaced(result: ResultFiles) -> bool:
    """Format 1 erased nothing."""
    return result.info.format_version == 1 and any(it.replaced for it in result.info.additions)
