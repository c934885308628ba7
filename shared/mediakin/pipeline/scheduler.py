"""Which unit runs next, across jobs, and when a job is over. Every executor goes by it."""

import threading
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Literal, NamedTuple

from mediakin.errors import MediakinError
from mediakin.pipeline.hosts import HostHolders
from mediakin.pipeline.job import Job
from mediakin.pipeline.plan import SERVICES, StageProgress, hosts_asked_by, plan
from mediakin.pipeline.task import Task
from mediakin.pipeline.turns import JobStanding, Turns, size_class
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
    number: int  # in the order of adding
    receipts: dict[Unit, Receipt]
    training: bool
    seconds: float  # that its finished units took
    stages: list[StageProgress] = field(default_factory=list)
    # By service. The inner dictionaries are ordered sets.
    waiting: dict[str, dict[Unit, None]] = field(default_factory=dict)
    taken: set[Unit] = field(default_factory=set)
    deaths: dict[Unit, Counter[Ending]] = field(default_factory=dict)
    started: bool = False
    failure: tuple[Exception, str] | None = None

    @property
    def ended(self) -> bool:
        return not self.taken and not any(self.waiting.values())


class Scheduler:
    """Thread-safe, with no thread of its own. Only `add` reads a store."""

    def __init__(self) -> None:
        self._jobs: dict[Job, _JobState] = {}
        self._numbered: dict[int, Job] = {}
        self._numbers = count()
        self._turns = Turns()
        self._hosts = HostHolders()
        self._news: dict[Job, None] = {}  # an ordered set
        self._lock = threading.RLock()

    def add(self, job: Job) -> None:
        receipts = dict(job.receipts())
        seconds = sum(receipt.seconds for receipt in receipts.values())
        state = _JobState(next(self._numbers), receipts, job.spec.training is not None, seconds)
        _plan(state)
        with self._lock:
            self._jobs[job], self._numbered[state.number] = state, job
            self._place(job, state)

    def remove(self, job: Job) -> None:
        with self._lock:
            number = self._jobs.pop(job).number
            del self._numbered[number]
            self._turns.remove(number)
            self._hold(number, set(), ())

    def progress(self, job: Job) -> JobProgress:
        with self._lock:
            if not (state := self._jobs.get(job)):
                return JobProgress([], [])
            taken = {unit.service for unit in state.taken}
            needs = [name for name, units in state.waiting.items() if units or name in taken]
            return JobProgress(state.stages, needs, state.started, state.failure)

    def take(self, services: Collection[str] = SERVICES) -> Task | None:
        """The next unit for one of these services, by the rules of `Turns`."""
        with self._lock:
            while turn := self._turns.take(services):
                number, service = turn
                state = self._jobs[job := self._numbered[number]]
                if unit := self._next_unit(state, service):
                    break
                self._place(job, state)  # another job has taken its host meanwhile
            else:
                return None
            del state.waiting[service][unit]
            state.taken.add(unit)
            if not state.started:
                state.started, self._news[job] = True, None
            self._place(job, state)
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
            self._place(job, state)

    def news(self) -> list[Job]:
        """The jobs that have started or ended since the last call."""
        with self._lock:
            news, self._news = list(self._news), {}
        return news

    def waiting(self) -> Counter[str]:
        """By service, how many units `take` could hand out."""
        total: Counter[str] = Counter()
        with self._lock:
            for state in self._jobs.values():
                for service, units in state.waiting.items():
                    total[service] += len(units)
        return total

    def _place(self, job: Job, state: _JobState) -> None:
        """After each change to a job's state."""
        size = size_class(sum(stage.total for stage in state.stages), state.seconds)
        waiting = [service for service in state.waiting if self._next_unit(state, service)]
        self._turns.place(
            state.number, JobStanding(size, waiting, [it.service for it in state.taken])
        )
        if state.ended:
            self._news[job] = None
        asked = (hosts_asked_by(unit, state.receipts) for unit in state.taken)
        self._hold(state.number, set().union(*asked), state.waiting.get("crawler", ()))

    def _next_unit(self, state: _JobState, service: str) -> Unit | None:
        """The first that asks no host which another job is asking or has reserved."""
        for unit in state.waiting[service]:
            if self._hosts.admits(state.number, unit, hosts_asked_by(unit, state.receipts)):
                return unit
        return None

    def _hold(self, number: int, hosts: set[str], unstarted: Collection[Unit]) -> None:
        for waiter in self._hosts.hold(number, hosts, unstarted):
            if job := self._numbered.get(waiter):
                self._place(job, self._jobs[job])


def _finish(state: _JobState, unit: Unit, receipt: Receipt) -> None:
    state.receipts[unit] = receipt
    if unit in state.taken or unit in state.waiting.get(unit.service, ()):
        state.seconds += receipt.seconds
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
