"""Choosing the objects that a report holds, so that its size does not grow with the collection."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import chain, zip_longest

import numpy as np

from mediakin.explorer.exploration import Exploration
from mediakin.medium import Medium

GALLERY_OBJECTS = 1200  # over all clusters
GALLERIES = 400  # of the largest clusters
LIST_OBJECTS = 96
# A clip takes far longer to make than a thumbnail: so many per gallery, and so many in all.
CLIPS: dict[Medium, tuple[int, int]] = {"audio": (4, 100), "video": (3, 36)}


class ReportSample:
    """Rows of a result, the same each time that it is asked."""

    def __init__(self, explored: Exploration) -> None:
        self.members = _galleries(explored)
        self.lists = {name: rows[:LIST_OBJECTS] for name, rows in explored.lists.items()}
        groups = [*self.members.values(), *self.lists.values()]
        self.rows = sorted(set(chain(*groups)))
        self.playable = {medium: _playable_rows(explored, groups, medium) for medium in CLIPS}


def _galleries(explored: Exploration) -> dict[int, list[int]]:
    """Rows by cluster: its exemplars, then an even spread from its most typical to its least."""
    members = dict(explored.members)
    for small in sorted(members, key=lambda cluster: -len(members[cluster]))[GALLERIES:]:
        members[small] = []
    quota = _fair_quota([len(rows) for rows in members.values()], GALLERY_OBJECTS)
    for cluster, rows in members.items():
        count = len(explored.clusters[cluster].exemplars)
        exemplars, rest = rows[:count][:quota], rows[count:]
        spread = np.linspace(0, len(rest) - 1, min(len(rest), quota - len(exemplars)))
        members[cluster] = exemplars + [rest[round(index)] for index in spread]
    return members


def _playable_rows(explored: Exploration, groups: Iterable[list[int]], medium: Medium) -> list[int]:
    """The rows that get a clip: the first with that medium in each group, taking turns.

    What the budget leaves goes to further videos, and to bare recordings, which without a clip
    have nothing to show.
    """
    if medium not in explored.votes:
        return []
    per_group, in_all = CLIPS[medium]
    queues = []
    for rows in groups:
        having = [row for row in rows if medium in explored.votes_of(row)]
        further = [
            row
            for row in having[per_group:]
            if medium == "video" or [*explored.votes_of(row)] == ["audio"]
        ]
        queues.append(having[:per_group] + further)
    turns = chain.from_iterable(zip_longest(*queues))
    return list(dict.fromkeys(row for row in turns if row is not None))[:in_all]


def _fair_quota(sizes: list[int], budget: int) -> int:
    """The most that each cluster may take, if what small ones leave goes to the others."""
    quotas = range(1, budget + 1)
    return bisect_right(quotas, budget, key=lambda quota: sum(min(size, quota) for size in sizes))
