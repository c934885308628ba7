"""Which unit runs next, across jobs, and when a job is over. Every executor goes by it."""

import threading
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Literal, NamedTuple

from mediakin.errors import MediakinError
from mediakin.pipeline.job import Job
from mediakin.pipeline.plan import SERVICES, StageProgress, plan
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import Receipt, Unit

# crashed: its process died. lost: its whole worker did. returned: given up through no fault of its.
Ending = Literal["done", "failed", "crashed", "lost", "returned"]
# How often a unit may end so before its job fails. Restarts of workers must not fail a job, yet in
# a container a unit that takes too much memory ends its whole worker, and would do so for ever.
MOST_DEATHS: dict[Ending, int] = {"crashed": 4, "lost": 12}


class TaskEnd(NamedTuple):
    ending: Ending
    receipt: Receipt | None = None
    error: Exception | None = None


class UnitStoppedError(MediakinError):
    """The machine stopped a unit. Nothing is wrong with what the job has done so far."""


class JobProgress(NamedTuple):
    stages: list[StageProgress]
    needs: list[str]  # the services for which it has unfinished units; none once it has ended
    started: bool = False
    failure: tuple[Exception, str] | None = None  # and the unit that it came from


@dataclass
class _JobState:
    receipts: dict[Unit, Receipt]
    training: bool
    stages: list[StageProgress] = field(default_factory=list)
    # By service. The inner dictionaries are ordered sets.
    waiting: dict[str, dict[Unit, None]] = field(default_factory=dict)
    taken: set[Unit] = field(default_factory=set)
    deaths: dict[Unit, Counter[Ending]] = field(default_factory=dict)
    last_served: int = 0
    failure: tuple[Exception, str] | None = None

    @property
    def ended(self) -> bool:
        return not self.taken and not any(self.waiting.values())


class Scheduler:
    """Thread-safe, with no thread of its own. Only `add` reads a store."""

    def __init__(self) -> None:
        self._jobs: dict[Job, _JobState] = {}
        self._lock = threading.RLock()
        self._clock = count(1)

    def add(self, job: Job) -> None:
        state = _JobState(dict(job.receipts()), job.spec.training is not None)
        _plan(state)
        with self._lock:
            self._jobs[job] = state

    def remove(self, job: Job) -> None:
        with self._lock:
            del self._jobs[job]

    def progress(self, job: Job) -> JobProgress:
        with self._lock:
            if not (state := self._jobs.get(job)):
                return JobProgress([], [])
            taken = {unit.service for unit in state.taken}
            needs = [name for name, units in state.waiting.items() if units or name in taken]
            return JobProgress(state.stages, needs, state.last_served > 0, state.failure)

    def take(self, services: Collection[str] = SERVICES) -> Task | None:
        """A unit of the job that has the fewest out, and among those has waited longest."""
        with self._lock:
            choices = [
                (job, state, units)
                for job, state in self._jobs.items()
                for service, units in state.waiting.items()
                if units and service in services
            ]
            if not choices:
                return None
            job, state, units = min(choices, key=lambda it: (len(it[1].taken), it[1].last_served))
            del units[unit := next(iter(units))]
            state.taken.add(unit)
            state.last_served = next(self._clock)
            return Task(job, unit, isolate_items=unit in state.deaths)

    def end(self, job: Job, unit: Unit, end: TaskEnd) -> None:
        """A receipt or a failure counts even if the unit was taken from an earlier scheduler."""
        with self._lock:
            state = self._jobs.get(job)
            if not state or state.ended:
                return
            if end.receipt:
                _finish(state, unit, end.receipt)
            elif end.ending == "failed" and end.error:
                _fail(state, end.error, str(unit))
            elif unit in state.taken:
                _offer_again(state, unit, end.ending)

    def waiting(self) -> Counter[str]:
        """By service, how many units `take` could hand out."""
        total: Counter[str] = Counter()
        with self._lock:
            for state in self._jobs.values():
                total.update({service: len(units) for service, units in state.waiting.items()})
        return total


def _finish(state: _JobState, unit: Unit, receipt: Receipt) -> None:
    state.receipts[unit] = receipt
    if unit in state.taken or unit in state.waiting.get(unit.service, ()):
        state.taken.discard(unit)
        state.waiting[unit.service].pop(unit, None)
        # Without the cost of planning again.
        state.stages = [
            replace(stage, done=stage.done + ((stage.service, stage.stage) == unit[:2]))
            for stage in state.stages
        ]
    if state.ended:
        _plan(state)


def _offer_again(state: _JobState, unit: Unit, ending: Ending) -> None:
    state.taken.remove(unit)
    state.waiting[unit.service] = {unit: None} | state.waiting[unit.service]
    if limit := MOST_DEATHS.get(ending):
        deaths = state.deaths.setdefault(unit, Counter())
        deaths[ending] += 1
        if deaths[ending] == limit:
            reason = (
                f"The process that ran {unit} died {limit} times. "
                "The usual cause is too little memory: try fewer workers."
            )
            _fail(state, UnitStoppedError(reason), str(unit))


def _plan(state: _JobState) -> None:
    try:
        step = plan(state.receipts, training=state.training)
    except Exception as error:
        _fail(state, error, "planning")
        return
    state.stages, state.waiting = step.stages, {}
    for unit in step.ready:
        state.waiting.setdefault(unit.service, {})[unit] = None


def _fail(state: _JobState, error: Exception, where: str) -> None:
    state.failure, state.waiting, state.taken = (error, where), {}, set()
