"""A child process for work on untrusted files, so that a crash or a hang spares the gateway."""

import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from mediakin.pipeline.process import ChildProcess

P = ParamSpec("P")
T = TypeVar("T")


class WatchedChild:
    """Its process starts on first use, takes one call at a time, and ends with the gateway's."""

    def __init__(self, patience_seconds: float) -> None:
        self._patience = patience_seconds
        self._lock = threading.Lock()
        self._child: ChildProcess | None = None

    def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Raises ProcessDiedError if the call crashes or takes too long."""
        with self._lock:
            if not (self._child and self._child.alive):
                self._child = ChildProcess()
            watchdog = threading.Timer(self._patience, self._child.kill)
            watchdog.daemon = True
            watchdog.start()
            try:
                return self._child.call(function, *args, **kwargs)
            finally:
                watchdog.cancel()
