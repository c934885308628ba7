"""Choosing the objects that a report holds, so that its size does not grow with the collection."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np
from numpy.typing import NDArray

from mediakin.matrices import dense
from mediakin.medium import Medium
from mediakin.result.reader import Result

GALLERY_OBJECTS = 1200  # over all clusters
GALLERIES = 400  # of the largest clusters
LIST_OBJECTS = 96
# A clip takes far longer to make than a thumbnail: so many per gallery, and so many in all.
CLIPS: dict[Medium, tuple[int, int]] = {"audio": (4, 100), "video": (3, 36)}
# An object is ambiguous when its second membership is at least this share of its first.
AMBIGUOUS_RATIO = 0.5
_BLOCK_CELLS = 2**20


@dataclass(frozen=True)
class SecondChoices:
    clusters: NDArray[np.int64]  # (objects,): ids
    ratios: NDArray[np.float32]  # (objects,): that membership over the highest

    def ambiguous(self) -> list[int]:
        """Rows, the closest call first."""
        rows = np.flatnonzero(self.ratios >= AMBIGUOUS_RATIO)
        return [int(row) for row in rows[np.argsort(-self.ratios[rows], kind="stable")]]


class Sample:
    """Rows of a result, the same each time that it is asked."""

    def __init__(self, result: Result) -> None:
        self.second_choices = _second_choices(result)
        self.members = _galleries(result)
        whole_lists = {"ambiguous": self.second_choices.ambiguous()}
        self.totals = {name: len(rows) for name, rows in whole_lists.items()}
        self.lists = {name: rows[:LIST_OBJECTS] for name, rows in whole_lists.items()}
        groups = [*self.members.values(), *self.lists.values()]
        self.rows = set(chain(*groups))
        self.playable = {medium: _playable_rows(result, groups, medium) for medium in CLIPS}


def _second_choices(result: Result) -> SecondChoices:
    ids = np.array([cluster.id for cluster in result.clusters])
    clusters = np.empty(result.memberships.shape[0], np.int64)
    ratios = np.empty(len(clusters), np.float32)
    step = max(1, _BLOCK_CELLS // len(ids))
    for start in range(0, len(clusters), step):
        rows = slice(start, start + step)
        block = dense(result.memberships[rows]).copy()
        highest = block.max(axis=1)
        np.put_along_axis(block, block.argmax(axis=1, keepdims=True), 0, axis=1)
        clusters[rows] = ids[block.argmax(axis=1)]
        ratios[rows] = block.max(axis=1) / highest
    return SecondChoices(clusters, ratios)


def _galleries(result: Result) -> dict[int, list[int]]:
    """Rows by cluster: its exemplars, then an even spread from its most typical to its least."""
    assignments = result.assignments
    members: dict[int, list[int]] = {cluster.id: [] for cluster in result.clusters}
    for row in sorted(range(len(assignments)), key=lambda row: -assignments[row].typicality):
        members[assignments[row].cluster].append(row)
    for small in sorted(members, key=lambda cluster: -len(members[cluster]))[GALLERIES:]:
        members[small] = []
    quota = _fair_quota([len(rows) for rows in members.values()], GALLERY_OBJECTS)
    for cluster in result.clusters:
        ranks = {object_id: rank for rank, object_id in enumerate(cluster.exemplars)}
        rows = sorted(members[cluster.id], key=lambda row: ranks.get(result.ids[row], len(ranks)))
        exemplars, rest = rows[: len(ranks)][:quota], rows[len(ranks) :]
        spread = np.linspace(0, len(rest) - 1, min(len(rest), quota - len(exemplars)))
        members[cluster.id] = exemplars + [rest[round(index)] for index in spread]
    return members


def _playable_rows(result: Result, groups: Iterable[list[int]], medium: Medium) -> list[int]:
    """The rows that get a clip: the first with that medium in each group, taking turns.

    What the budget leaves goes to bare recordings, which without a clip have nothing to show.
    """
    per_group, in_all = CLIPS[medium]
    queues = []
    for rows in groups:
        having = [row for row in rows if medium in result.assignments[row].votes]
        bare = [row for row in having[per_group:] if [*result.assignments[row].votes] == ["audio"]]
        queues.append(having[:per_group] + bare)
    turns = chain.from_iterable(zip_longest(*queues))
    return list(dict.fromkeys(row for row in turns if row is not None))[:in_all]


def _fair_quota(sizes: list[int], budget: int) -> int:
    """The most that each cluster may take, if what small ones leave goes to the others."""
    quotas = range(1, budget + 1)
    return bisect_right(quotas, budget, key=lambda quota: sum(min(size, quota) for size in sizes))
