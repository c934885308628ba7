"""Keeping the scheduler and the registry in step."""

import logging
from dataclasses import replace

import msgspec

from mediakin.errors import MediakinError
from mediakin.pipeline.job import Job
from mediakin.pipeline.scheduler import JobProgress, Scheduler
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.states import Attempt, UnknownJobError
from mediakin_services.jobs.storage import DAMAGED, DISK_FULL, STORE_ERRORS, is_disk_full

log = logging.getLogger(__name__)


class ActiveJobs:
    """A backend's thread calls `refresh` regularly and after any news. Any thread may read."""

    def __init__(self, registry: Registry) -> None:
        self.scheduler = Scheduler()
        self.attempts: dict[Job, Attempt] = {}
        self._jobs: dict[str, Job] = {}  # by id
        self._registry = registry
        self._recorded: set[Attempt] = set()  # as running
        self._troubled: set[Attempt] = set()  # so that a lasting fault is logged once

    def job(self, attempt: Attempt) -> Job | None:
        job = self._jobs.get(attempt.job_id)
        return job if job and self.attempts.get(job) == attempt else None

    def progress(self, job_id: str) -> JobProgress:
        job = self._jobs.get(job_id)
        return self.scheduler.progress(job) if job else JobProgress([], [])

    def refresh(self) -> None:
        """Take up new jobs, drop cancelled ones, and record starts and ends.

        This raises only if the jobs cannot be listed. The next call does whatever is left.
        """
        active, troubled = self._registry.active(), set()
        for attempt in set(self.attempts.values()).difference(active):
            self._drop(attempt.job_id)
        for attempt in active:
            try:
                if job := self.job(attempt) or self._take_up(attempt):
                    self._record(attempt, self.scheduler.progress(job))
            except UnknownJobError:
                continue  # being submitted or deleted
            except Exception as error:  # one job's files must not hold up the others
                troubled.add(attempt)
                if attempt not in self._troubled:
                    log.error("job=%s waits for the store: %s", attempt.job_id, error)
        self._troubled = troubled

    def _drop(self, job_id: str) -> None:
        if job := self._jobs.pop(job_id, None):
            self.scheduler.remove(job)
            self._recorded.discard(self.attempts.pop(job))

    def _take_up(self, attempt: Attempt) -> Job | None:
        status = self._registry.status(attempt.job_id)
        if status.attempt < attempt.number:
            return None  # being retried
        if status.attempt > attempt.number or not status.active:
            # A crash came between the end and the tidying.
            self._registry.release(replace(status, attempt=attempt.number))
            return None
        self._drop(attempt.job_id)
        job = self._registry.job(attempt.job_id)
        try:
            self.scheduler.add(job)
        except STORE_ERRORS:
            raise  # an outage passes
        except Exception as error:
            self._registry.end(status, "failed", [], failure_message(error, "resuming"))
            return None
        self.attempts[job], self._jobs[attempt.job_id] = attempt, job
        return job

    def _record(self, attempt: Attempt, progress: JobProgress) -> None:
        if progress.needs and (attempt in self._recorded or not progress.started):
            return
        status = self._registry.status(attempt.job_id)
        if status.attempt != attempt.number or not status.active:
            return
        if not progress.needs:
            error = progress.failure and failure_message(*progress.failure)
            self._registry.end(status, "failed" if error else "succeeded", progress.stages, error)
            log.info("job=%s %s", attempt.job_id, f"failed: {error}" if error else "succeeded")
            return
        try:
            self._registry.start(status)
        except Exception as failure:
            if not is_disk_full(failure):
                raise
        self._recorded.add(attempt)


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
