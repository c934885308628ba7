"""Applying edits to the model's clusters. No edit moves an object that it does not concern."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain, compress, zip_longest

import numpy as np
from msgspec.structs import replace

from mediakin.numeric.blocks import Ints, exact_directions, in_blocks, softmax
from mediakin.numeric.matrices import Matrix, dense, is_sparse
from mediakin.result.edits import (
    Division,
    Edit,
    Merging,
    Moving,
    Renaming,
    SplitPart,
    Teaching,
)
from mediakin.result.lesson import Lesson
from mediakin.result.records import Cluster, unused_name

# Of the memberships between the parts of a split, per unit of cosine.
SHARPNESS = 12.0
NAME_ANCHORS = 200  # objects; enough to tell where most of a cluster went
JOINER = " + "  # between typed names whose objects have come together


def typed_in(name: str, typed: Iterable[str]) -> list[str]:
    """The names, of those that users have typed, of which a cluster's name is made."""
    if name in (typed := set(typed)):
        return [name]
    held = [each for each in typed if f"{JOINER}{each}{JOINER}" in f"{JOINER}{name}{JOINER}"]
    return sorted(held, key=lambda each: (name.index(each), each))


def anchors_of(ids: Sequence[str], rows: Ints) -> tuple[str, ...]:
    """The ids of an even sample of a cluster's rows."""
    return tuple(ids[row] for row in rows[:: len(rows) // NAME_ANCHORS + 1].tolist())


class Replay:
    """Clusters and their columns of memberships, changed in place. `points` is read on demand."""

    def __init__(
        self,
        clusters: list[Cluster],
        memberships: Matrix,
        points: Callable[[], Matrix],
        ids: Iterable[str],
        lesson: Lesson | None = None,
    ) -> None:
        self.clusters = list(clusters)
        self.memberships = memberships
        self.typed: set[str] = set()  # by the edits so far
        self.moved: set[str] = set()  # the objects that they have placed
        self.regrouped: set[int] = set()  # the clusters that they have merged or split
        self.corrected: set[int] = set()  # those too, and the ones that they have moved objects to
        self.lesson = lesson
        self._read_points = points
        self._ids = ids

    @cached_property
    def points(self) -> Matrix:
        return self._read_points()

    @property
    def labels(self) -> Ints:
        return np.asarray(self.memberships.argmax(axis=1))

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {object_id: row for row, object_id in enumerate(self._ids)}

    def column_of(self, cluster_id: int | None) -> int | None:
        ids = [cluster.id for cluster in self.clusters]
        return ids.index(cluster_id) if cluster_id in ids else None

    def apply(self, edit: Edit) -> None:
        """After a refit, some of an edit's clusters may be gone. It applies to what is left."""
        if isinstance(edit, Renaming):
            self._rename(edit)
            return
        self.memberships, before = dense(self.memberships).copy(), self.labels
        match edit:
            case Merging():
                columns = [self.column_of(cluster_id) for cluster_id in edit.clusters]
                self._merge([column for column in columns if column is not None])
            case Division() if not is_sparse(self.points):
                self._divide(edit.parts)
            case Moving(cluster=int(cluster_id)):
                self._move(self.rows(edit.objects), cluster_id, edit)
            case Teaching() if self.lesson:
                self._follow(self.lesson)
        self.corrected |= self.regrouped
        self._drop_empty(before, () if isinstance(edit, Division) else edit.replaces)

    def _rename(self, edit: Renaming) -> None:
        column = self.column_of(edit.cluster)
        if (column is None or not self.clusters[column].size) and len(
            rows := self.rows(edit.anchors)
        ):
            heir = self.clusters[at := int(np.bincount(self.labels[rows]).argmax())]
            if not heir.is_named:  # the user gave a category's name more recently
                column = at
                self.typed.update([heir.name] * heir.is_category)
        if column is not None:
            kept = [name for name in self._typed_names(column) if name not in edit.replaces]
            self.typed.add(edit.name)
            self._name(column, [*kept, edit.name])

    def _typed_names(self, column: int) -> list[str]:
        return typed_in(self.clusters[column].name, self.typed)

    def rows(self, objects: Iterable[str]) -> Ints:
        return np.array([self.row_of[name] for name in objects if name in self.row_of], np.int64)

    def _name(self, column: int, typed: list[str]) -> None:
        """Names stay distinct, and the user's wins over one that a refit has made since."""
        name = JOINER.join(dict.fromkeys(typed))
        self.clusters[column] = replace(self.clusters[column], name=name)
        for other, cluster in enumerate(self.clusters):
            if other != column and cluster.name.casefold() == name.casefold():
                self.clusters[other] = replace(cluster, name=unused_name(name, self.clusters))

    def _merge(self, columns: list[int]) -> None:
        if len(columns) < 2:
            return
        shares = self.memberships[:, columns]
        total = shares.sum(axis=1)
        outside = ~np.isin(self.labels, columns)
        captured = outside & (total >= self.memberships.max(axis=1))
        self.memberships[:, columns] = 0
        self.memberships[:, columns[0]] = np.where(captured, shares.max(axis=1), total)
        ranked = zip_longest(*(self.clusters[column].terms for column in columns))
        terms = dict.fromkeys(term for rank in ranked for term in rank if term)
        first = self.clusters[columns[0]]
        self.regrouped.add(first.id)
        kept = tuple(terms)[: len(first.terms) or None]
        self.clusters[columns[0]] = replace(first, terms=kept, strength=None)

    def _divide(self, parts: tuple[SplitPart, ...]) -> None:
        labels = self.labels
        by_home: dict[int, list[SplitPart]] = {}
        for part in parts:
            if len(anchors := self.rows(part.anchors)):
                by_home.setdefault(int(np.bincount(labels[anchors]).argmax()), []).append(part)
        newest_then = max(part.id for part in parts)
        for home, residents in by_home.items():
            # A refit may have made this very split, in which case its new cluster is the part.
            home_id = self.clusters[home].id
            if home_id == parts[0].id or (
                home_id > newest_then and not self.clusters[home].is_category
            ):
                self._share_out(home, residents, labels == home)

    def _share_out(self, home: int, parts: list[SplitPart], is_member: np.ndarray) -> None:
        centres = np.array([self.points[self.rows(part.anchors)].mean(axis=0) for part in parts])
        nearness = softmax(
            SHARPNESS * (exact_directions(self.points) @ exact_directions(centres).T)
        )
        whole = self.memberships[:, [home]]
        self.memberships[:, home] = 0
        shares = whole * nearness
        # Shared out softly, a member's largest part might fall below another cluster.
        lost = is_member & (shares.max(axis=1) <= self.memberships.max(axis=1))
        shares[lost] = whole[lost] * np.eye(len(parts))[nearness[lost].argmax(axis=1)]
        whole_cluster, typed = self.clusters[home], self._typed_names(home)
        columns = [home, *(self._new_column(whole_cluster) for _ in parts[1:])]
        self.memberships[:, columns] = shares
        for column, part in zip(columns, parts, strict=True):
            taken = self.column_of(part.id) not in (None, *columns)
            part_id = whole_cluster.id if taken else part.id
            self.clusters[column] = replace(
                whole_cluster,
                id=part_id,
                name="",
                terms=part.terms,
                strength=None,
                is_category=False,
                is_named=False,
            )
            self.regrouped.add(part_id)
        for column, part in zip(columns, parts, strict=True):
            name = unused_name(part.name, self.clusters)
            self.clusters[column] = replace(self.clusters[column], name=name)
        if whole_cluster.is_category:
            self.clusters[home] = replace(
                self.clusters[home], is_category=True, is_named=whole_cluster.is_named
            )
            self._name(home, [whole_cluster.name])
        elif typed:
            self._name(home, typed)

    def _move(self, rows: Ints, cluster_id: int, edit: Moving) -> None:
        column = self.column_of(cluster_id)
        if column is None:  # but its name may have followed its objects to another
            bearers = (at for at in range(len(self.clusters)) if edit.name in self._typed_names(at))
            heirs = (
                at
                for at, it in enumerate(self.clusters)
                if it.is_category and (it.succeeds == cluster_id or it.name == edit.name)
            )
            column = next(chain(bearers, heirs), None)
        if column is None:
            column = self._new_column(Cluster(cluster_id, "", 0, (), level=self.clusters[0].level))
            self._name(column, [edit.name])
        if edit.typed:
            self.typed.add(edit.name)
        self.memberships[rows] = 0
        self.memberships[rows, column] = 1
        self.moved.update(edit.objects)
        self.corrected.add(self.clusters[column].id)

    def _follow(self, lesson: Lesson) -> None:
        """Objects go where the lesson puts them, if that is a cluster which the user corrected."""
        standing = {cluster.id: column for column, cluster in enumerate(self.clusters)}
        kept = [at for at, cluster_id in enumerate(lesson.clusters) if cluster_id in standing]
        if not kept:
            return
        columns = np.array([standing[lesson.clusters[at]] for at in kept])
        boundaries, points = lesson.boundaries.select(np.array(kept)), self.points
        chosen = columns[boundaries.labels(points)]
        drawing = [standing[it] for it in lesson.drawing if it in standing]
        drawn = np.isin(chosen, drawing) & (chosen != self.labels)
        drawn[self.rows(self.moved)] = False
        if len(rows := np.flatnonzero(drawn)):
            self.memberships[rows] = 0
            self.memberships[np.ix_(rows, columns)] = in_blocks(
                lambda block: softmax(boundaries.scores(points[rows[block]])), len(rows)
            )

    def _new_column(self, cluster: Cluster) -> int:
        self.clusters.append(cluster)
        self.memberships = np.pad(self.memberships, ((0, 0), (0, 1)))
        return len(self.clusters) - 1

    def _drop_empty(self, before: Ints, replaced: tuple[str, ...]) -> None:
        """The typed name of an emptied cluster follows its objects, unless it was given up."""
        labels = self.labels
        sizes = np.bincount(labels, minlength=len(self.clusters))
        for emptied in np.intersect1d(np.flatnonzero(sizes == 0), before).tolist():
            if names := self._typed_names(emptied):
                heir = int(np.bincount(labels[before == emptied]).argmax())
                names = [*self._typed_names(heir), *names]
                self.clusters[emptied] = replace(self.clusters[emptied], name="")
                self._name(heir, [name for name in names if name not in replaced] or names)
        # A category that was empty already stays, for later objects.
        stays = np.array([cluster.is_category for cluster in self.clusters])
        stays[before] = False
        stays |= sizes > 0
        self.clusters = [
            replace(cluster, size=size)
            for cluster, size in compress(zip(self.clusters, sizes.tolist(), strict=True), stays)
        ]
        kept = self.memberships[:, stays]
        totals = kept.sum(axis=1, keepdims=True)
        # Rows that still sum to 1 are not divided, which could change their last bits.
        self.memberships = np.where(np.abs(totals - 1) > 1e-6, kept / totals, kept)
