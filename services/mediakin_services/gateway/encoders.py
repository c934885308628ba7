"""Encoding queries in child processes, which keep their models warm and may die of a bad file."""

import threading
from typing import TYPE_CHECKING

from mediakin.errors import MediakinError
from mediakin.pipeline.process import ChildProcess, ProcessDiedError
from mediakin.search.query import QueryFile

if TYPE_CHECKING:
    from mediakin.search.encoding import Reading, Sensed

# For one example. The first one on a machine may have to download and build its model.
PATIENCE_SECONDS = 280


class QueryEncoders:
    """Texts have a process of their own, so that none waits for a video."""

    def __init__(self) -> None:
        self._texts, self._files = _Encoder(), _Encoder()

    def sense(self, reading: "Reading", example: str | QueryFile) -> "list[Sensed]":
        try:
            return (self._texts if isinstance(example, str) else self._files).sense(
                reading, example
            )
        except ProcessDiedError as error:
            name = "the text" if isinstance(example, str) else example.name
            raise MediakinError(
                f"Cannot search by {name}: it crashed or stalled the process that read it."
            ) from error


class _Encoder:
    """Its process starts on first use, and ends with the gateway's."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._child: ChildProcess | None = None

    def sense(self, reading: "Reading", example: str | QueryFile) -> "list[Sensed]":
        from mediakin.search.encoding import sense

        with self._lock:
            if not (self._child and self._child.alive):
                self._child = ChildProcess()
            watchdog = threading.Timer(PATIENCE_SECONDS, self._child.kill)
            watchdog.daemon = True
            watchdog.start()
            try:
                return self._child.call(sense, reading, example)
            finally:
                watchdog.cancel()
