"""Running a worker's units, each in a child process that is ended when it must not go on."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mediakin.pipeline.process import ChildProcess, ProcessDiedError
from mediakin.pipeline.task import run_unit
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.scheduler import failure_message, overdue_message
from mediakin_services.jobs.states import UnknownJobError
from mediakin_services.jobs.storage import STORE_ERRORS
from mediakin_services.runtime.messages import Report, Ticket

IDLE_SECONDS = 300  # after which a process gives back the memory of its models
DRAIN_SECONDS = 5  # for which a stopping worker lets its units go on


class Runner:
    """Thread-safe. Processes are fresh interpreters: nothing is ever forked."""

    def __init__(self, registry: Registry, look_seconds: float, limit_seconds: float) -> None:
        self._registry = registry
        self._look_seconds = look_seconds
        self._limit_seconds = limit_seconds
        self._lock = threading.Lock()
        self._idle: list[tuple[ChildProcess, float]] = []  # and since when
        self._closing_time = float("inf")

    def run(self, ticket: Ticket, careful: bool) -> Report:
        job = self._registry.job(ticket.attempt.job_id)
        interruptions: list[Report] = []
        try:
            if refusal := self._refusal(ticket):
                return refusal
            with self._process() as child, self._watching(child, ticket, careful, interruptions):
                receipt = child.call(run_unit, job.store, ticket.unit, careful=careful)
            return Report(ticket, "done", receipt)
        except ProcessDiedError as error:
            crash = Report(ticket, "crashed", reason=f"Its process died with {error}.")
            return interruptions[0] if interruptions else crash
        except Exception as error:
            return Report(ticket, "failed", reason=failure_message(error, str(ticket.unit)))

    def retire_idle(self) -> None:
        with self._lock:
            while self._idle and time.monotonic() - self._idle[0][1] > IDLE_SECONDS:
                self._idle.pop(0)[0].kill()

    def drain(self) -> None:
        """Hand back the units that do not finish soon."""
        self._closing_time = min(self._closing_time, time.monotonic() + DRAIN_SECONDS)

    @contextmanager
    def _process(self) -> Iterator[ChildProcess]:
        with self._lock:
            self._idle = [entry for entry in self._idle if entry[0].alive]
            # The one used last, so that the others can retire.
            child = self._idle.pop()[0] if self._idle else ChildProcess()
        try:
            yield child
        finally:
            with self._lock:
                self._idle.append((child, time.monotonic()))

    @contextmanager
    def _watching(
        self, child: ChildProcess, ticket: Ticket, careful: bool, interruptions: list[Report]
    ) -> Iterator[None]:
        deadline = time.monotonic() + self._limit_seconds
        ended = threading.Event()

        def watch() -> None:
            while not ended.wait(self._look_seconds):
                if reason := self._reason_to_stop(ticket, careful, deadline):
                    interruptions.append(reason)
                    child.kill()
                    return

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()  # or it might kill the process under its next unit

    def _reason_to_stop(self, ticket: Ticket, careful: bool, deadline: float) -> Report | None:
        if time.monotonic() > self._closing_time:
            return Report(ticket, "returned", reason="The worker is stopping.")
        if time.monotonic() > deadline:
            reason = overdue_message(ticket.unit, self._limit_seconds)
            # A hang may be chance, so the unit gets a second go.
            return Report(ticket, "failed" if careful else "crashed", reason=reason)
        with suppress(*STORE_ERRORS):
            return self._refusal(ticket)
        return None

    def _refusal(self, ticket: Ticket) -> Report | None:
        """Why the job does not want the unit. The store decides, since Redis may forget."""
        try:
            status = self._registry.status(ticket.attempt.job_id)
        except UnknownJobError:
            # Or it has been deleted, and then nobody reads this.
            reason = (
                f"A worker of {ticket.unit.service} cannot find the job. "
                "Give the gateway and all workers the same MEDIAKIN_STORE, then retry it."
            )
            return Report(ticket, "failed", reason=reason)
        if status.active and status.attempt == ticket.attempt.number:
            return None
        return Report(ticket, "returned", reason="The job has ended.")
