"""The classifier's files in a result. They lie under user/, so additions and refits keep them.

labels.csv        the user's labels
replaced/N.csv    earlier sets of labels, if a new set dropped or changed any
predictions.csv   from the last training
report.json       likewise
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, filterfalse

import msgspec

from mediakin.classification.records import Prediction, Report, Settings
from mediakin.errors import MediakinError
from mediakin.labels import as_labels
from mediakin.medium import MEDIA, Medium
from mediakin.result.folder import USER
from mediakin.result.records import RunInfo
from mediakin.result.revising import revising
from mediakin.spreadsheet import read_csv, write_csv
from mediakin.store import Store

FOLDER = f"{USER}/classifier"
PREDICTIONS = "predictions.csv"


class Classification:
    """A result's labels, and what was last predicted from them. Nothing is cached."""

    def __init__(self, result: Store) -> None:
        self._result = result
        self.store = result / FOLDER

    @property
    def labels(self) -> dict[str, str]:
        if not self.store.exists("labels.csv"):
            return {}
        return {row["id"]: row["label"] for row in read_csv(self.store.read("labels.csv"))}

    def replace_labels(self, labels: Mapping[str, str]) -> None:
        with revising(self._result) as draft:
            earlier = self.labels
            if not earlier.items() <= labels.items():
                names = (f"replaced/{number}.csv" for number in count(1))
                _write_labels(draft, next(filterfalse(self.store.exists, names)), earlier)
            _write_labels(draft, "labels.csv", labels)

    def update_labels(self, changes: Mapping[str, str | None]) -> dict[str, str]:
        """None takes an object's label away. Returns all of the labels."""
        with revising(self._result) as draft:
            labels = as_labels(self.labels | {str(name): new for name, new in changes.items()})
            _write_labels(draft, "labels.csv", labels)
        return labels

    @property
    def trained(self) -> bool:
        return self.store.exists("report.json")

    @property
    def report(self) -> Report:
        report = msgspec.json.decode(self._outcome("report.json"), type=Report)
        return msgspec.structs.replace(report, current=report.basis == self.basis(self.labels))

    @property
    def settings(self) -> Settings:
        return self.report.settings if self.trained else Settings()

    @property
    def predictions(self) -> list[Prediction]:
        """For the objects that had no label, in the order of assignments.csv."""
        return read_predictions(self._outcome(PREDICTIONS))

    def basis(self, labels: Mapping[str, str]) -> str:
        additions = len(self._result.read_json("run.json", RunInfo).additions)
        return hashlib.sha256(msgspec.json.encode([labels, additions], order="sorted")).hexdigest()

    def publish(
        self, report: Report, predictions: Iterable[Prediction], media: Sequence[Medium]
    ) -> None:
        """Takes no lock, so that a training does not fail because someone edits the result."""
        header = ["id", "label", "confidence", *(f"{medium}_vote" for medium in media)]
        rows = (
            [entry.id, entry.label, entry.confidence, *map(entry.votes.get, media)]
            for entry in predictions
        )
        with self.store.writing(PREDICTIONS) as file:
            write_csv(file, header, rows)
        self.store.write_json("report.json", report)

    def _outcome(self, name: str) -> bytes:
        if not self.trained:
            raise MediakinError("This result has not been classified yet. Call `classify` first.")
        return self.store.read(name)


def read_predictions(content: bytes) -> list[Prediction]:
    return [
        Prediction(
            row["id"],
            row["label"] or None,
            float(row["confidence"]),
            {medium: vote for medium in MEDIA if (vote := row.get(f"{medium}_vote"))},
        )
        for row in read_csv(content)
    ]


def _write_labels(result: Store, name: str, labels: Mapping[str, str]) -> None:
    with (result / FOLDER).writing(name) as file:
        write_csv(file, ["id", "label"], labels.items())
