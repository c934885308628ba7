"""The objects' classes as an export has them, but spelt as the labels are, which the app edits."""

from functools import cached_property
from typing import NamedTuple

from mediakin.classification.classes import object_classes
from mediakin.classification.stored import Classification
from mediakin.result.files import ResultFiles


class ObjectClass(NamedTuple):
    label: str | None = None
    source: str | None = None  # given, moved or predicted
    confidence: float | None = None  # of a prediction


class StandingClasses:
    def __init__(self, result: ResultFiles) -> None:
        self._result, self._labels = result, Classification(result.store).labels
        self.exist = bool(self._labels)

    def of(self, object_id: str) -> ObjectClass:
        return self._by_id.get(object_id, ObjectClass())

    def doubtful_first(self) -> list[tuple[str, ObjectClass]]:
        """The predictions, after their objects' ids."""
        predicted = (it for it in self._by_id.items() if it[1].source == "predicted")
        return sorted(predicted, key=lambda it: it[1].confidence or 0)

    @cached_property
    def _by_id(self) -> dict[str, ObjectClass]:
        if not (classes := object_classes(self._result)):
            return {}
        as_label = {own: label for label, own in sorted(classes.spelt.items())}
        return {
            name: ObjectClass(
                self._labels[name] if source == "given" else as_label.get(own, own),
                source,
                float(confidence) if confidence else None,
            )
            for name, (own, source, confidence) in zip(self._result.ids, classes.rows, strict=True)
            if own
        }
