"""Copies among sounds and videos. Features find the candidates, and signatures decide."""

from functools import lru_cache, partial

import msgspec
import numpy as np

from mediakin.collection.originals import Originals
from mediakin.errors import BadItemError
from mediakin.numeric.blocks import Floats, Ints
from mediakin.numeric.duplicates import HANDFUL
from mediakin.objects import Item
from mediakin.pipeline.task import Task
from mediakin.result.paths import SIGNATURES
from mediakin.storage.store import Store
from mediakin_services.mapper.copies.contents import DistinctContents
from mediakin_services.mapper.copies.matching import Matches, match
from mediakin_services.mapper.copies.signatures import (
    Signature,
    read_signature,
    signature_similarity,
)
from mediakin_services.mapper.copies.vectors import VectorMatcher

LEAST_COSINE = 0.7  # of centred features: re-encoding took none below 0.79


def match_recordings(task: Task, items: DistinctContents, vectors: VectorMatcher) -> Matches:
    """`items` holds each `Item` as MessagePack, and `vectors` has a row for each."""
    # The centre of a few recordings may lie between an original and its copy.
    least, known = LEAST_COSINE if len(items) > HANDFUL else -2, items.known
    # The result keeps signatures, since by the next addition the files may have gone.
    store = task.job.collection.store / SIGNATURES

    def compare(later: Ints, earlier: Ints) -> Floats:
        keys = _store_signatures(task, store, items, np.union1d(later, earlier))
        signature = lru_cache(16)(
            lambda at: msgspec.msgpack.decode(store.read(keys[at]), type=Signature)
        )
        found = vectors.compare(later, earlier)
        for at, pair in enumerate(zip(later.tolist(), earlier.tolist(), strict=True)):
            if all(number in keys for number in pair):
                found[at] = signature_similarity(*map(signature, pair))
        return found

    return match(known, vectors.candidates(least, known.is_pending), compare)


def _store_signatures(
    task: Task, store: Store, items: DistinctContents, wanted: Ints
) -> dict[int, str]:
    """The keys of those that could be had, by number."""
    items.load(wanted)
    by_number = {at: msgspec.msgpack.decode(items[at], type=Item) for at in wanted.tolist()}
    keys = {number: f"{item.digest}.{item.medium}" for number, item in by_number.items()}
    stored = set(store.keys())
    unread = {number: item for number, item in by_number.items() if keys[number] not in stored}
    read = task.each(partial(_read, task.job.originals()), unread.values())
    for number, signature in zip(unread, read, strict=True):
        if isinstance(signature, BadItemError):
            del keys[number]
        else:
            store.write(keys[number], signature)
    return keys


def _read(originals: Originals, item: Item) -> bytes:
    file = originals.open(item)
    if file is None:
        raise BadItemError("its file has moved or changed")
    with file:
        return msgspec.msgpack.encode(read_signature(file, item.medium))
