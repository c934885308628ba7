"""A Celery worker for some services, with the heartbeat that keeps its leases."""

import logging
import os
import socket
import threading
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from celery import signals
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown
from kombu.transport.virtual import QoS
from msgspec.structs import replace
from redis import RedisError

from mediakin.pipeline.units import Unit
from mediakin.settings import from_environment
from mediakin.storage.store import Store
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.settings import ServiceSettings
from mediakin_services.jobs.states import Attempt
from mediakin_services.runtime import logs
from mediakin_services.runtime.app import TASK, celery_app
from mediakin_services.runtime.ledger import Ledger
from mediakin_services.runtime.messages import Offer, TaskId
from mediakin_services.runtime.runner import Runner
from mediakin_services.runtime.settings import RuntimeSettings, broker_url

log = logging.getLogger(__name__)

IDLE_SECONDS = 300  # after which a process gives back the memory of its models


class UnitError(Exception):
    """Raised only so that Flower shows the task as failed."""


class Worker:
    def __init__(self, services: Sequence[str], processes: int) -> None:
        settings = from_environment(ServiceSettings)
        self._timing = from_environment(RuntimeSettings)
        url = broker_url(settings)
        self._ledger = Ledger(url, self._timing.lease_seconds)
        self._app = celery_app(url)
        self._runner = Runner(Registry(Store(settings.store)), self._timing.heartbeat_seconds)
        self._offer = Offer(socket.gethostname(), tuple(services), processes)
        self._stopping = False
        self._held: set[TaskId] = set()
        self._lock = threading.Lock()  # so that no heartbeat renews a lease just given up

    def serve(self) -> int:
        """Take units until a signal says to stop. Returns the exit status."""
        # Kombu would put a running unit's message back when Redis is lost, on the connection that
        # it has just closed, and the error would end the worker.
        QoS.restore_at_shutdown = False
        # It advises root to use an option that this command does not have.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        signals.setup_logging.connect(lambda **_: logs.configure(), weak=False)
        signals.worker_ready.connect(self._on_ready)
        signals.worker_shutting_down.connect(self._on_shutting_down)

        @self._app.task(name=TASK, throws=(UnitError,))
        def run_unit(job_id: str, attempt: int, unit: str, isolate_items: bool) -> None:
            with logs.about(job_id, unit):
                self._run(TaskId(Attempt(job_id, attempt), Unit.parse(unit)), isolate_items)

        worker = self._app.Worker(
            hostname=f"{'+'.join(self._offer.services)}.{os.getpid()}@{self._offer.host}",
            queues=self._offer.services,
            # Each thread only waits for a child process, which the runner watches.
            pool="threads",
            concurrency=self._offer.processes,
            consumer_cls=_PromptConsumer,
            without_mingle=True,
            without_gossip=True,
            redirect_stdouts=False,
            quiet=True,
        )
        # It is about cancelling units when Redis is lost, and they should go on. Celery has just
        # asked for it to be shown, so this cannot come earlier.
        warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)
        worker.start()
        self._beat()  # withdraws the offer
        return worker.exitcode or 0

    def _run(self, task_id: TaskId, isolate_items: bool) -> None:
        with self._lock:
            if task_id in self._held or not self._claim(task_id):
                log.info("is running already")
                return
            self._held.add(task_id)
        try:
            log.info(
                "started%s", " again, with each item in a process apart" if isolate_items else ""
            )
            report = self._runner.run(task_id, isolate_items)
        finally:
            with self._lock:
                self._held.remove(task_id)
        with suppress(RedisError):
            self._ledger.report(report)
        if report.receipt:
            log.info("done in %.2f s", report.receipt.seconds)
        else:
            log.warning(
                "%s: %s", report.ending, report.reason or "The job or this worker is stopping."
            )
        if report.ending in ("failed", "crashed"):
            raise UnitError(report.reason)

    def _claim(self, task_id: TaskId) -> bool:
        try:
            return self._ledger.claim(task_id)
        except RedisError:
            return True  # running twice is harmless, and the next heartbeat takes the lease

    def _on_ready(self, **_: object) -> None:
        log.info("Serving %s.", ", ".join(self._offer.services))
        threading.Thread(target=self._keep_beating, name="heartbeat", daemon=True).start()

    def _on_shutting_down(self, **_: object) -> None:
        self._stopping = True
        self._runner.drain(self._timing.drain_seconds)

    def _keep_beating(self) -> None:
        while True:
            self._beat()
            self._runner.pool.retire_idle(IDLE_SECONDS)
            time.sleep(self._timing.heartbeat_seconds)

    def _beat(self) -> None:
        with self._lock, suppress(RedisError):
            # The leader counts a stopping worker's units against all processes of their service.
            # If their own were withdrawn, as many elsewhere would stand idle until they end.
            processes = len(self._held) if self._stopping else self._offer.processes
            offer = replace(self._offer, processes=processes) if processes else None
            self._ledger.heartbeat(offer, self._held)


class _PromptConsumer(Consumer):
    """Tries Redis every second for ever, where Celery would back off to half a minute."""

    def ensure_connected(self, conn: Any) -> Any:
        reasons: set[str] = set()

        def complain(error: Exception, _interval: float) -> None:
            if str(error) not in reasons:
                log.error("Waiting for Redis: %s", error)
            reasons.add(str(error))

        conn.ensure_connection(
            complain, interval_start=1, interval_step=0, interval_max=1, callback=maybe_shutdown
        )
        self.first_connection_attempt = False
        return conn
