"""The order in which copies are reviewed, so that no large group hides the others."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mediakin.medium import Medium
from mediakin.numeric.blocks import Ints, Mask
from mediakin.numeric.neighbours import connected
from mediakin.result.model import ABSENT, MediumCopies

SHOWN_TOGETHER = 6  # of one group: about a line of the gallery


class Groups(NamedTuple):
    rows: list[int]  # in the order of review
    group_of: Ints  # by row
    sizes: Ints  # of each row's group


def near_duplicates(duplicate_of: Ints) -> Groups:
    return _by_group(duplicate_of, np.zeros(len(duplicate_of), bool))


def partial_copies(copies: Mapping[Medium, MediumCopies], duplicate_of: Ints) -> Groups:
    """Those that copy only some media of an object, each after that object. Texts come last."""
    rows = np.arange(len(duplicate_of))
    originals, sharing = rows.copy(), np.full(len(rows), np.inf)
    by_text = np.zeros(len(rows), bool)
    for medium in sorted(copies, key="text".__eq__):
        own = np.where(copies[medium].originals == ABSENT, rows, copies[medium].originals)
        sizes = np.bincount(own)[own]
        # A listing with a placeholder and another's text belongs beside that other.
        closer = (own != rows) & (duplicate_of == rows) & (sizes < sharing)
        originals[closer], sharing[closer] = own[closer], sizes[closer]
        by_text[closer] = medium == "text"
    groups = connected(len(rows), rows, originals)
    return _by_group(groups, ~np.isin(groups, groups[(originals != rows) & ~by_text]))


def _by_group(groups: Ints, late: Mask) -> Groups:
    """The first few of each group, the largest groups first; then the rest of the large ones."""
    sizes = np.bincount(groups)[groups]
    order = np.lexsort((groups, -sizes, late))
    order = order[sizes[order] > 1]
    starts = np.flatnonzero(np.diff(groups[order], prepend=ABSENT))
    places = np.arange(len(order)) - np.repeat(starts, sizes[order[starts]])
    rows = order[np.argsort(places >= SHOWN_TOGETHER, kind="stable")]
    return Groups(rows.tolist(), groups, sizes)
