"""The leading gateway's work: send units, hear how they ended, and notice those that vanished."""

import logging
import time
import uuid
from collections import Counter
from dataclasses import dataclass

from celery import Celery

from mediakin.errors import MediakinError
from mediakin.pipeline.plan import SERVICES
from mediakin.pipeline.scheduler import TaskEnd
from mediakin_services.jobs.active import ActiveJobs
from mediakin_services.jobs.backend import ServiceLoad
from mediakin_services.jobs.metrics import Metrics
from mediakin_services.jobs.registry import Registry
from mediakin_services.runtime import logs
from mediakin_services.runtime.app import TASK
from mediakin_services.runtime.capacity import Capacity
from mediakin_services.runtime.ledger import Ledger
from mediakin_services.runtime.messages import LeaderState, TaskId, TaskReport

log = logging.getLogger(__name__)


@dataclass
class _Sent:
    celery_id: str
    started: bool = False  # a worker has been seen to hold its lease
    missing_since: float | None = None  # neither in its queue nor leased


class Dispatcher:
    """Sends a unit only when a process is free for it.

    The rest wait in the scheduler, which decides whose turn it is. With even one spare message in
    a queue, a small job would lose its process to a large one after every unit.
    """

    def __init__(
        self, registry: Registry, app: Celery, ledger: Ledger, metrics: Metrics, patience: float
    ) -> None:
        self.jobs = ActiveJobs(registry)
        self._app = app
        self._ledger = ledger
        self._metrics = metrics
        self._patience = patience  # seconds for which a unit may be missing
        self._sent: dict[TaskId, _Sent] = {}
        self._capacity = Capacity()

    def send(self) -> None:
        sent = self._sent_by_service()
        while task := self.jobs.scheduler.take(self._capacity.free_services(sent)):
            sent[task.unit.service] += 1
            attempt, celery_id = self.jobs.attempts[task.job], str(uuid.uuid4())
            # Noted first: if sending fails, `reconcile` finds the unit missing.
            self._sent[TaskId(attempt, task.unit)] = _Sent(celery_id)
            arguments = (*attempt, str(task.unit), task.isolate_items)
            self._app.send_task(
                TASK,
                arguments,
                task_id=celery_id,
                queue=task.unit.service,
                # What Flower shows as the task's name and arguments.
                shadow=f"{task.unit.service}.{task.unit.stage}",
                argsrepr=f"job={attempt.job_id} unit={task.unit}",
            )

    def receive(self, report: TaskReport) -> None:
        attempt, unit = report.task_id
        end = TaskEnd(report.ending, report.receipt, MediakinError(report.reason))
        self._sent.pop(report.task_id, None)
        self._metrics.task_ended(unit, end)
        if job := self.jobs.job(attempt):
            self.jobs.scheduler.end(job, unit, end)

    def reconcile(self) -> None:
        """Count the workers, and take back the units that are neither in a queue nor leased."""
        self._capacity = Capacity(self._ledger.offers())
        # In the order that a unit goes through them, so that it cannot slip between the two.
        queued = self._ledger.queued(self._sent_by_service())
        leased = self._ledger.leased(self._sent)
        now = time.monotonic()
        for task_id, sent in list(self._sent.items()):
            sent.started |= task_id in leased
            if not self.jobs.job(task_id.attempt):
                del self._sent[task_id]
            elif task_id in leased or sent.celery_id in queued:
                sent.missing_since = None
            elif sent.missing_since is None:
                sent.missing_since = now
            elif now - sent.missing_since > self._patience:
                with logs.about(task_id.attempt.job_id, task_id.unit):
                    log.warning("its %s was lost", "worker" if sent.started else "message")
                self.receive(TaskReport(task_id, "lost" if sent.started else "returned"))

    def state(self) -> LeaderState:
        jobs = {job_id: self.jobs.progress(job_id) for job_id, _ in self.jobs.attempts.values()}
        waiting, sent = self.jobs.scheduler.waiting(), self._sent_by_service()
        running = Counter(task_id.unit.service for task_id, it in self._sent.items() if it.started)
        waiting += sent - running
        return LeaderState(
            [
                ServiceLoad(name, self._capacity.processes[name], waiting[name], running[name])
                for name in SERVICES
            ],
            {job_id: progress.stages for job_id, progress in jobs.items()},
            {job_id: progress.needs for job_id, progress in jobs.items()},
        )

    def _sent_by_service(self) -> Counter[str]:
        return Counter(task_id.unit.service for task_id in self._sent)
