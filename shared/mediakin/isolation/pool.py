"""The one keeper of child processes, for units, queries, clips and drawings alike."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from typing import TypeVar

from obstore.exceptions import BaseError as StoreError

from mediakin.errors import BadItemError, MediakinError
from mediakin.isolation.child import ChildProcess, ProcessDiedError

Input = TypeVar("Input")
Output = TypeVar("Output")


class TimeLimitError(ProcessDiedError):
    pass


class CancelledError(ProcessDiedError):
    pass


class ProcessPool:
    """Processes start on demand, and one can die without harming the others. Thread-safe.

    With a `size`, further calls wait. A running call is looked at every `look_seconds`.
    """

    def __init__(
        self, size: int | None = None, limit_seconds: float = math.inf, look_seconds: float = 0.25
    ) -> None:
        self.limit_seconds = limit_seconds
        self._look_seconds = look_seconds
        self._room = threading.Semaphore(size) if size else nullcontext()
        self._lock = threading.Lock()
        self._idle: dict[ChildProcess, float] = {}  # and since when
        self._busy: set[ChildProcess] = set()
        self._closed = False

    def call(
        self, function: Callable[[], Output], cancelled: Callable[[], object] = lambda: False
    ) -> Output:
        """Raises ProcessDiedError if the call crashes, takes too long or is cancelled."""
        with self._room, self._child() as child, self._watching(child, cancelled):
            return child.call(function)

    def retire_idle(self, seconds: float) -> None:
        """End the processes that have waited this long, which frees their models' memory."""
        with self._lock:
            for child, since in list(self._idle.items()):
                if time.monotonic() - since > seconds:
                    del self._idle[child]
                    child.kill()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in (*self._idle, *self._busy):
                child.kill()

    @contextmanager
    def _child(self) -> Iterator[ChildProcess]:
        with self._lock:
            if self._closed:
                raise CancelledError
            self._idle = {child: since for child, since in self._idle.items() if child.alive}
            # The one used last has its libraries loaded already, and lets the others retire.
            self._busy.add(child := self._idle.popitem()[0] if self._idle else ChildProcess())
        try:
            yield child
        finally:
            with self._lock:
                self._busy.remove(child)
                self._idle[child] = time.monotonic()

    @contextmanager
    def _watching(self, child: ChildProcess, cancelled: Callable[[], object]) -> Iterator[None]:
        deadline, ended = time.monotonic() + self.limit_seconds, threading.Event()
        causes: list[ProcessDiedError] = []

        def watch() -> None:
            while not causes and not ended.wait(self._look_seconds):
                if (overdue := time.monotonic() > deadline) or cancelled():
                    causes.append(TimeLimitError() if overdue else CancelledError())
                    child.kill()

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        except ProcessDiedError as error:
            raise (CancelledError() if self._closed else [*causes, error][0]) from None
        except KeyboardInterrupt:
            child.kill()  # its reply would pass for the next call's
            raise
        finally:
            ended.set()
            watcher.join()  # or it might kill the process under its next call


def try_item(function: Callable[[Input], Output], value: Input) -> Output | BadItemError:
    try:
        return function(value)
    except BadItemError as error:
        return error
    except (MediakinError, OSError, StoreError, ImportError):
        raise  # a missing model or a full disk is not the item's fault
    except Exception as error:
        return BadItemError(f"could not be read ({type(error).__name__}: {error})")


def try_items_apart(
    function: Callable[[Input], Output], values: Iterable[Input]
) -> Iterator[Output | BadItemError]:
    """`try_item` in a child process, so that an item may even crash it."""
    with closing(ProcessPool()) as pool:
        for value in values:
            # Twice, since a process may also be killed from outside.
            for _ in range(2):
                try:
                    yield pool.call(partial(try_item, function, value))
                    break
                except ProcessDiedError:
                    continue
            else:
                yield BadItemError("crashed the process that read it")
