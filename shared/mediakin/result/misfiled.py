"""Objects whose label, or value in a column, their neighbours speak against."""

import numpy as np

from mediakin.collection import Collection
from mediakin.numeric.blocks import Floats, Ints, in_blocks
from mediakin.numeric.matrices import narrowed
from mediakin.numeric.neighbours import largest
from mediakin.result.model import Model
from mediakin.result.placement import read_points
from mediakin.tables.column import MISSING

NEIGHBOURS = 10
# Of the neighbours, the share that must have another value, and that may have the object's own.
LEAST_SUPPORT, MOST_OWN = 0.7, 0.1
# How far beyond chance a value's objects must lie beside each other, as Cohen's kappa. A rare or
# arbitrary value is outvoted everywhere, and no sign of a mistake.
LEAST_COHERENCE = 0.4
VOTERS = 20_000  # a sample of them, so that the time grows only with the number of objects
_BLOCK_ROWS = 512


def misfiled_in(collection: Collection, codes: Ints) -> tuple[Ints, Ints, Floats]:
    """`find_misfiled` in a result's own space."""
    points = narrowed(read_points(collection))
    return find_misfiled(points, codes, Model(collection).findings().duplicate_of)


def find_misfiled(points: Floats, codes: Ints, duplicate_of: Ints) -> tuple[Ints, Ints, Floats]:
    """Their rows, the surest first; their neighbours' value; and the share that have it.

    Near-duplicates have one vote together, and none on each other.
    """
    rows = np.flatnonzero(codes != MISSING)
    voters = rows[np.unique(duplicate_of[rows], return_index=True)[1]]
    originals = np.isin(rows, voters)
    voters = np.random.default_rng(0).permutation(voters)[:VOTERS]
    # In a small collection, ten neighbours would reach into other categories.
    count = min(NEIGHBOURS, len(voters) // max(1, 2 * len(np.unique(codes[rows]))))
    count = max(count, min(NEIGHBOURS // 2, len(voters) - 1))
    if count < NEIGHBOURS // 2:
        return rows[:0], rows[:0], np.empty(0)
    known = points[voters].T

    def vote(block: slice) -> Ints:
        cosines = points[rows[block]] @ known
        nearest = voters[largest(cosines, count + 1)]
        is_own = duplicate_of[nearest] == duplicate_of[rows[block], None]
        others = np.argsort(is_own, axis=1, kind="stable")[:, :count]
        return codes[np.take_along_axis(nearest, others, axis=1)]

    votes, own = in_blocks(vote, len(rows), _BLOCK_ROWS), codes[rows]
    suggested = np.sort(votes, axis=1)[:, count // 2]  # a majority, if any, holds the middle
    support, own_support = ((votes == it[:, None]).mean(axis=1) for it in (suggested, own))

    sizes = np.bincount(own, originals)
    chance = sizes / sizes.sum()
    agreement = np.bincount(own, own_support * originals) / np.maximum(sizes, 1)
    is_coherent = agreement - chance >= LEAST_COHERENCE * (1 - chance)
    found = np.flatnonzero(
        (support >= LEAST_SUPPORT) & (own_support <= MOST_OWN) & is_coherent[own]
    )
    found = found[np.lexsort((-agreement[own[found]], own_support[found], -support[found]))]
    return rows[found], suggested[found], support[found].astype(float)
