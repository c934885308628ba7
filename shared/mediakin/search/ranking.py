"""From aims to ranked objects. The index proposes candidates, which are then scored in full."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mediakin.clustering.blocks import Floats
from mediakin.features import Slots
from mediakin.medium import Medium
from mediakin.search.index import Index

# An object can lead by its media together and yet be first in none.
SPARE_CANDIDATES = 100


class Match(NamedTuple):
    slot: int
    score: float
    medium: Medium
    row: int  # of its best part, in that medium's index


def rank(
    index: Index,
    aims: Mapping[Medium, Floats],
    weights: Floats,
    bonuses: Mapping[int, float],
    count: int,
) -> list[Match]:
    """Each example takes an object's best part, and the object scores their weighted mean.

    `aims` have a row per example, and `bonuses` are added by slot.
    """
    shares = weights / weights.sum()
    proposed = [
        index.medium(medium).nearest(shares @ aim, count + SPARE_CANDIDATES)
        for medium, aim in aims.items()
    ]
    slots: Slots = np.unique(np.concatenate([*proposed, np.array(list(bonuses), np.int64)]))

    media, rows, owners, tables = [], [], [], []
    for medium, aim in aims.items():
        part_index = index.medium(medium)
        rows.append(found := part_index.rows_of(slots))
        media += [medium] * len(found)
        owners.append(part_index.owners.slots[found])
        # An example says nothing of a medium that it does not reach.
        tables.append(np.where(aim.any(axis=1), part_index.vectors.take(found) @ aim.T, np.nan))
    table, owner, row = np.concatenate(tables), np.concatenate(owners), np.concatenate(rows)

    order = np.lexsort((-np.nan_to_num(table) @ shares, owner))  # each object's best part first
    slots, starts = np.unique(owner[order], return_index=True)
    if not len(slots):
        return []
    scores = np.nan_to_num(np.fmax.reduceat(table[order], starts)) @ shares
    scores += [bonuses.get(slot, 0) for slot in slots.tolist()]
    best = order[starts]
    return [
        Match(int(slots[i]), float(scores[i]), media[best[i]], int(row[best[i]]))
        for i in np.argsort(-scores, kind="stable")[:count]
    ]
