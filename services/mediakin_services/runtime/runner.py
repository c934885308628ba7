"""Running a worker's tasks, each of which is stopped when it must not go on."""

import math
import time
from contextlib import suppress

from mediakin.errors import MediakinError
from mediakin.pipeline.executor import run_task, unit_pool
from mediakin.pipeline.scheduler import TaskEnd
from mediakin.pipeline.task import Task
from mediakin.storage.s3 import OutageError
from mediakin_services.jobs.active import failure_message
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.states import UnknownJobError
from mediakin_services.jobs.storage import STORE_ERRORS, check_usable
from mediakin_services.runtime.messages import TaskId, TaskReport


class Runner:
    def __init__(self, registry: Registry, look_seconds: float) -> None:
        if not registry.store.folder:  # a folder is for the gateway to make
            check_usable(registry.store)
        self.pool = unit_pool(look_seconds)
        self._registry = registry
        self._closing_time = math.inf

    def run(self, task_id: TaskId, isolate_items: bool) -> TaskReport:
        task = Task(self._registry.job(task_id.attempt.job_id), task_id.unit, isolate_items)
        try:
            end, is_wanted = TaskEnd("returned"), True
            # The unit waits for the store, and is stopped then if need be.
            with suppress(OutageError):
                is_wanted = self._is_wanted(task_id)
            if is_wanted:
                end = run_task(self.pool, task, lambda: self._must_stop(task_id))
        except UnknownJobError:  # or it has been deleted, and then nobody reads this
            reason = (
                f"A worker of {task.unit.service} cannot find the job. "
                "Give the gateway and all workers the same MEDIAKIN_STORE, then retry it."
            )
            end = TaskEnd("failed", error=MediakinError(reason))
        except Exception as error:
            end = TaskEnd("failed", error=error)
        reason = failure_message(end.error, str(task.unit)) if end.error else ""
        return TaskReport(task_id, end.ending, end.receipt, reason)

    def drain(self, seconds: float) -> None:
        """Hand back the units that do not finish in this time."""
        self._closing_time = min(self._closing_time, time.monotonic() + seconds)

    def _must_stop(self, task_id: TaskId) -> bool:
        try:
            return time.monotonic() > self._closing_time or not self._is_wanted(task_id)
        except (UnknownJobError, *STORE_ERRORS) as error:
            return isinstance(error, UnknownJobError)

    def _is_wanted(self, task_id: TaskId) -> bool:
        """The store decides, since Redis may forget."""
        status = self._registry.status(task_id.attempt.job_id)
        return status.active and status.attempt == task_id.attempt.number
