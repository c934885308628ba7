"""The executor that needs no server: the plan, run on a child process per core."""

import os
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing

from mediakin.errors import MediakinError
from mediakin.pipeline.job import Job
from mediakin.pipeline.plan import StageProgress, advanced, plan
from mediakin.pipeline.process import ChildProcess, ProcessDiedError
from mediakin.pipeline.task import MAX_ATTEMPTS, run_unit
from mediakin.pipeline.units import Receipt, Unit

ProgressCallback = Callable[[list[StageProgress]], None]


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def worker_count(asked: int | None) -> int:
    if asked is not None and asked < 1:
        raise MediakinError(f"workers must be at least 1, not {asked}.")
    return asked or core_count()


class ProcessPool:
    """Child processes, started on demand, of which one can die without harming the others."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._threads = ThreadPoolExecutor(size)
        self._lock = threading.Lock()
        self._idle: list[ChildProcess] = []
        self._all: set[ChildProcess] = set()
        self._closed = False

    def submit(self, job: Job, unit: Unit, *, careful: bool) -> Future[Receipt]:
        return self._threads.submit(self._run, job, unit, careful)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in self._all:
                child.kill()
        self._threads.shutdown(cancel_futures=True)

    def _run(self, job: Job, unit: Unit, careful: bool) -> Receipt:
        with self._lock:
            if self._closed:
                raise ProcessDiedError("the pool is closed")
            # The one used last has the next stage's libraries loaded already.
            child = self._idle.pop() if self._idle else ChildProcess()
            self._all.add(child)
        try:
            return child.call(run_unit, job.store, unit, careful=careful)
        finally:
            with self._lock:
                (self._idle.append if child.alive else self._all.remove)(child)


def execute(job: Job, workers: int, on_progress: ProgressCallback = lambda _: None) -> None:
    """Run the job's unfinished units. Whatever is done by the time of an error stays done."""
    receipts = dict(job.receipts())
    with closing(ProcessPool(workers)) as pool:
        while (step := plan(receipts, training=job.spec.training is not None)).ready:
            on_progress(stages := step.stages)
            for unit, receipt in _run_all(pool, job, step.ready):
                receipts[unit] = receipt
                on_progress(stages := advanced(stages, unit))


def _run_all(pool: ProcessPool, job: Job, units: list[Unit]) -> Iterator[tuple[Unit, Receipt]]:
    waiting = deque(units)
    running: dict[Future[Receipt], Unit] = {}
    crashes: Counter[Unit] = Counter()
    while waiting or running:
        while waiting and len(running) < pool.size:
            unit = waiting.popleft()
            running[pool.submit(job, unit, careful=unit in crashes)] = unit
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            unit = running.pop(future)
            try:
                yield unit, future.result()
            except ProcessDiedError as error:
                crashes[unit] += 1
                if crashes[unit] == MAX_ATTEMPTS:
                    raise lost_process_error(unit, MAX_ATTEMPTS) from error
                waiting.appendleft(unit)


def lost_process_error(unit: Unit, times: int) -> MediakinError:
    return MediakinError(
        f"The process that ran {unit} died {times} times. "
        "The usual cause is too little memory: try fewer workers."
    )
