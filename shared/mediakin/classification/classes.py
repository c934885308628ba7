"""Every object's class, from its label, the user's edits, the classifier and the categories."""

from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from functools import cache, cached_property

from mediakin.classification.stored import Classification
from mediakin.result.edits import Moving
from mediakin.result.files import ResultFiles
from mediakin.result.history import History, Relabelling
from mediakin.result.misfiled import misfiled_in
from mediakin.result.placement import place
from mediakin.result.records import Cluster
from mediakin.result.tables import DECIMALS
from mediakin.result.writing import edits_at, start_replay
from mediakin.tables.column import Column, Heading, coded, make_column

Cells = tuple[str, str, str]  # a class, its source and the confidence in it
NO_CLASS: Cells = ("", "", "")


def object_classes(result: ResultFiles) -> "Classes | None":
    """None if the result has neither labels nor categories."""
    stored = Classification(result.store)
    levels = (at for at, level in enumerate(result.hierarchy) for it in level if it.is_category)
    level = next(levels, None)
    if level is None and not (stored.labels or stored.trained):
        return None
    return Classes(result, stored, result.info.level if level is None else level)


def class_columns(result: ResultFiles, taken: Container[str]) -> list[Column]:
    if not (classes := object_classes(result)):
        return []

    def column(name: str, type_name: str, cells: Callable[[], Iterator[str]]) -> Column:
        """Worked out when it is read, so that a filter on another column does not wait for it."""
        # Many manifests have a `label` of their own, which keeps its name.
        while name in taken:
            name = f"result_{name}"
        made = cache(lambda: make_column(name, type_name, *coded(cells())))
        heading = Heading(name, "number" if type_name == "float64" else "category", type_name)
        return Column(heading, lambda part: getattr(made(), part))

    return [
        column("label", "category", lambda: (it[0] for it in classes.rows)),
        column("label_source", "category", lambda: (it[1] for it in classes.rows)),
        column("label_confidence", "float64", lambda: (it[2] for it in classes.rows)),
        column("label_suspected", "bool", lambda: (str(bool(it)).lower() for it in classes.doubts)),
        column("label_suggested", "category", lambda: iter(classes.doubts)),
    ]


class Classes:
    """`level` is that of the categories, whichever one is shown."""

    def __init__(self, result: ResultFiles, stored: Classification, level: int) -> None:
        self._result, self._level, self._labels = result, level, stored.labels
        self._report = stored.report if stored.trained else None
        self._stored, self._history = stored, History(result.store)
        self._fitted = {it.id: it for it in result.hierarchy[level]}
        self._edits = edits_at(result.collection, self._history, level)

    @cached_property
    def rows(self) -> list[Cells]:
        """The last label or move; else the prediction; else the cluster, if it is a category."""
        clusters, placed = self._placed
        of_cluster = list(map(self._class_of, clusters))
        categories = {own for own, it in zip(of_cluster, clusters, strict=True) if it.is_category}
        predictions = {it.id: it for it in self._stored.predictions} if self._report else {}
        learnt = set(map(self.spelt.get, self._report.classes)) if self._report else set()
        moved = self._moved_last()

        def cells(name: str, column: int, confidence: float, is_edited: bool) -> Cells:
            own = of_cluster[column]
            if name in moved and own:
                return own, "moved", ""
            if name in self._labels:
                return self.spelt[self._labels[name]], "given", ""
            by_cluster = (own, "predicted", str(confidence)) if own in categories else NO_CLASS
            # The last training may have had classes that no label has any more.
            prediction = predictions.get(name)
            if not (prediction and (label := self.spelt.get(prediction.label or ""))):
                return by_cluster
            # The classifier knows neither the edits nor the categories that have no examples.
            is_overruled = (is_edited or name in moved) and bool({own, label} & categories)
            if is_overruled or (own in categories and own not in learnt):
                return by_cluster
            return label, "predicted", str(prediction.confidence)

        return [cells(name, *it) for name, it in zip(self._result.ids, placed, strict=True)]

    @cached_property
    def doubts(self) -> list[str]:
        """What each given label looks like instead, to the last training or to its neighbours."""
        given = [label * (source == "given") for label, source, _ in self.rows]
        codes, classes = coded(given)
        rows, suggested, _ = misfiled_in(self._result.collection, codes)
        ids = self._result.ids
        found = {ids[row]: classes[code] for row, code in zip(rows, suggested, strict=True)}
        for it in self._report.suspects if self._report else ():
            if self._labels.get(it.id) == it.label and it.suggested in self.spelt:
                found[it.id] = self.spelt[it.suggested]
        return [
            found[name] if own and found.get(name, own) != own else ""
            for name, own in zip(ids, given, strict=True)
        ]

    @cached_property
    def _placed(self) -> tuple[list[Cluster], list[tuple[int, float, bool]]]:
        """The clusters; and each object's, its confidence, and whether an edit put it there."""
        collection, fitted = self._result.collection, [*self._fitted.values()]
        placement = place(collection, self._level)
        replay = start_replay(collection, placement, fitted, self._edits)
        confidences = replace(placement, memberships=replay.memberships).confidence
        return replay.clusters, [
            (column, round(confidence, DECIMALS), replay.clusters[column].id != fitted[before].id)
            for column, confidence, before in zip(
                replay.labels.tolist(),
                confidences.tolist(),
                placement.labels.tolist(),
                strict=True,
            )
        ]

    @cached_property
    def spelt(self) -> dict[str, str]:
        """Each label's class. One that spells a given name, in any case, is that category."""
        now = {it.id: it.name for it in self._placed[0]}
        named = {
            it.name.casefold(): now.get(it.id, it.name)
            for it in self._fitted.values()
            if it.is_named
        }
        return {label: named.get(label.casefold(), label) for label in set(self._labels.values())}

    def _class_of(self, cluster: Cluster) -> str:
        """A category of examples is spelt as they are, whatever it is called now."""
        fitted = self._fitted.get(cluster.id, cluster)
        if cluster.is_category:
            return cluster.name if fitted.is_named else fitted.name
        return self.spelt.get(cluster.name, "")

    def _moved_last(self) -> set[str]:
        """The objects that the user has moved, and not labelled since."""
        moves = {at: edit for at, edit in self._edits if isinstance(edit, Moving)}
        moved: set[str] = set()
        for at, entry in enumerate(self._history.entries):
            if at in moves:
                moved.update(moves[at].objects)
            elif isinstance(entry.edit, Relabelling) and not entry.undone:
                moved.difference_update(name for name, it in entry.edit.labels.items() if it)
        return moved
