"""Choosing the objects that a model is fitted on."""

from collections.abc import Callable, Sequence
from hashlib import sha256

import numpy as np

from mediakin.numeric.blocks import BLOCK_ROWS, Floats, Ints, Mask, in_blocks


def presence(features: Floats) -> Mask:
    """Which objects have this medium."""
    has: Mask = ~np.isnan(features[:, 0])
    return has


def shuffled_rows(media: Sequence[Floats], rng: np.random.Generator) -> Ints:
    """All rows in an order that the seed and their content decide, and not their position."""
    factors = [rng.integers(2**63, size=x.shape[1], dtype=np.uint64) * 2 + 1 for x in media]

    def hashes(rows: slice) -> Ints:
        total = np.zeros(rows.stop - rows.start, np.uint64)
        for features, own in zip(media, factors, strict=True):
            bits = np.ascontiguousarray(features[rows], np.float32).view(np.uint32)
            total += (bits @ own) * presence(features[rows])
        return total

    return np.argsort(in_blocks(hashes, len(media[0])))


def distinct_rows(
    media: Sequence[Floats],
    order: Ints,
    limit: int,
    seen_as: Callable[[Floats], Floats] = np.asarray,
) -> Ints:
    """The first `limit` objects of `order` that are not copies of an earlier one."""
    first: dict[bytes, int] = {}
    for start in range(0, len(order), BLOCK_ROWS):
        rows = order[start : start + BLOCK_ROWS]
        # Adding 0 turns -0.0 into 0.0.
        joined = seen_as(np.hstack([features[rows] for features in media])) + 0
        for row, values in zip(rows.tolist(), joined, strict=True):
            first.setdefault(sha256(values.tobytes()).digest(), row)
        if len(first) >= limit:
            break
    return np.array(list(first.values())[:limit], dtype=np.intp)


def medium_sample(features: Floats, limit: int, rng: np.random.Generator) -> Floats:
    """Up to `limit` different rows of the objects that have this medium."""
    order = shuffled_rows([features], rng)
    rows = distinct_rows([features], order[presence(features)[order]], limit)
    return np.asarray(features[rows], np.float32)
