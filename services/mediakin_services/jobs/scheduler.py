"""Which unit runs next, across all active jobs, and when a job is over."""

import logging
import threading
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import count

import msgspec

from mediakin.client.messages import State
from mediakin.errors import MediakinError
from mediakin.pipeline.job import Job
from mediakin.pipeline.local import lost_process_error
from mediakin.pipeline.plan import SERVICES, StageProgress, advanced, plan
from mediakin.pipeline.task import MAX_ATTEMPTS
from mediakin.pipeline.units import Receipt, Unit
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.states import UnknownJobError
from mediakin_services.jobs.status import Attempt
from mediakin_services.jobs.storage import DAMAGED, DISK_FULL, STORE_ERRORS, is_disk_full

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Turn:
    """A unit that has been handed out."""

    attempt: Attempt
    unit: Unit
    job: Job = field(compare=False)
    careful: bool = field(default=False, compare=False)  # it has lost its process before


@dataclass
class _Run:
    job: Job
    receipts: dict[Unit, Receipt]
    started: bool
    training: bool
    stages: list[StageProgress] = field(default_factory=list)
    # By service. The inner dictionaries are ordered sets.
    waiting: dict[str, dict[Unit, None]] = field(default_factory=dict)
    taken: set[Unit] = field(default_factory=set)
    crashes: dict[Unit, Counter[int]] = field(default_factory=dict)  # by the limit that applied
    last_served: int = 0
    ending: tuple[State, str | None] | None = None


