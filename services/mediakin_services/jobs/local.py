"""The gateway's executor when there is no broker: a child process per core."""

import logging
import math
import threading
import time
from collections import Counter
from concurrent.futures import Future
from contextlib import ExitStack
from typing import NamedTuple

import filelock

from mediakin.errors import MediakinError
from mediakin.pipeline.local import ProcessPool
from mediakin.pipeline.plan import SERVICES, StageProgress
from mediakin.pipeline.process import ProcessDiedError
from mediakin.pipeline.units import Receipt
from mediakin_services.jobs.executor import ServiceLoad
from mediakin_services.jobs.metrics import Metrics, Outcome
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.scheduler import Scheduler, Turn, overdue_message

log = logging.getLogger(__name__)

_LOOK_SECONDS = 2


class _Work(NamedTuple):
    slot: ProcessPool  # of one process, so that a cancelled unit can be killed alone
    outcome: Future[Receipt]
    started: float


class LocalExecutor:
    def __init__(self, registry: Registry, workers: int, limit_seconds: float = math.inf) -> None:
        self._folder = registry.store.folder
        self._scheduler = Scheduler(registry)
        self._workers = workers
        self._limit_seconds = limit_seconds  # for one unit
        self._metrics = Metrics()
        self._idle = [ProcessPool(1) for _ in range(workers)]
        self._busy: dict[Turn, _Work] = {}
        self._trouble: Exception | None = None
        self._news = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._loop, name="executor", daemon=True)
        self._held = ExitStack()

    def start(self) -> None:
        if self._folder:
            try:
                lock = filelock.FileLock(self._folder / "executor.lock", thread_local=False)
                self._held.enter_context(lock.acquire(blocking=False))
            except filelock.Timeout:
                raise MediakinError(
                    f"Another `mediakin serve` runs the jobs in {self._folder}. "
                    "Stop it, or set MEDIAKIN_STORE to another folder."
                ) from None
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self.wake()
        self._thread.join()
        for slot in (*self._idle, *(work.slot for work in self._busy.values())):
            slot.close()
        self._held.close()

    def wake(self) -> None:
        self._news.set()

    def progress(self, job_id: str) -> list[StageProgress]:
        return self._scheduler.progress(job_id)

    def waiting_for(self, job_id: str) -> list[str]:
        return []

    def services(self) -> list[ServiceLoad]:
        waiting = self._scheduler.waiting()
        running = Counter(turn.unit.service for turn in self._busy.copy())
        return [ServiceLoad(name, self._workers, waiting[name], running[name]) for name in SERVICES]

    def check_ready(self) -> None:
        if self._trouble:
            raise MediakinError("Jobs cannot move, because the store fails. See the gateway's log.")

    def metrics(self) -> bytes:
        return self._metrics.render(self.services())

    def _loop(self) -> None:
        while not self._stopping:
            self._news.clear()
            try:
                self._collect()
                self._kill_overdue()
                self._scheduler.refresh()
                self._kill_unwanted()
                self._hand_out()
                self._trouble = None
            except Exception as error:
                if not self._trouble:
                    log.exception("Cannot schedule jobs. Trying again until it works.")
                self._trouble = error
            self._news.wait(_LOOK_SECONDS)

    def _collect(self) -> None:
        for turn, work in self._busy.copy().items():
            if not work.outcome.done():
                continue
            self._idle.append(self._busy.pop(turn).slot)
            error = work.outcome.exception()
            if error is None:
                self._scheduler.finish(turn, work.outcome.result())
                self._report(turn, work, "done")
            elif isinstance(error, ProcessDiedError):
                self._scheduler.crash(turn)
                self._report(turn, work, "crashed")
            else:
                self._scheduler.fail(turn, error)
                self._report(turn, work, "failed")

    def _kill_unwanted(self) -> None:
        for turn in self._busy.copy():
            if not self._scheduler.is_active(turn.attempt):
                self._kill(turn)

    def _kill_overdue(self) -> None:
        for turn, work in self._busy.copy().items():
            if time.monotonic() - work.started <= self._limit_seconds:
                continue
            self._kill(turn)
            # A hang may be chance, so the unit gets a second go.
            if turn.careful:
                reason = overdue_message(turn.unit, self._limit_seconds)
                self._scheduler.fail(turn, MediakinError(reason))
            else:
                self._scheduler.crash(turn)
            self._report(turn, work, "failed" if turn.careful else "crashed")

    def _kill(self, turn: Turn) -> None:
        self._busy.pop(turn).slot.close()
        self._idle.insert(0, ProcessPool(1))

    def _hand_out(self) -> None:
        while self._idle and (turn := self._scheduler.take()):
            slot = self._idle.pop()  # the one used last has its libraries loaded already
            outcome = slot.submit(turn.job, turn.unit, careful=turn.careful)
            outcome.add_done_callback(lambda _: self.wake())
            self._busy[turn] = _Work(slot, outcome, time.monotonic())
            self.wake()  # the next round records that the job has started

    def _report(self, turn: Turn, work: _Work, outcome: Outcome) -> None:
        seconds = time.monotonic() - work.started
        self._metrics.unit_ended(turn.unit, outcome, seconds)
        log.info("job=%s unit=%s %s in %.2f s", turn.attempt.job_id, turn.unit, outcome, seconds)
