"""Keeping the scheduler and the registry in step."""

import logging
import math
import time
from dataclasses import replace

import msgspec

from mediakin.errors import MediakinError
from mediakin.pipeline.job import Job
from mediakin.pipeline.scheduler import JobProgress, Scheduler
from mediakin.storage.aws_profile import NoKeysError
from mediakin_services.jobs.registry import LISTING_SECONDS_A_JOB, Registry
from mediakin_services.jobs.states import Attempt, UnknownJobError
from mediakin_services.jobs.storage import DAMAGED, DISK_FULL, STORE_ERRORS, is_disk_full

log = logging.getLogger(__name__)

# Taking up a thousand jobs from a bucket takes minutes, in which a leader must keep its lease.
_AT_A_TIME = 10
LOOK_SECONDS = 2  # between listings, when nothing is known to have changed


class ActiveJobs:
    """A backend's thread calls `keep_up` after any news, and when it says. Any thread may read."""

    def __init__(self, registry: Registry) -> None:
        self.scheduler = Scheduler()
        self.attempts: dict[Job, Attempt] = {}
        self._jobs: dict[str, Job] = {}  # by id
        self._registry = registry
        self._listed_at = -math.inf
        self._is_outdated = False
        self._due: list[Attempt] = []  # to take up, or to record the start or end of
        self._troubled: set[Attempt] = set()  # for which the store has failed

    def job(self, attempt: Attempt) -> Job | None:
        job = self._jobs.get(attempt.job_id)
        return job if job and self.attempts.get(job) == attempt else None

    def progress(self, job_id: str) -> JobProgress:
        job = self._jobs.get(job_id)
        return self.scheduler.progress(job) if job else JobProgress([], [])

    def outdate(self) -> None:
        """A job has been submitted, retried, cancelled or deleted."""
        self._is_outdated = True

    def keep_up(self) -> float:
        """List the jobs if that is due, and `record`. Returns the seconds until there is more."""
        if time.monotonic() >= self._next_listing():
            self._is_outdated = False
            self.refresh()
        else:
            self.record()
        return 0 if self._due else self._next_listing() - time.monotonic()

    def refresh(self) -> None:
        """Find new jobs, drop cancelled ones, and `record`. Raises only if the listing fails."""
        active = self._registry.active()
        self._listed_at = time.monotonic()
        known = set(self.attempts.values())
        for attempt in known.difference(active):
            self._drop(attempt.job_id)
        self._troubled.intersection_update(active)
        settled = known.difference(self._due, self._troubled)
        # Those that have failed go last, so that they hold up no other.
        unsettled = (attempt for attempt in active if attempt not in settled)
        self._due = sorted(unsettled, key=self._troubled.__contains__)
        self.record()

    def record(self) -> None:
        """Record some starts and ends, or take up some jobs. A failure waits for `refresh`."""
        self._due[:0] = filter(None, map(self.attempts.get, self.scheduler.news()))
        now, self._due = self._due[:_AT_A_TIME], self._due[_AT_A_TIME:]
        for attempt in now:
            try:
                if job := self.job(attempt) or self._take_up(attempt):
                    self._record(attempt, self.scheduler.progress(job))
                self._troubled.discard(attempt)
            except UnknownJobError:
                continue  # being submitted or deleted
            except Exception as error:  # one job's files must not hold up the others
                if attempt not in self._troubled:
                    log.error("job=%s waits for the store: %s", attempt.job_id, error)
                self._troubled.add(attempt)

    def _next_listing(self) -> float:
        pause = 0 if self._is_outdated else LOOK_SECONDS
        return self._listed_at + max(pause, len(self.attempts) * LISTING_SECONDS_A_JOB)

    def _drop(self, job_id: str) -> None:
        if job := self._jobs.pop(job_id, None):
            self.scheduler.remove(job)
            del self.attempts[job]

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
        if progress.needs and not progress.started:
            return
        status = self._registry.status(attempt.job_id)
        if status.attempt != attempt.number or not status.active:
            self._drop(attempt.job_id)  # if its marker is left, taking it up again removes that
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


def failure_message(error: BaseException, where: str) -> str:
    """One line for a job's status. A bug's traceback goes to the log."""
    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, MediakinError | NoKeysError):
        return str(error)
    log.error("%s failed unexpectedly", where, exc_info=error)
    if isinstance(error, msgspec.DecodeError):
        return DAMAGED
    first_line = str(error).partition("\n")[0]
    return f"{where} failed unexpectedly ({type(error).__name__}: {first_line})."
