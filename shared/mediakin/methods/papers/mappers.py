"""Which of one medium's clusters stands for which of another's."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from mediakin.numeric.blocks import Floats, Ints

# From the overlaps, to the column for each row. While one is free, no two rows share a column.
Mapper = Callable[[Ints], Ints]


class Ballot(NamedTuple):
    labels: Ints  # -1 where the medium is absent
    k: int


def overlaps(ours: Ballot, theirs: Ballot) -> Ints:
    """|c_j ∩ c_h|, over the objects that have both media."""
    both = (ours.labels >= 0) & (theirs.labels >= 0)
    cells = ours.labels[both] * theirs.k + theirs.labels[both]
    return np.bincount(cells, minlength=ours.k * theirs.k).reshape(ours.k, theirs.k)


def adequacy(table: Ints) -> Floats:
    """ω[j, h] = ρ[j] * α[j, h], where α[j, h] = |c_j ∩ c_h| / |c_j| and ρ[j] = Σ_h α[j, h]²."""
    shares = table / np.maximum(table.sum(axis=1, keepdims=True), 1)
    weighted: Floats = np.square(shares).sum(axis=1, keepdims=True) * shares
    return weighted


def concentration(table: Ints) -> float:
    """The mean of ρ over both media's clusters: 1 if they match one to one."""
    if not table.any():
        return np.nan
    each_way = [adequacy(way).sum(axis=1)[way.any(axis=1)] for way in (table, table.T)]
    return float(np.concatenate(each_way).mean())


def adequacy_mapper(table: Ints) -> Ints:
    """Each row takes its most adequate column. In a conflict, the loser takes its next best."""
    rows, columns = np.unravel_index(np.argsort(-adequacy(table), None, "stable"), table.shape)
    targets: Ints = table.argmax(axis=1)
    settled, taken = set(), set()
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        if row not in settled and column not in taken:
            targets[row] = column
            settled.add(row)
            taken.add(column)
    return targets


def optimal_mapper(table: Ints) -> Ints:
    """The matching on which most objects agree."""
    targets: Ints = table.argmax(axis=1)
    rows, columns = linear_sum_assignment(table, maximize=True)
    targets[rows] = columns
    return targets


def common_clusters(
    ballots: Sequence[Ballot], ranking: Sequence[int], mapper: Mapper
) -> tuple[tuple[Ints, ...], int]:
    """Per medium, the common cluster for each of its own; and how many common ones there are.

    They are the first-ranked medium's. A medium that shares no object with it is mapped through
    one that does, and one that shares none with any keeps its own clusters.
    """
    targets: dict[int, Ints] = {}
    waiting, k = list(ranking), 0
    while waiting:
        pairs = ((ours, mapped) for mapped in targets for ours in waiting)
        meeting = ((a, b) for a, b in pairs if overlaps(ballots[a], ballots[b]).any())
        medium, reference = next(meeting, (waiting[0], None))
        waiting.remove(medium)
        if reference is None:
            targets[medium] = k + np.arange(ballots[medium].k)
            k += ballots[medium].k
        else:
            table = overlaps(ballots[medium], ballots[reference])
            targets[medium] = targets[reference][mapper(table)]
    return tuple(targets[medium] for medium in range(len(ballots))), k
