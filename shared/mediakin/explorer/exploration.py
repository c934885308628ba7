"""A result's objects as columns, and the orders in which the explorer lists them."""

from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from mediakin.explorer.classes import StandingClasses
from mediakin.explorer.copies import Groups, near_duplicates, partial_copies
from mediakin.explorer.layout import read_layout
from mediakin.explorer.levels import OtherLevels
from mediakin.explorer.word_filter import WordFilter
from mediakin.medium import ALL_MEDIA, Medium
from mediakin.numeric.blocks import Floats, Ints
from mediakin.numeric.matrices import dense, narrowed
from mediakin.result.files import ResultFiles
from mediakin.result.model import ABSENT, MediumCopies
from mediakin.result.paths import CLASSIFIER, HISTORY
from mediakin.result.placement import read_points
from mediakin.result.records import COPY_COLUMNS
from mediakin.storage.spreadsheet import read_columns

# An object is ambiguous when its second membership is at least this share of its first.
AMBIGUOUS_RATIO = 0.5
DISAGREEING = 0.4  # media that have nothing to do with each other score about 0.5
NEIGHBOURS = 6
_BLOCK_CELLS = 2**20


class Exploration:
    """Objects are known by their rows. Columns are far quicker to read than `assignments`."""

    def __init__(self, result: ResultFiles) -> None:
        self.result = result
        self.clusters = {cluster.id: cluster for cluster in result.clusters}
        table = read_columns(result.assignments_table)
        self.ids = table["id"]
        self.rows_by_id = {object_id: row for row, object_id in enumerate(self.ids)}
        self.labels = np.array(table["cluster"], np.int64)
        self.confidence = np.array(table["confidence"], float)
        self.typicality = np.array(table["typicality"], float)
        self.votes: dict[Medium, Ints] = {
            medium: np.array([vote or ABSENT for vote in table[f"{medium}_vote"]], np.int64)
            for medium in ALL_MEDIA
            if f"{medium}_vote" in table
        }
        self.disagreement = np.array([score or "nan" for score in table["disagreement"]], float)
        self.duplicate_of = np.array(
            [self.rows_by_id.get(first, row) for row, first in enumerate(table["duplicate_of"])]
        )
        self.copies = {
            medium: MediumCopies(
                np.array([self.rows_by_id.get(first, ABSENT) for first in table[copy_of]]),
                np.array([score or "nan" for score in table[similarity]], float),
            )
            for medium, (copy_of, similarity) in COPY_COLUMNS.items()
            if copy_of in table
        }
        self.fits_nowhere = np.array(table["fits_nowhere"]) == "1"
        self.second_choices, self.second_ratios = _second_choices(result)
        self.layout = read_layout(result.collection)
        self.other_levels = OtherLevels(result, self.layout)
        self._classes = lru_cache(1)(lambda _versions: StandingClasses(result))

    @property
    def classes(self) -> StandingClasses:
        """Read anew after a label, a training or another level's edit, which change no table."""
        store = self.result.store
        return self._classes((store.version(HISTORY), *(store / CLASSIFIER).versions().items()))

    def votes_of(self, row: int) -> dict[Medium, int]:
        return {medium: int(own[row]) for medium, own in self.votes.items() if own[row] != ABSENT}

    @cached_property
    def words(self) -> WordFilter:
        return WordFilter(self.result)

    @cached_property
    def times_copied(self) -> dict[Medium, Ints]:
        """By row, how many objects copy it in each medium."""
        return {
            medium: np.bincount(it.originals[it.originals != ABSENT], minlength=len(self.ids))
            for medium, it in self.copies.items()
        }

    def copies_of(self, row: int) -> tuple[list[int], list[int]]:
        """The rows that it copies, wholly or in one medium, and those that copy it."""
        originals = np.array([self.duplicate_of, *(it.originals for it in self.copies.values())])
        copying = np.flatnonzero((originals == row).any(axis=0))
        copied = np.setdiff1d(originals[:, row], [ABSENT, row])
        return copied.tolist(), copying[copying != row].tolist()

    @cached_property
    def members(self) -> dict[int, list[int]]:
        """Rows by cluster: its exemplars, then from the most typical to the least."""
        ranks = 1 - self.typicality
        for cluster in self.clusters.values():
            exemplars = [self.rows_by_id[object_id] for object_id in cluster.exemplars]
            ranks[exemplars] = np.arange(-len(exemplars), 0)
        order = np.lexsort((ranks, self.labels))
        ids = np.array(list(self.clusters))
        starts, ends = np.searchsorted(self.labels[order], [ids, ids + 1])
        return {
            cluster: order[start:end].tolist()
            for cluster, start, end in zip(self.clusters, starts, ends, strict=True)
        }

    @cached_property
    def lists(self) -> dict[str, list[int]]:
        """The rows that deserve a second look, the most striking first.

        The first two go on past those that are `striking`, since no limit suits every collection.
        """
        outliers, added = np.flatnonzero(self.fits_nowhere), np.flatnonzero(self.is_added)
        return {
            "ambiguous": _highest_first(self.second_ratios),
            "disagreeing": _highest_first(self.disagreement),
            **{name: groups.rows for name, groups in self.groups.items()},
            "outliers": outliers[np.argsort(self.typicality[outliers], kind="stable")].tolist(),
            **({"added": added[np.argsort(self.typicality[added])].tolist()} if len(added) else {}),
        }

    @cached_property
    def striking(self) -> dict[str, int]:
        """How many at the start of each list pass its limit."""
        return {
            "ambiguous": int((self.second_ratios >= AMBIGUOUS_RATIO).sum()),
            "disagreeing": int((self.disagreement >= DISAGREEING).sum()),
            **{name: len(groups.rows) for name, groups in self.groups.items()},
            "outliers": int(self.fits_nowhere.sum()),
            **({"added": int(self.is_added.sum())} if self.is_added.any() else {}),
        }

    @cached_property
    def is_added(self) -> NDArray[np.bool_]:
        """By row, whether the last addition brought it. Format 1 does not tell."""
        last = self.result.info.last_addition
        first_slot = last.first_slot if last else 0
        return (self.result.slots >= first_slot) & (first_slot > 0)

    @cached_property
    def groups(self) -> dict[str, Groups]:
        return {
            "duplicates": near_duplicates(self.duplicate_of),
            "copies": partial_copies(self.copies, self.duplicate_of),
        }

    def neighbours(self, rows: list[int], among: Ints) -> list[list[int]]:
        """For each row, the others that are nearest in the clustered space, the nearest first."""
        distances = -self._points[rows] @ self._points[among].T
        nearest = np.argpartition(distances, min(NEIGHBOURS, len(among) - 1))[:, : NEIGHBOURS + 1]
        order = np.take_along_axis(distances, nearest, axis=1).argsort(axis=1, kind="stable")
        ranked = among[np.take_along_axis(nearest, order, axis=1)].tolist()
        return [
            [other for other in others if other != row][:NEIGHBOURS]
            for row, others in zip(rows, ranked, strict=True)
        ]

    @cached_property
    def _points(self) -> Floats:
        return narrowed(read_points(self.result.collection))


def _highest_first(scores: Floats) -> list[int]:
    rows = np.flatnonzero(scores > 0)
    return list(rows[np.argsort(-scores[rows], kind="stable")].tolist())


def _second_choices(result: ResultFiles) -> tuple[Ints, Floats]:
    """Each object's second cluster, and that membership over its highest."""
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
    return clusters, ratios
