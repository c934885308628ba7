"""Applying edits to the model's clusters. No edit moves an object that it does not concern."""

from collections.abc import Iterable
from functools import cached_property
from itertools import zip_longest

import numpy as np
from msgspec.structs import replace

from mediakin.clustering.blocks import Ints, directions, softmax
from mediakin.editing.edits import Division, Merge, Move, Part, Rename
from mediakin.matrices import Matrix, dense, is_sparse
from mediakin.result.records import Cluster, unused_name

# Of the memberships between the parts of a split, per unit of cosine.
SHARPNESS = 12.0


class Arrangement:
    """Clusters and their columns of memberships, changed in place."""

    def __init__(
        self, clusters: list[Cluster], memberships: Matrix, points: Matrix, ids: Iterable[str]
    ) -> None:
        self.clusters = list(clusters)
        self.memberships = memberships.copy()
        self.points = points
        self._ids = ids

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {object_id: row for row, object_id in enumerate(self._ids)}

    def column_of(self, cluster_id: int | None) -> int | None:
        ids = [cluster.id for cluster in self.clusters]
        return ids.index(cluster_id) if cluster_id in ids else None

    def apply(self, edit: Rename | Merge | Division | Move) -> None:
        """After a refit, some of an edit's clusters may be gone. It applies to what is left."""
        if isinstance(edit, Rename):
            if (column := self.column_of(edit.cluster)) is not None:
                self._name(column, edit.name)
            return
        self.memberships = dense(self.memberships)
        match edit:
            case Merge():
                columns = [self.column_of(cluster_id) for cluster_id in edit.clusters]
                self._merge([column for column in columns if column is not None])
            case Division() if not is_sparse(self.points):
                self._divide(edit.parts)
            case Move(cluster=int(cluster_id)):
                self._move(self._rows(edit.objects), cluster_id, edit.name)
        self._drop_empty()

    def _rows(self, objects: Iterable[str]) -> Ints:
        return np.array([self.row_of[name] for name in objects if name in self.row_of], np.int64)

    def _name(self, column: int, name: str) -> None:
        """Names stay distinct, and the user's wins over one that a refit has made since."""
        self.clusters[column] = replace(self.clusters[column], name=name)
        for other, cluster in enumerate(self.clusters):
            if other != column and cluster.name.casefold() == name.casefold():
                self.clusters[other] = replace(cluster, name=unused_name(name, self.clusters))

    def _merge(self, columns: list[int]) -> None:
        if len(columns) < 2:
            return
        shares = self.memberships[:, columns]
        total = shares.sum(axis=1)
        outside = ~np.isin(self.memberships.argmax(axis=1), columns)
        captured = outside & (total >= self.memberships.max(axis=1))
        self.memberships[:, columns] = 0
        self.memberships[:, columns[0]] = np.where(captured, shares.max(axis=1), total)
        ranked = zip_longest(*(self.clusters[column].terms for column in columns))
        terms = dict.fromkeys(term for rank in ranked for term in rank if term)
        first = self.clusters[columns[0]]
        self.clusters[columns[0]] = replace(first, terms=tuple(terms)[: len(first.terms) or None])

    def _divide(self, parts: tuple[Part, ...]) -> None:
        labels = self.memberships.argmax(axis=1)
        by_home: dict[int, list[Part]] = {}
        for part in parts:
            if len(anchors := self._rows(part.anchors)):
                by_home.setdefault(int(np.bincount(labels[anchors]).argmax()), []).append(part)
        newest_then = max(part.id for part in parts)
        for home, residents in by_home.items():
            # A refit may have made this very split, in which case its new cluster is the part.
            home_id = self.clusters[home].id
            if home_id == parts[0].id or home_id > newest_then:
                self._share_out(home, residents, labels == home)

    def _share_out(self, home: int, parts: list[Part], is_member: np.ndarray) -> None:
        centres = np.array([self.points[self._rows(part.anchors)].mean(axis=0) for part in parts])
        nearness = softmax(SHARPNESS * (directions(self.points) @ directions(centres).T))
        whole = self.memberships[:, [home]]
        self.memberships[:, home] = 0
        shares = whole * nearness
        # Shared out softly, a member's largest part might fall below another cluster.
        lost = is_member & (shares.max(axis=1) <= self.memberships.max(axis=1))
        shares[lost] = whole[lost] * np.eye(len(parts))[nearness[lost].argmax(axis=1)]
        whole_cluster = self.clusters[home]
        columns = [home, *(self._new_column(whole_cluster) for _ in parts[1:])]
        self.memberships[:, columns] = shares
        for column, part in zip(columns, parts, strict=True):
            taken = self.column_of(part.id) not in (None, *columns)
            part_id = whole_cluster.id if taken else part.id
            self.clusters[column] = replace(whole_cluster, id=part_id, name="", terms=part.terms)
        for column, part in zip(columns, parts, strict=True):
            self._name(column, part.name)

    def _move(self, rows: Ints, cluster_id: int, name: str) -> None:
        column = self.column_of(cluster_id)
        if column is None:
            column = self._new_column(Cluster(cluster_id, "", 0, (), level=self.clusters[0].level))
            self._name(column, name)
        self.memberships[rows] = 0
        self.memberships[rows, column] = 1

    def _new_column(self, cluster: Cluster) -> int:
        self.clusters.append(cluster)
        self.memberships = np.pad(self.memberships, ((0, 0), (0, 1)))
        return len(self.clusters) - 1

    def _drop_empty(self) -> None:
        sizes = np.bincount(self.memberships.argmax(axis=1), minlength=len(self.clusters))
        self.clusters = [
            replace(cluster, size=size)
            for cluster, size in zip(self.clusters, sizes.tolist(), strict=True)
            if size
        ]
        kept = self.memberships[:, sizes > 0]
        totals = kept.sum(axis=1, keepdims=True)
        # Rows that are whole keep their very bits.
        self.memberships = np.where(np.abs(totals - 1) > 1e-6, kept / totals, kept)
