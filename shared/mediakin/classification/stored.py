"""The classifier's files in a result. They lie under user/, so additions and refits keep them.

labels.csv        the user's labels
predictions.csv   from the last training
report.json       likewise
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence, Set
from pathlib import Path

import msgspec

from mediakin.classification.records import Prediction, Report
from mediakin.errors import MediakinError
from mediakin.medium import ALL_MEDIA, Medium
from mediakin.options import TrainingOptions
from mediakin.result.folder import is_result
from mediakin.result.history import History, Relabelling, stored_labels
from mediakin.result.paths import CLASSIFIER, LABEL_TABLE, RUN, TOP_LEVEL, UNFINISHED
from mediakin.result.records import RunInfo
from mediakin.result.revising import revising
from mediakin.storage.spreadsheet import read_columns, read_csv, write_csv
from mediakin.storage.store import Store
from mediakin.tables.labels import as_labels
from mediakin.words.counting import counted

PREDICTIONS = "predictions.csv"
_REPORT = "report.json"
_HEADER = b"id,label,confidence"


class Classification:
    """A result's labels, and what was last predicted from them. Nothing is cached."""

    def __init__(self, result: Store) -> None:
        self._result = result
        self.store = result / CLASSIFIER
        self.entry: int | None = None  # in the history, of the last change made through this object

    @property
    def labels(self) -> dict[str, str]:
        return stored_labels(self._result)

    def replace_labels(self, labels: Mapping[str, str]) -> None:
        with revising(self._result) as revised:
            earlier = stored_labels(revised)
            changes: dict[str, str | None] = dict.fromkeys(
                name for name in earlier if name not in labels
            )
            self._record(
                revised,
                changes | {name: new for name, new in labels.items() if earlier.get(name) != new},
            )

    def update_labels(self, changes: Mapping[str, str | None]) -> dict[str, str]:
        """None takes an object's label away. Returns all of the labels."""
        given = as_labels(changes)
        for name, label in changes.items():
            if isinstance(label, str) and str(name) not in given:
                raise MediakinError(
                    f"The label of {name} is blank. To take it away, give none (null)."
                )
        with revising(self._result) as revised:
            self._record(revised, {str(name): given.get(str(name)) for name in changes})
            return stored_labels(revised)

    def _record(self, revised: Store, changes: dict[str, str | None]) -> None:
        if changes:
            history = History(revised)
            self.entry = relabel(revised, history, stored_labels(revised), Relabelling(changes))
            history.write(revised)

    @property
    def trained(self) -> bool:
        return self.store.exists(_REPORT)

    @property
    def report(self) -> Report:
        report = msgspec.json.decode(self._outcome(_REPORT), type=Report)
        return msgspec.structs.replace(report, current=report.basis == self.basis(self.labels))

    @property
    def settings(self) -> TrainingOptions:
        return self.report.settings if self.trained else TrainingOptions()

    @property
    def predictions(self) -> list[Prediction]:
        """For the objects that had no label, in the order of assignments.csv."""
        return read_predictions(self._outcome(PREDICTIONS))

    def basis(self, labels: Mapping[str, str]) -> str:
        additions = self._result.read_json(RUN, RunInfo).additions
        last = (additions[-1].number or len(additions)) if additions else 0
        return hashlib.sha256(msgspec.json.encode([labels, last], order="sorted")).hexdigest()

    def publish(
        self, report: Report, predictions: Iterable[Prediction], media: Sequence[Medium]
    ) -> None:
        header = ["id", "label", "confidence", *(f"{medium}_vote" for medium in media)]
        rows = (
            [entry.id, entry.label, entry.confidence, *map(entry.votes.get, media)]
            for entry in predictions
        )
        with revising(self._result) as revised:
            with (revised / CLASSIFIER).writing(PREDICTIONS) as file:
                write_csv(file, header, rows)
            (revised / CLASSIFIER).write_json(_REPORT, report)

    def forget(self, ids: Set[str]) -> None:
        """Take these objects out of every file. The caller holds the result's lock."""
        if ids & (labels := self.labels).keys():
            write_labels(self._result, labels | dict.fromkeys(ids))
        if not self.trained:
            return
        columns = read_columns(self.store.read(PREDICTIONS))
        rows = (row for row in zip(*columns.values(), strict=True) if row[0] not in ids)
        with self.store.writing(PREDICTIONS) as file:
            write_csv(file, list(columns), rows)
        report = self.report
        suspects = [it for it in report.suspects if it.id not in ids]
        label_next = [name for name in report.label_next if name not in ids]
        self.store.write_json(
            _REPORT, msgspec.structs.replace(report, suspects=suspects, label_next=label_next)
        )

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
            {medium: vote for medium in ALL_MEDIA if (vote := row.get(f"{medium}_vote"))},
        )
        for row in read_csv(content)
    ]


def relabel(
    result: Store,
    history: History,
    earlier: Mapping[str, str],
    changes: Relabelling,
) -> int:
    """Store the changed labels, and return their entry. The caller writes the history."""
    write_labels(result, {**earlier, **changes.labels})
    return history.record(changes, _described(changes.labels))


def write_labels(result: Store, labels: Mapping[str, str | None]) -> None:
    with result.writing(LABEL_TABLE) as file:
        write_csv(file, ["id", "label"], (row for row in labels.items() if row[1]))


def _described(changes: Mapping[str, str | None]) -> str:
    given = [label for label in changes.values() if label]
    steps = []
    if given:
        steps.append(
            f"label {counted(len(given), 'object')}" + f" {given[0]!r}" * (len(set(given)) == 1)
        )
    if len(given) < len(changes):
        steps.append(f"remove {counted(len(changes) - len(given), 'label')}")
    description = " and ".join(steps)
    return description[0].upper() + description[1:]


def check_destination(out: Path, labels: Path | None) -> None:
    """Refuse a path at which the user's work, or a file of any result, would be lost."""
    if out.is_dir():
        raise MediakinError(f"{out} is a folder. Name a file for the predictions.")
    if labels and out.exists() and out.samefile(labels):
        raise MediakinError(f"{out} holds the labels. Name another file for the predictions.")
    real = out.resolve()
    for entry in (real, *real.parents):
        if entry.name.casefold() in {*TOP_LEVEL, UNFINISHED} and is_result(entry.parent):
            raise MediakinError(f"{out} is a result's own. Name another file for the predictions.")
    if out.is_file():
        with out.open("rb") as file:
            start = file.read(len(_HEADER))
        if start not in (b"", _HEADER):
            raise MediakinError(
                f"{out} holds something other than predictions. Name another file, or delete it."
            )
