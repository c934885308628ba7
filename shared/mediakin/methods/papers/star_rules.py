"""The four rules of Wives, Loh and de Oliveira (2008). Each takes the objects in their order."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from mediakin.methods.papers.similarity import ROWS_AT_ONCE, Similarity, walk
from mediakin.numeric.blocks import Floats, Ints, in_blocks

THRESHOLD_SAMPLE = 500
SHARE_LEFT_ALONE = 0.1


class Star(NamedTuple):
    centre: int
    members: Ints  # without the centre
    bonds: Floats  # each member's similarity with the object through which it joined


# A threshold of None is the rule's own choice.
Rule = Callable[[Similarity, float | None], Iterator[Star]]


def stars(similarity: Similarity, threshold: float | None) -> Iterator[Star]:
    """An unplaced object becomes a centre, and takes the unplaced ones above the threshold."""
    threshold = usual_threshold(similarity) if threshold is None else threshold
    unplaced = np.ones(len(similarity), bool)
    for centre, similarities in walk(similarity, unplaced):
        members = np.flatnonzero(unplaced & (similarities > threshold))
        unplaced[members] = False
        yield Star(centre, members, similarities[members])


def full_stars(similarity: Similarity, threshold: float | None) -> Iterator[Star]:
    """As `stars`, but a centre also takes the objects that have a star already."""
    threshold = usual_threshold(similarity) if threshold is None else threshold
    unplaced = np.ones(len(similarity), bool)
    for centre, similarities in walk(similarity, unplaced):
        members = np.flatnonzero(similarities > threshold)
        members = members[members != centre]
        unplaced[members] = False
        yield Star(centre, members, similarities[members])


def cliques(similarity: Similarity, threshold: float | None) -> Iterator[Star]:
    """As `stars`, but an object joins only if it is above the threshold with every member."""
    threshold = usual_threshold(similarity) if threshold is None else threshold
    unplaced = np.ones(len(similarity), bool)
    for centre, similarities in walk(similarity, unplaced):
        candidates = unplaced & (similarities > threshold)
        joined = []
        for member, with_member in walk(similarity, candidates):
            joined.append(member)
            candidates &= with_member > threshold
        members = np.array(joined, np.intp)
        unplaced[members] = False
        yield Star(centre, members, similarities[members])


def best_star(similarity: Similarity, threshold: float | None) -> Iterator[Star]:
    """Each unplaced object joins its nearest neighbour's star, founding one there if need be."""
    neighbours, bonds = nearest_neighbours(similarity, np.arange(len(similarity)))
    centres = np.full(len(similarity), -1)
    for row, neighbour in enumerate(neighbours.tolist()):
        if centres[row] < 0:
            target = neighbour if bonds[row] > (threshold or 0) else row
            if centres[target] < 0:
                centres[target] = target
            centres[row] = centres[target]
    order = np.argsort(centres, kind="stable")
    distinct, starts = np.unique(centres[order], return_index=True)
    for centre, rows in zip(distinct.tolist(), np.split(order, starts[1:]), strict=True):
        members = rows[rows != centre]
        yield Star(centre, members, bonds[members])


def nearest_neighbours(similarity: Similarity, rows: Ints) -> tuple[Ints, Floats]:
    """For each of `rows`, the most similar other object, and how similar it is."""

    def search(block: slice) -> Floats:
        similarities = similarity(rows[block])
        similarities[np.arange(len(similarities)), rows[block]] = -1
        return np.column_stack([similarities.argmax(axis=1), similarities.max(axis=1)])

    found = in_blocks(search, len(rows), size=2 * ROWS_AT_ONCE)
    return found[:, 0].astype(np.intp), found[:, 1].astype(np.float32)


def usual_threshold(similarity: Similarity) -> float:
    """One at which nine objects in ten have a neighbour. Similarities share no common scale."""
    count = len(similarity)
    rows = np.linspace(0, count - 1, min(count, THRESHOLD_SAMPLE)).astype(np.intp)
    _, nearest = nearest_neighbours(similarity, rows)
    # Just below, so that it holds even if all are equally near.
    return max(0.0, 0.999 * float(np.quantile(nearest, SHARE_LEFT_ALONE)))
