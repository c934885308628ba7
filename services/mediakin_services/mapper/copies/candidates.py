"""Which pairs are worth comparing: a few for each item, however many resemble it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mediakin.numeric.blocks import (
    BLOCK_ROWS,
    Floats,
    Ints,
    exact_directions,
    in_blocks,
    serial_blas,
)

CANDIDATES = 3  # the original is the nearest for 92% of copies or more, and among three for 98%
LEAF = 1024
# Each tree parts some copies from their originals, and seldom the same ones as another.
TREES = 8


class Pairs(NamedTuple):
    later: Ints
    earlier: Ints
    scores: Floats


def best_pairs(found: list[Pairs], most: int = CANDIDATES) -> Pairs:
    """For each later item, its `most` highest-scoring pairs, the best first."""
    none = Pairs(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32))
    later, earlier, scores = map(np.concatenate, zip(none, *found, strict=True))
    _, once = np.unique(later << 32 | earlier, return_index=True)
    order = once[np.lexsort((-scores[once], later[once]))]
    order = order[np.arange(len(order)) - np.searchsorted(later[order], later[order]) < most]
    return Pairs(later[order], earlier[order], scores[order])


def nearest_earlier(vectors: Floats, least: float) -> Pairs:
    """Each vector's nearest earlier ones with a cosine of `least` or more.

    A large collection is searched within the leaves of random projection trees.
    """
    vectors, rng = exact_directions(vectors), np.random.default_rng(0)
    rows = np.arange(len(vectors))
    with serial_blas():
        if len(rows) <= TREES * LEAF:
            return best_pairs(list(_compare_all(vectors, rows, least)))
        best = best_pairs([])
        for _ in range(TREES):
            leaves = _leaves(vectors, rows, rng)
            best = best_pairs(
                [best, *(p for it in leaves for p in _compare_all(vectors, it, least))]
            )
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


def _compare_all(vectors: Floats, rows: Ints, least: float) -> Iterator[Pairs]:
    own, step = vectors[rows], BLOCK_ROWS // 4
    for start in range(0, len(rows), step):
        cosines = own[start : start + step] @ own[: start + step].T
        later = np.arange(len(cosines))
        cosines[:, start:][later[:, None] <= later] = -np.inf
        for _ in range(CANDIDATES):
            earlier = cosines.argmax(axis=1)
            scores = cosines[later, earlier]
            if not (near := scores >= least).any():
                break
            yield Pairs(rows[start + later[near]], rows[earlier[near]], scores[near])
            cosines[later, earlier] = -np.inf
