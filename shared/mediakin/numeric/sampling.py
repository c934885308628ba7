"""Choosing the objects that a model is fitted on."""

from collections.abc import Callable, Sequence
from hashlib import sha256

import numpy as np

from mediakin.numeric.blocks import BLOCK_ROWS, Floats, Ints, Mask


def presence(features: Floats) -> Mask:
    """Which objects have this medium."""
    has: Mask = ~np.isnan(features[:, 0])
    return has


def distinct_rows(
    media: Sequence[Floats],
    order: Ints,
    limit: int,
    seen_as: Callable[[Floats], Floats] = np.asarray,
) -> Ints:
    """The first `limit` objects of `order` that are not copies of an earlier one, sorted."""
    first: dict[bytes, int] = {}
    for start in range(0, len(order), BLOCK_ROWS):
        rows = order[start : start + BLOCK_ROWS]
        # Adding 0 turns -0.0 into 0.0.
        joined = seen_as(np.hstack([features[rows] for features in media])) + 0
        for row, values in zip(rows.tolist(), joined, strict=True):
            first.setdefault(sha256(values.tobytes()).digest(), row)
        if len(first) >= limit:
            break
    return np.sort(np.array(list(first.values())[:limit], dtype=np.intp))


def medium_sample(features: Floats, limit: int, rng: np.random.Generator) -> Floats:
    """Up to `limit` different rows of the objects that have this medium."""
    order = rng.permutation(np.flatnonzero(presence(features)))
    return np.asarray(features[distinct_rows([features], order, limit)], np.float32)
