"""The leading gateway's work: send units, hear how they ended, and notice those that vanished."""

import logging
import time
import uuid
from collections import Counter
from dataclasses import dataclass

from celery import Celery

from mediakin.errors import MediakinError
from mediakin.pipeline.plan import SERVICES
from mediakin_services.jobs.executor import ServiceLoad
from mediakin_services.jobs.metrics import Metrics
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.scheduler import Scheduler, Turn
from mediakin_services.runtime import logs
from mediakin_services.runtime.app import TASK
from mediakin_services.runtime.capacity import Capacity
from mediakin_services.runtime.ledger import Ledger
from mediakin_services.runtime.messages import Overview, Report, Ticket

log = logging.getLogger(__name__)

# Restarts must not fail a job. Yet in a container, a unit that takes too much memory ends its
# whole worker, and would do so for ever.
MAX_LOST_WORKERS = 12


@dataclass
class _Sent:
    task_id: str
    started: bool = False  # a worker has been seen to hold its lease
    missing_since: float | None = None  # neither in its queue nor leased


class Dispatcher:
    """Sends a unit only when a process is free for it.

    The rest wait in the scheduler, which favours the job with the fewest out. With even one spare
    message in a queue, a small job would lose its process to a large one after every unit.
    """

    def __init__(
        self, registry: Registry, app: Celery, ledger: Ledger, metrics: Metrics, patience: float
    ) -> None:
        self.scheduler = Scheduler(registry)
        self._registry = registry
        self._app = app
        self._ledger = ledger
        self._metrics = metrics
        self._patience = patience  # seconds for which a unit may be missing
        self._sent: dict[Ticket, _Sent] = {}
        self._capacity = Capacity()

    def send(self) -> None:
        sent = self._sent_by_service()
        while turn := self.scheduler.take(self._capacity.free_services(sent)):
            sent[turn.unit.service] += 1
            task_id = str(uuid.uuid4())
            # Noted first: if sending fails, `reconcile` finds the unit missing.
            self._sent[Ticket(turn.attempt, turn.unit)] = _Sent(task_id)
            arguments = (*turn.attempt, str(turn.unit), turn.careful)
            self._app.send_task(TASK, arguments, task_id=task_id, queue=turn.unit.service)

    def receive(self, report: Report) -> None:
        attempt, unit = report.ticket
        turn = Turn(attempt, unit, self._registry.job(attempt.job_id))
        self._sent.pop(report.ticket, None)
        seconds = report.receipt.seconds if report.receipt else 0
        self._metrics.unit_ended(unit, report.outcome, seconds)
        if report.receipt:
            self.scheduler.finish(turn, report.receipt)
        elif report.outcome == "failed":
            self.scheduler.fail(turn, MediakinError(report.reason))
        elif report.outcome == "crashed":
            self.scheduler.crash(turn)
        elif report.outcome == "lost":
            self.scheduler.crash(turn, MAX_LOST_WORKERS)
        else:
            self.scheduler.put_back(turn)

    def reconcile(self) -> None:
        """Count the workers, and take back the units that are neither in a queue nor leased."""
        self._capacity = Capacity(self._ledger.offers())
        # In the order that a unit goes through them, so that it cannot slip between the two.
        queued = self._ledger.queued(self._sent_by_service())
        leased = self._ledger.leased(self._sent)
        now = time.monotonic()
        for ticket, sent in list(self._sent.items()):
            sent.started |= ticket in leased
            if not self.scheduler.is_active(ticket.attempt):
                del self._sent[ticket]
            elif ticket in leased or sent.task_id in queued:
                sent.missing_since = None
            elif sent.missing_since is None:
                sent.missing_since = now
            elif now - sent.missing_since > self._patience:
                with logs.about(ticket.attempt.job_id, ticket.unit):
                    log.warning("its %s was lost", "worker" if sent.started else "message")
                self.receive(Report(ticket, "lost" if sent.started else "returned"))

    def overview(self) -> Overview:
        job_ids = [attempt.job_id for attempt in self._registry.active()]
        waiting, sent = self.scheduler.waiting(), self._sent_by_service()
        running = Counter(ticket.unit.service for ticket, it in self._sent.items() if it.started)
        waiting += sent - running
        return Overview(
            [
                ServiceLoad(name, self._capacity.processes[name], waiting[name], running[name])
                for name in SERVICES
            ],
            {job_id: self.scheduler.progress(job_id) for job_id in job_ids},
            {job_id: self.scheduler.needs(job_id) for job_id in job_ids},
        )

    def _sent_by_service(self) -> Counter[str]:
        return Counter(ticket.unit.service for ticket in self._sent)
