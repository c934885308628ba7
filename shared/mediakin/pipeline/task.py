"""Running one unit: the part that both executors share."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import TypeVar, cast

from obstore.exceptions import BaseError as StoreError

from mediakin.errors import BadItemError, MediakinError
from mediakin.objects import Skipped
from mediakin.pipeline.job import Job
from mediakin.pipeline.process import ChildProcess, ProcessDiedError
from mediakin.pipeline.stamps import Stamp, stamp, write_stamps
from mediakin.pipeline.units import Counts, Receipt, Unit
from mediakin.store import Store

# How often a unit may lose its process before the job fails.
MAX_ATTEMPTS = 4

Input = TypeVar("Input")
Output = TypeVar("Output")


@dataclass
class Task:
    """A stage function's only argument. A stage must be harmless to run twice."""

    job: Job
    unit: Unit
    careful: bool = False  # an earlier attempt lost its process
    skipped: list[Skipped] = field(default_factory=list)
    stamps: dict[str, Stamp] = field(default_factory=dict)

    def skip(self, object_id: str, source: str, reason: str) -> None:
        self.skipped.append(Skipped(object_id, source, reason))

    def depend_on(self, path: Path) -> None:
        """Note a file or folder, present or not, before reading it: a change forbids resuming."""
        self.stamps[str(path)] = stamp(path)

    def each(
        self, function: Callable[[Input], Output], inputs: Iterable[Input]
    ) -> Iterator[Output | BadItemError]:
        """Apply `function` to untrusted content, so that a bad input costs only itself.

        When careful, it runs in a child process, so it must be picklable and work by its result.
        """
        if not self.careful:
            yield from (attempt(function, value) for value in inputs)
            return
        child = ChildProcess()
        try:
            for value in inputs:
                # Twice, since a process may also be killed from outside.
                for _ in range(2):
                    try:
                        yield child.call(attempt, function, value)
                        break
                    except ProcessDiedError:
                        child = ChildProcess()
                else:
                    yield BadItemError("crashed the process that read it")
        finally:
            child.kill()


Stage = Callable[[Task], Counts | None]


def run_unit(job_store: Store, unit: Unit, *, careful: bool = False) -> Receipt:
    job = Job(job_store)
    if receipt := job.receipt(unit):
        return receipt
    started = time.perf_counter()
    task = Task(job, unit, careful)
    stage = cast(Stage, getattr(load_service(unit.service), unit.stage))
    counts = stage(task) or {}
    write_stamps(job, unit, task.stamps)
    receipt = Receipt(time.perf_counter() - started, counts, len(task.skipped))
    job.finish(unit, receipt, task.skipped)
    return receipt


@cache
def load_service(name: str) -> ModuleType:
    return cast(ModuleType, entry_points(group="mediakin.services")[name].load())


def attempt(function: Callable[[Input], Output], value: Input) -> Output | BadItemError:
    try:
        return function(value)
    except BadItemError as error:
        return error
    except (MediakinError, OSError, StoreError, ImportError):
        raise  # a missing model or a full disk is not the item's fault
    except Exception as error:
        return BadItemError(f"could not be read ({type(error).__name__}: {error})")
