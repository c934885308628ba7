"""Which clusters of a refit are the earlier ones, and what became of the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mediakin.numeric.blocks import Ints

# Less than this share of a cluster going elsewhere is drift at its edge, not an event.
SUBSTANTIAL = 0.25


@dataclass(frozen=True)
class Lineage:
    """Between the columns of an earlier clustering and of a later one."""

    heirs: dict[int, int]  # the later column that an earlier one continues as
    appeared: list[int]  # later columns made mostly of added objects, or of small shares of several
    split: dict[int, list[int]]  # an earlier column's later parts
    merged: dict[int, list[int]]  # a later column's earlier parts
    dissolved: list[int]  # earlier columns that went to no later one in particular


def trace(before: Ints, after: Ints, earlier_k: int, later_sizes: Ints) -> Lineage:
    """`before` and `after` are the columns of the objects that both clusterings have."""
    table = np.zeros((earlier_k, len(later_sizes)), np.int64)
    np.add.at(table, (before, after), 1)
    given = table / np.maximum(table.sum(axis=1, keepdims=True), 1)  # of the earlier cluster
    made_up = table / np.maximum(later_sizes, 1)  # of the later one, added objects included

    heirs = {
        earlier: later
        for earlier, later in enumerate(table.argmax(axis=1).tolist())
        if table[:, later].argmax() == earlier and given[earlier, later] >= SUBSTANTIAL
    }
    offspring = made_up > 0.5
    absorbed = given > 0.5
    for earlier, later in heirs.items():
        offspring[earlier, later] = absorbed[earlier, later] = True
    split = dict(_several(offspring))
    merged = dict(_several(absorbed.T))
    later_known = {*heirs.values(), *merged, *(part for parts in split.values() for part in parts)}
    earlier_known = {*heirs, *split, *(part for parts in merged.values() for part in parts)}
    return Lineage(
        heirs,
        [later for later in range(len(later_sizes)) if later not in later_known],
        split,
        merged,
        [earlier for earlier in range(earlier_k) if earlier not in earlier_known],
    )


def _several(links: np.ndarray) -> Iterator[tuple[int, list[int]]]:
    for row, linked in enumerate(links):
        if linked.sum() > 1:
            yield row, np.flatnonzero(linked).tolist()
