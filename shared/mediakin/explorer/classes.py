"""A result's labels, and the predictions that still stand beside them."""

from mediakin.classification.records import Prediction
from mediakin.classification.stored import Classification


class StandingClasses:
    """A prediction lapses when its object gets a label, or no object has its label any more."""

    def __init__(self, stored: Classification) -> None:
        self._labels = stored.labels
        self.exist = bool(self._labels)
        known = set(self._labels.values())
        self._predictions = {
            it.id: it
            for it in (stored.predictions if stored.trained else ())
            if it.label in known and it.id not in self._labels
        }

    def of(self, object_id: str) -> tuple[str | None, float | None]:
        """Its class, and the confidence if that is a prediction."""
        if prediction := self._predictions.get(object_id):
            return prediction.label, prediction.confidence
        return self._labels.get(object_id), None

    def doubtful_first(self) -> list[Prediction]:
        return sorted(self._predictions.values(), key=lambda it: it.confidence)
