"""Choosing the objects that a model is fitted on."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from mediakin.clustering.blocks import BLOCK_ROWS, Floats, Ints, Mask


def presence(features: Floats) -> Mask:
    """Which objects have this medium."""
    has: Mask = ~np.isnan(features[:, 0])
    return has


def distinct_rows(media: Sequence[Floats], order: Ints, limit: int) -> Ints:
    """The first `limit` objects of `order` that are not copies of an earlier one, sorted."""
    first: dict[bytes, int] = {}
    for start in range(0, len(order), BLOCK_ROWS):
        rows = order[start : start + BLOCK_ROWS]
        joined = np.hstack([features[rows] for features in media])
        for row, values in zip(rows.tolist(), joined, strict=True):
            first.setdefault(blake2b(values.tobytes(), digest_size=12).digest(), row)
        if len(first) >= limit:
            break
    return np.sort(np.array(list(first.values())[:limit], dtype=np.intp))
