"""The gateway's backend when there is no broker: a child process per core."""

import logging
import threading
from collections import Counter
from contextlib import ExitStack

import filelock

from mediakin.errors import MediakinError
from mediakin.pipeline.executor import LocalExecutor
from mediakin.pipeline.plan import SERVICES, StageProgress
from mediakin.pipeline.scheduler import TaskEnd
from mediakin.pipeline.task import Task
from mediakin_services.jobs.active import LOOK_SECONDS, ActiveJobs
from mediakin_services.jobs.backend import ServiceLoad
from mediakin_services.jobs.metrics import Metrics
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.storage import STORE_ERRORS

log = logging.getLogger(__name__)


class LocalBackend:
    def __init__(self, registry: Registry, workers: int) -> None:
        self._folder = registry.store.folder
        self._jobs = ActiveJobs(registry)
        self._executor = LocalExecutor(self._jobs.scheduler, workers, self._on_end)
        self._metrics = Metrics()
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
        self._executor.close()
        self._held.close()

    def wake(self) -> None:
        self._jobs.outdate()
        self._news.set()

    def progress(self, job_id: str) -> list[StageProgress]:
        return self._jobs.progress(job_id).stages

    def waiting_for(self, job_id: str) -> list[str]:
        return []

    def services(self) -> list[ServiceLoad]:
        waiting, workers = self._jobs.scheduler.waiting(), self._executor.processes
        running = Counter(task.unit.service for task in self._executor.running.copy().values())
        return [ServiceLoad(name, workers, waiting[name], running[name]) for name in SERVICES]

    def check_ready(self) -> None:
        if self._trouble:
            raise MediakinError("Jobs cannot move, because the store fails. See the gateway's log.")

    def metrics(self) -> bytes:
        return self._metrics.render(self.services())

    def _loop(self) -> None:
        while not self._stopping:
            self._news.clear()
            try:
                pause = self._jobs.keep_up()
                if self._executor.hand_out():
                    pause = 0  # the next round records that the job has started
                self._trouble = None
            except Exception as error:
                if not self._trouble:
                    is_bug = not isinstance(error, STORE_ERRORS)
                    log.error("Jobs cannot move: %s", error, exc_info=is_bug)
                self._trouble, pause = error, LOOK_SECONDS
            self._news.wait(max(pause, 0))

    def _on_end(self, task: Task, end: TaskEnd) -> None:
        self._metrics.task_ended(task.unit, end)
        if attempt := self._jobs.attempts.get(task.job):
            took = f" in {end.receipt.seconds:.2f} s" if end.receipt else ""
            log.info("job=%s unit=%s %s%s", attempt.job_id, task.unit, end.ending, took)
        self._news.set()
