"""Ranking objects: the index proposes candidates, which are then scored in full."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mediakin.collection.features import Slots
from mediakin.medium import Medium
from mediakin.numeric.blocks import Floats
from mediakin.search.index import MediumIndex

# An object can lead by its media together and yet be first in none.
SPARE_CANDIDATES = 100


class Match(NamedTuple):
    slot: int
    score: float
    part: tuple[Medium, int] | None  # its best one, by its row in that medium's index
    weak: bool = False
    grade: float | None = None  # if the query's words could be judged

    @property
    def quality(self) -> float:
        """From 0 to 1. Without a grade it is the score, a cosine that is 1 for the same content."""
        return round(min(max(self.score, 0), 1) if self.grade is None else self.grade, 4)


def rank(
    indexes: Mapping[Medium, MediumIndex],
    query_vectors: Mapping[Medium, Floats],
    weights: Floats,
    bonuses: Mapping[int, float],
    count: int,
) -> list[Match]:
    """Each example takes an object's best part, and the object scores their weighted mean.

    `query_vectors` have a row per example, and `bonuses` are added by slot. Returns all
    candidates by rising slot. The best `count` are among them.
    """
    shares = weights / weights.sum()
    proposed = [
        indexes[medium].nearest(shares @ query, count + SPARE_CANDIDATES)
        for medium, query in query_vectors.items()
    ]
    slots: Slots = np.unique(np.concatenate([*proposed, np.array(list(bonuses), np.int64)]))

    media, rows, owners, tables = [], [], [], []
    for medium, query in query_vectors.items():
        part_index = indexes[medium]
        rows.append(found := part_index.rows_of(slots))
        media += [medium] * len(found)
        owners.append(part_index.owners.slots[found])
        # An example says nothing of a medium that it does not reach.
        tables.append(np.where(query.any(axis=1), part_index.vectors.take(found) @ query.T, np.nan))
    table, owner, row = np.concatenate(tables), np.concatenate(owners), np.concatenate(rows)

    order = np.lexsort((-np.nan_to_num(table) @ shares, owner))  # each object's best part first
    slots, starts = np.unique(owner[order], return_index=True)
    if not len(slots):
        return []
    scores = np.nan_to_num(np.fmax.reduceat(table[order], starts)) @ shares
    scores += [bonuses.get(slot, 0) for slot in slots.tolist()]
    best = order[starts]
    parts = zip([media[at] for at in best.tolist()], row[best].tolist(), strict=True)
    return list(map(Match, slots.tolist(), scores.tolist(), parts))
