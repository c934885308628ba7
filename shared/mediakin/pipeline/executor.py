"""Running tasks in child processes, under the command line, the gateway and Celery's workers."""

import queue
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

from obstore.exceptions import BaseError as StoreError

from mediakin.isolation.child import ProcessDiedError
from mediakin.isolation.pool import CancelledError, ProcessPool, TimeLimitError
from mediakin.pipeline.job import Job
from mediakin.pipeline.plan import StageProgress
from mediakin.pipeline.scheduler import Scheduler, TaskEnd, UnitStoppedError
from mediakin.pipeline.task import Task, run_unit
from mediakin.pipeline.units import Receipt, Unit
from mediakin.settings import UnitSettings, from_environment
from mediakin.storage.lease import LeaseLostError
from mediakin.storage.s3 import OutageError, make_process_patient
from mediakin.storage.store import Store

ProgressCallback = Callable[[list[StageProgress]], None]


def unit_pool(look_seconds: float = 0.25) -> ProcessPool:
    return ProcessPool(None, from_environment(UnitSettings).unit_timeout_seconds, look_seconds)


def run_task(pool: ProcessPool, task: Task, cancelled: Callable[[], object]) -> TaskEnd:
    try:
        work = partial(_run_patiently, task.job.store, task.unit, task.isolate_items)
        return TaskEnd("done", pool.call(work, cancelled))
    except (CancelledError, LeaseLostError):
        return TaskEnd("returned")
    except TimeLimitError:
        if _is_out(task.job.store):
            return TaskEnd("returned")
        overdue = UnitStoppedError(
            f"{task.unit} ran for more than {pool.limit_seconds:g} seconds. "
            "If it needs longer, raise MEDIAKIN_UNIT_TIMEOUT_SECONDS and try again."
        )
        # A hang may be chance, so the unit gets a second go.
        return TaskEnd("failed" if task.isolate_items else "crashed", error=overdue)
    except ProcessDiedError as error:
        return TaskEnd("crashed", error=UnitStoppedError(f"Its process died with {error}."))
    except OutageError as error:
        # A store that fails this unit alone, or an input bucket, is not waited for without end.
        if _is_out(task.job.store):
            return TaskEnd("returned")
        return TaskEnd("failed", error=UnitStoppedError(str(error)))
    except Exception as error:
        return TaskEnd("failed", error=error)


def _run_patiently(store: Store, unit: Unit, isolate_items: bool) -> Receipt:
    make_process_patient()
    return run_unit(store, unit, isolate_items)


def _is_out(store: Store) -> bool:
    try:
        store.exists("spec.json")
    except (OSError, StoreError) as error:
        return isinstance(error, OutageError)
    return False


class LocalExecutor:
    """Runs a scheduler's tasks on this machine. `on_end` is called from other threads."""

    def __init__(
        self, scheduler: Scheduler, processes: int, on_end: Callable[[Task, TaskEnd], None]
    ) -> None:
        self.processes = processes
        self.running: dict[threading.Thread, Task] = {}
        self._scheduler = scheduler
        self._on_end = on_end
        self._pool = unit_pool()

    def hand_out(self) -> bool:
        """Fill the free processes. Returns whether any task has started."""
        started = False
        while len(self.running) < self.processes and (task := self._scheduler.take()):
            thread = threading.Thread(target=self._run, args=(task,), daemon=True)
            self.running[thread] = task
            thread.start()
            started = True
        return started

    def close(self) -> None:
        self._pool.close()

    def _run(self, task: Task) -> None:
        end = run_task(self._pool, task, lambda: not self._scheduler.progress(task.job).needs)
        self._scheduler.end(task.job, task.unit, end)
        del self.running[threading.current_thread()]
        self._on_end(task, end)


def execute(job: Job, workers: int, on_progress: ProgressCallback = lambda _: None) -> None:
    """Run one job's unfinished units. Whatever is done by the time of an error stays done."""
    scheduler, ends = Scheduler(), queue.SimpleQueue[TaskEnd]()
    scheduler.add(job)
    with closing(LocalExecutor(scheduler, workers, lambda _, end: ends.put(end))) as executor:
        while (progress := scheduler.progress(job)).needs:
            on_progress(progress.stages)
            executor.hand_out()
            _wait(ends)
    if progress.failure:
        raise progress.failure[0]
    on_progress(progress.stages)


def _wait(ends: queue.SimpleQueue[TaskEnd]) -> None:
    """In short spells, since Windows acts on Ctrl-C only once a wait is over."""
    while True:
        with suppress(queue.Empty):
            ends.get(timeout=0.2)
            return
