"""Choosing the objects that a report holds, so that its size does not grow with the collection."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mediakin.medium import Medium
from mediakin.result.reader import Result

GALLERY_OBJECTS = 1200  # over all clusters
# A clip takes far longer to make than a thumbnail: so many per cluster, and so many in all.
CLIPS: dict[Medium, tuple[int, int]] = {"audio": (4, 100), "video": (3, 36)}
# An object is ambiguous when its second membership is at least this share of its first.
AMBIGUOUS_RATIO = 0.5
_BLOCK_ROWS = 8192


@dataclass(frozen=True)
class SecondChoices:
    clusters: NDArray[np.int64]  # (objects,): ids
    ratios: NDArray[np.float32]  # (objects,): that membership over the highest

    def ambiguous(self) -> list[int]:
        """Rows, the closest call first."""
        rows = np.flatnonzero(self.ratios >= AMBIGUOUS_RATIO)
        return [int(row) for row in rows[np.argsort(-self.ratios[rows], kind="stable")]]


def second_choices(result: Result) -> SecondChoices:
    ids = np.array([cluster.id for cluster in result.clusters])
    clusters = np.empty(len(result.memberships), np.int64)
    ratios = np.empty(len(clusters), np.float32)
    for start in range(0, len(clusters), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        block = np.array(result.memberships[rows])
        highest = block.max(axis=1)
        np.put_along_axis(block, block.argmax(axis=1, keepdims=True), 0, axis=1)
        clusters[rows] = ids[block.argmax(axis=1)]
        ratios[rows] = block.max(axis=1) / highest
    return SecondChoices(clusters, ratios)


def galleries(result: Result) -> dict[int, list[int]]:
    """Rows by cluster: its exemplars, then an even spread from its most typical to its least."""
    assignments = result.assignments
    members: dict[int, list[int]] = {cluster.id: [] for cluster in result.clusters}
    for row in sorted(range(len(assignments)), key=lambda row: -assignments[row].typicality):
        members[assignments[row].cluster].append(row)
    quota = _fair_quota([len(rows) for rows in members.values()], GALLERY_OBJECTS)
    for cluster in result.clusters:
        ranks = {object_id: rank for rank, object_id in enumerate(cluster.exemplars)}
        rows = sorted(members[cluster.id], key=lambda row: ranks.get(result.ids[row], len(ranks)))
        exemplars, rest = rows[: len(ranks)][:quota], rows[len(ranks) :]
        spread = np.linspace(0, len(rest) - 1, min(len(rest), quota - len(exemplars)))
        members[cluster.id] = exemplars + [rest[round(index)] for index in spread]
    return members


def playable_rows(result: Result, members: dict[int, list[int]], medium: Medium) -> list[int]:
    """The rows that get a clip: the first with that medium in each gallery, taking turns."""
    per_cluster, in_all = CLIPS[medium]
    having = [
        [row for row in rows if medium in result.assignments[row].votes]
        for rows in members.values()
    ]
    return [rows[turn] for turn in range(per_cluster) for rows in having if turn < len(rows)][
        :in_all
    ]


def _fair_quota(sizes: list[int], budget: int) -> int:
    """The most that each cluster may take, if what small ones leave goes to the others."""
    quotas = range(1, budget + 1)
    return bisect_right(quotas, budget, key=lambda quota: sum(min(size, quota) for size in sizes))
