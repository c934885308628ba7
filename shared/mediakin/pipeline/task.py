"""A task is a unit that is being run."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import TypeVar, cast

from mediakin.errors import BadItemError
from mediakin.isolation.pool import try_item, try_items_apart
from mediakin.objects import Skipped
from mediakin.pipeline.input_versions import InputVersion, input_version, write_input_versions
from mediakin.pipeline.job import Job
from mediakin.pipeline.units import Outcome, Receipt, Unit
from mediakin.storage.store import Store

Input = TypeVar("Input")
Output = TypeVar("Output")


@dataclass
class Task:
    """A stage function's only argument. A stage must be harmless to run twice."""

    job: Job
    unit: Unit
    isolate_items: bool = False  # an earlier task of this unit lost its process
    skipped: list[Skipped] = field(default_factory=list)
    input_versions: dict[str, InputVersion] = field(default_factory=dict)

    def skip(self, object_id: str, source: str, reason: str) -> None:
        self.skipped.append(Skipped(object_id, source, reason))

    def depend_on(self, path: Path) -> None:
        """Note a file or folder, present or not, before reading it: a change forbids resuming."""
        self.input_versions[str(path)] = input_version(path)

    def each(
        self, function: Callable[[Input], Output], inputs: Iterable[Input]
    ) -> Iterator[Output | BadItemError]:
        """Apply `function` to untrusted content, so that a bad input costs only itself.

        It may run in a child process, so it must be picklable and work by its result.
        """
        if self.isolate_items:
            return try_items_apart(function, inputs)
        return (try_item(function, value) for value in inputs)


def run_unit(job_store: Store, unit: Unit, isolate_items: bool = False) -> Receipt:
    job = Job(job_store)
    if receipt := job.receipt(unit):
        return receipt
    started = time.perf_counter()
    task = Task(job, unit, isolate_items)
    outcome = _stage(unit.service, unit.stage)(task)
    write_input_versions(job, unit, task.input_versions)
    receipt = Receipt(time.perf_counter() - started, outcome, len(task.skipped))
    job.finish(unit, receipt, task.skipped)
    return receipt


@cache
def _stage(service: str, stage: str) -> Callable[[Task], Outcome | None]:
    """Services register their stages. The library calls those that the plan names, and no more."""
    module = entry_points(group="mediakin.services")[service].load()
    return cast(Callable[[Task], Outcome | None], getattr(module, stage))