class Scheduler:
    """Thread-safe, with no thread of its own. Only `refresh` touches the store.

    An executor calls `refresh` regularly and after any news, then `take`s what it has room for.
    """

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._runs: dict[Attempt, _Run] = {}
        self._lock = threading.Lock()
        self._refreshing = threading.Lock()
        self._clock = count(1)
        self._troubled: set[Attempt] = set()  # so that a lasting fault is logged once

    def refresh(self) -> None:
        """Take up new jobs, drop cancelled ones, and record starts and ends.

        This raises only if the jobs cannot be listed. The next call does whatever is left.
        """
        with self._refreshing:
            active = self._registry.active()
            with self._lock:
                self._runs = {key: self._runs[key] for key in active if key in self._runs}
            troubled = set()
            for attempt in active:
                try:
                    if run := self._runs.get(attempt) or self._take_up(attempt):
                        self._record(attempt, run)
                except UnknownJobError:
                    continue  # being submitted or deleted
                except Exception as error:  # one job's files must not hold up the others
                    troubled.add(attempt)
                    if attempt not in self._troubled:
                        log.error("job=%s waits for the store: %s", attempt.job_id, error)
            self._troubled = troubled

    def take(self, services: Collection[str] = SERVICES) -> Turn | None:
        """A unit of the job that has the fewest out, and among those has waited longest."""
        with self._lock:
            choices = [
                (len(run.taken), run.last_served, attempt, service)
                for attempt, run in self._runs.items()
                for service, units in run.waiting.items()
                if units and service in services
            ]
            if not choices:
                return None
            *_, attempt, service = min(choices, key=lambda choice: choice[:3])
            run = self._runs[attempt]
            unit = next(iter(run.waiting[service]))
            del run.waiting[service][unit]
            run.taken.add(unit)
            run.last_served = next(self._clock)
            return Turn(attempt, unit, run.job, careful=unit in run.crashes)

    def finish(self, turn: Turn, receipt: Receipt) -> None:
        """Count a unit as done, whether or not it was taken from this scheduler."""
        unit = turn.unit
        with self._lock:
            run = self._runs.get(turn.attempt)
            if not run or run.ending or unit in run.receipts:
                return
            run.receipts[unit] = receipt
            if unit in run.taken or unit in run.waiting.get(unit.service, ()):
                run.taken.discard(unit)
                run.waiting[unit.service].pop(unit, None)
                run.stages = advanced(run.stages, unit)
            if not run.taken and not any(run.waiting.values()):
                _plan(run)

    def put_back(self, turn: Turn) -> None:
        """Offer a unit again, ahead of its job's others."""
        with self._lock:
            run = self._runs.get(turn.attempt)
            if run and turn.unit in run.taken:
                run.taken.remove(turn.unit)
                run.waiting[turn.unit.service] = {turn.unit: None} | run.waiting[turn.unit.service]

    def crash(self, turn: Turn, limit: int = MAX_ATTEMPTS) -> None:
        """The unit lost its process: offer it again, or fail the job at the `limit`th time."""
        with self._lock:
            run = self._runs.get(turn.attempt)
            if not run or turn.unit not in run.taken:
                return
            crashes = run.crashes.setdefault(turn.unit, Counter())
            crashes[limit] += 1
            if crashes[limit] == limit:
                _fail(run, lost_process_error(turn.unit, limit), str(turn.unit))
        self.put_back(turn)

    def fail(self, turn: Turn, error: BaseException) -> None:
        with self._lock:
            run = self._runs.get(turn.attempt)
            if run and not run.ending:
                _fail(run, error, str(turn.unit))

    def is_active(self, attempt: Attempt) -> bool:
        run = self._runs.get(attempt)
        return run is not None and not run.ending

    def progress(self, job_id: str) -> list[StageProgress]:
        run = self._run_of(job_id)
        return run.stages if run else []

    def needs(self, job_id: str) -> list[str]:
        """The services for which the job has unfinished units now."""
        run = self._run_of(job_id)
        with self._lock:
            if not run:
                return []
            taken = {unit.service for unit in run.taken}
            return [name for name, units in run.waiting.items() if units or name in taken]

    def waiting(self) -> Counter[str]:
        """By service, how many units `take` could hand out."""
        total: Counter[str] = Counter()
        with self._lock:
            for run in self._runs.values():
                total.update({service: len(units) for service, units in run.waiting.items()})
        return total

    def _run_of(self, job_id: str) -> _Run | None:
        with self._lock:
            return next((run for key, run in self._runs.items() if key.job_id == job_id), None)

    def _take_up(self, attempt: Attempt) -> _Run | None:
        status = self._registry.status(attempt.job_id)
        if status.attempt < attempt.number:
            return None  # being retried
        if status.attempt > attempt.number or not status.active:
            # A crash came between the end and the tidying.
            self._registry.release(replace(status, attempt=attempt.number))
            return None
        job = self._registry.job(attempt.job_id)
        try:
            receipts = dict(job.receipts())
        except STORE_ERRORS:
            raise  # an outage passes
        except Exception as error:
            self._registry.end(status, "failed", [], failure_message(error, "resuming"))
            return None
        run = _Run(job, receipts, status.state == "running", status.classifies is not None)
        _plan(run)
        with self._lock:
            self._runs[attempt] = run
        return run

    def _record(self, attempt: Attempt, run: _Run) -> None:
        if not run.ending and (run.started or not run.last_served):
            return
        status = self._registry.status(attempt.job_id)
        if status.attempt != attempt.number or not status.active:
            return
        if run.ending:
            state, error = run.ending
            self._registry.end(status, state, run.stages, error)
            log.info("job=%s %s%s", attempt.job_id, state, f": {error}" if error else "")
            return
        try:
            self._registry.start(status)
        except Exception as error:
            if not is_disk_full(error):
                raise
        run.started = True


def _plan(run: _Run) -> None:
    try:
        step = plan(run.receipts, training=run.training)
    except Exception as error:
        _fail(run, error, "planning")
        return
    run.stages, run.waiting = step.stages, {}
    for unit in step.ready:
        run.waiting.setdefault(unit.service, {})[unit] = None
    if not step.ready:
        run.ending = "succeeded", None


def _fail(run: _Run, error: BaseException, where: str) -> None:
    run.ending, run.waiting, run.taken = ("failed", failure_message(error, where)), {}, set()


def overdue_message(unit: Unit, limit_seconds: float) -> str:
    return (
        f"{unit} ran for more than {limit_seconds:g} seconds. "
        "If it needs longer, raise MEDIAKIN_UNIT_TIMEOUT_SECONDS and retry the job."
    )


def failure_message(error: BaseException, where: str) -> str:
    """One line for a job's status. A bug's traceback goes to the log."""
    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, MediakinError):
        return str(error)
    log.error("%s failed unexpectedly", where, exc_info=error)
    if isinstance(error, msgspec.DecodeError):
        return DAMAGED
    first_line = str(error).partition("\n")[0]
    return f"{where} failed unexpectedly ({type(error).__name__}: {first_line})."
