"""Which pairs are worth comparing: a few for each item, however many resemble it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mediakin.numeric.blocks import (
    Floats,
    Ints,
    Mask,
    exact_directions,
    in_blocks,
    serial_blas,
)

CANDIDATES = 3  # the original is the nearest for 92% of copies or more, and among three for 98%
LEAF = 1024
# Each tree parts some copies from their originals, and seldom the same ones as another.
TREES = 8
_COSINES_AT_ONCE = 2**18  # which fit in the processor's cache
_FEWEST_ROWS = 16  # in a product, or reading the other side would take all of its time


class Pairs(NamedTuple):
    later: Ints
    earlier: Ints
    scores: Floats

    def where(self, kept: Mask) -> "Pairs":
        return Pairs(self.later[kept], self.earlier[kept], self.scores[kept])


def best_pairs(found: list[Pairs], most: int = CANDIDATES) -> Pairs:
    """For each later item, its `most` highest-scoring pairs, the best first."""
    none = Pairs(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32))
    later, earlier, scores = map(np.concatenate, zip(none, *found, strict=True))
    _, once = np.unique(later << 32 | earlier, return_index=True)
    order = once[np.lexsort((-scores[once], later[once]))]
    order = order[np.arange(len(order)) - np.searchsorted(later[order], later[order]) < most]
    return Pairs(later[order], earlier[order], scores[order])


def nearest_earlier(vectors: Floats, least: float, pending: Mask) -> Pairs:
    """For the pending vectors, the nearest earlier ones with a cosine of `least` or more.

    For very many, the search stays within the leaves of random projection trees.
    """
    vectors, rng = exact_directions(vectors), np.random.default_rng(0)
    rows = np.arange(len(vectors))
    with serial_blas():
        if np.count_nonzero(pending) <= TREES * LEAF:
            return best_pairs(list(_compare(vectors, rows, pending, least)))
        best = best_pairs([])
        for _ in range(TREES):
            leaves = _leaves(vectors, rows, rng)
            found = (p for it in leaves for p in _compare(vectors[it], it, pending[it], least))
            best = best_pairs([best, *found])
    return best


def _leaves(vectors: Floats, rows: Ints, rng: np.random.Generator) -> Iterator[Ints]:
    if len(rows) <= LEAF:
        yield np.sort(rows)
        return
    one, other = vectors[rng.choice(rows, 2, replace=False)]
    along = in_blocks(lambda block: vectors[rows[block]] @ (one - other), len(rows))
    order = np.argpartition(along, len(rows) // 2)
    for half in np.split(rows[order], [len(rows) // 2]):
        yield from _leaves(vectors, half, rng)


def _compare(vectors: Floats, rows: Ints, pending: Mask, least: float) -> Iterator[Pairs]:
    """Each vector that is pending with all before it. `rows` are their numbers."""
    places, step = np.flatnonzero(pending), max(_FEWEST_ROWS, _COSINES_AT_ONCE // max(len(rows), 1))
    for start in range(0, len(places), step):
        later = places[start : start + step]
        first, end = later[0], later[-1] + 1
        cosines = vectors[later] @ vectors[:end].T
        cosines[:, first:][later[:, None] <= np.arange(first, end)] = -np.inf
        each = np.arange(len(later))
        for _ in range(CANDIDATES):
            earlier = cosines.argmax(axis=1)
            scores = cosines[each, earlier]
            if not (near := scores >= least).any():
                break
            yield Pairs(rows[later], rows[earlier], scores).where(near)
            cosines[each, earlier] = -np.inf
