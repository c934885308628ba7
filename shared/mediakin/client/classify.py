"""Classifying a job's objects where they lie."""

from collections.abc import Mapping
from typing import TypeVar

import msgspec

from mediakin.classification.records import (
    MAX_LABELS_MEGABYTES,
    TOO_MANY_LABELS,
    Prediction,
    Report,
    TrainingRequest,
)
from mediakin.classification.stored import PREDICTIONS, read_predictions
from mediakin.client.connection import JSON, Connection
from mediakin.errors import MediakinError
from mediakin.options import TrainingMethod
from mediakin.protocol import MEGABYTE, JobStatus
from mediakin.result.paths import CLASSIFIER
from mediakin.tables.labels import GivenLabels, as_labels

T = TypeVar("T")


class RemoteClassification:
    def __init__(self, gateway: Connection, job_path: str) -> None:
        self._gateway = gateway
        self._path = job_path

    @property
    def labels(self) -> dict[str, str]:
        return self._gateway.get(f"{self._path}/labels", dict[str, str])

    def update_labels(self, changes: Mapping[str, str | None]) -> dict[str, str]:
        return self._send("PATCH", "/labels", dict(changes), dict[str, str])

    def train(
        self,
        labels: GivenLabels | None = None,
        *,
        label_column: str | None = None,
        method: TrainingMethod | None = None,
        size: int | None = None,
    ) -> JobStatus:
        """Start what `Result.classify` does, as a job to `wait` for."""
        given = None if labels is None else as_labels(labels)
        asked = TrainingRequest(given, method, size, label_column)
        return self._send("POST", "/classification", asked, JobStatus)

    @property
    def report(self) -> Report:
        return self._gateway.get(f"{self._path}/classification", Report)

    @property
    def predictions(self) -> list[Prediction]:
        route = f"{self._path}/files/{CLASSIFIER}/{PREDICTIONS}"
        return read_predictions(self._gateway.send("GET", route).content)

    def _send(self, verb: str, route: str, message: object, kind: type[T]) -> T:
        body = msgspec.json.encode(message)
        if len(body) > MAX_LABELS_MEGABYTES * MEGABYTE:
            raise MediakinError(TOO_MANY_LABELS)
        return self._gateway.call(verb, self._path + route, kind, body, JSON)
