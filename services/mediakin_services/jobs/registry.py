"""Which jobs exist, and the state of each, kept in the store.

    jobs/ID/            the job itself
    states/ID/N.STATE   attempt N reached that state
    active/ID.N/marker  attempt N may have work left
    litter/ID/marker    the job's files are to go, unless it exists

No state overwrites another: a job is in the strongest state of its last attempt. So no racing
writer can undo a cancellation, and the store needs neither locks nor conditional writes.
"""

import logging
import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from obstore.exceptions import BaseError

from mediakin.errors import MediakinError
from mediakin.pipeline.job import Job, JobSpec
from mediakin.pipeline.plan import StageProgress
from mediakin.pipeline.stamps import inputs_unchanged
from mediakin.store import Store
from mediakin_services.jobs.status import Attempt, JobStatus, State

log = logging.getLogger(__name__)

STORE_ERRORS = (OSError, BaseError)
ID_PATTERN = "^[0-9a-f]{24}$"
DISK_FULL = "The store's disk is full. Free some space, then retry the job."
UNRECORDED = (
    "The job stopped, and its state could not be written: the store's disk is probably full. "
    "Free some space, then retry the job."
)
_WEAKEST_FIRST: tuple[State, ...] = ("queued", "running", "failed", "succeeded", "cancelled")
# Longer than any upload lasts, and than any unit goes on writing after its job was deleted.
_LITTER_AGE = timedelta(days=1)


class UnknownJobError(MediakinError):
    pass


class WrongStateError(MediakinError):
    pass


class Registry:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._states = store / "states"
        self._active = store / "active"
        self._litter = store / "litter"

    def job(self, job_id: str) -> Job:
        return Job(self.store / "jobs" / job_id)

    def reserve(self) -> str:
        """A new id, under which files may be uploaded before `submit`. Ids sort by age."""
        job_id = f"{time.time_ns() // 1000:014x}{secrets.token_hex(5)}"
        self._mark_litter(job_id)
        return job_id

    def submit(self, job_id: str, spec: JobSpec) -> JobStatus:
        Job.create(self.job(job_id).store, spec)
        status = JobStatus(
            id=job_id,
            state="queued",
            attempt=1,
            sources=spec.sources,
            options=spec.options,
            created=datetime.now(UTC),
        )
        self._enqueue(status)
        return status

    def ids(self) -> list[str]:
        """Every job, the newest first."""
        return sorted({key.partition("/")[0] for key in self._states.keys()}, reverse=True)  # noqa: SIM118

    def active(self) -> list[Attempt]:
        """The attempts that may have work left, the oldest job first. One small listing."""
        parts = (key.partition("/")[0].split(".") for key in self._active.keys())  # noqa: SIM118
        return [Attempt(job_id, int(number)) for job_id, number in parts]

    def status(self, job_id: str) -> JobStatus:
        status = self._recorded(job_id)
        if status.active and not self._marker(status).exists("marker"):
            # The marker goes last, so either the end was recorded just now, or it could not be.
            latest = self._recorded(job_id)
            if latest.active and latest.attempt == status.attempt:
                return replace(latest, state="failed", error=UNRECORDED)
            return latest
        return status

    def start(self, status: JobStatus) -> None:
        self._record(replace(status, state="running"))

    def end(
        self,
        status: JobStatus,
        state: State,
        stages: Iterable[StageProgress],
        error: str | None = None,
    ) -> None:
        """End the attempt. It ends even on a full disk, where removing its marker still works."""
        now = datetime.now(UTC)
        ended = replace(status, state=state, ended=now, error=error, stages=tuple(stages))
        try:
            self._record(ended)
        except STORE_ERRORS as failure:
            if not is_disk_full(failure):
                raise
            log.error("job=%s has ended, but the store's disk is too full to say so", status.id)
            _remove(self._marker(status))
        else:
            self.release(ended)

    def release(self, ended: JobStatus) -> None:
        """Tidy up after an attempt whose end is recorded."""
        if ended.state == "succeeded":
            job = self.job(ended.id)
            _remove(job.work)
            _remove(job.uploads)
        _remove(self._marker(ended))

    def cancel(self, job_id: str, stages: Iterable[StageProgress] = ()) -> None:
        status = self.status(job_id)
        if status.active:
            self.end(status, "cancelled", stages)
        elif status.state != "cancelled":
            raise WrongStateError(f"Job {job_id} has already {status.state}.")

    def retry(self, job_id: str) -> None:
        """Go on from the units that are done, unless the job's input files have changed since."""
        status = self.status(job_id)
        if status.state not in ("failed", "cancelled"):
            raise WrongStateError(
                f"Only a failed or cancelled job can be retried, and {job_id} is not: "
                f"its state is {status.state}."
            )
        job = self.job(job_id)
        if not inputs_unchanged(job):
            # Receipts first, and the stamps last, in case this is cut short.
            for made in (job.store / "receipts", job.result, job.work):
                _remove(made)
        fresh = replace(status, state="queued", ended=None, error=None, stages=())
        self._enqueue(replace(fresh, attempt=status.attempt + 1))

    def delete(self, job_id: str) -> None:
        """Remove a job, in any state, or a reservation."""
        with suppress(*STORE_ERRORS):  # deleting must work on a full disk
            self._mark_litter(job_id)
        for attempt in self.active():
            if attempt.job_id == job_id:
                _remove(self._active / f"{job_id}.{attempt.number}")
        _remove(self._states / job_id)
        _remove(self.job(job_id).store)

    def sweep(self, retention: timedelta | None) -> None:
        """Remove what broken uploads and deleted jobs left, and jobs that ended too long ago."""
        now = datetime.now(UTC)
        existing = set(self.ids())
        for key in self._litter.keys():  # noqa: SIM118
            job_id = key.partition("/")[0]
            expired = now - self._litter.read_json(key, datetime) > _LITTER_AGE
            if expired and job_id not in existing:
                self.delete(job_id)
            if expired:
                _remove(self._litter / job_id)
        for job_id in existing if retention else ():
            with suppress(UnknownJobError):
                ended = self.status(job_id).ended
                if ended and retention and now - ended > retention:
                    self.delete(job_id)

    def _recorded(self, job_id: str) -> JobStatus:
        states = self._states / job_id
        with suppress(FileNotFoundError):
            if keys := states.keys():
                return states.read_json(max(keys, key=_strength), JobStatus)
        raise UnknownJobError(f"There is no job {job_id}.")

    def _record(self, status: JobStatus) -> None:
        (self._states / status.id).write_json(f"{status.attempt}.{status.state}", status)

    def _enqueue(self, status: JobStatus) -> None:
        self._marker(status).write("marker", b"")
        self._record(status)

    def _marker(self, status: JobStatus) -> Store:
        return self._active / f"{status.id}.{status.attempt}"

    def _mark_litter(self, job_id: str) -> None:
        (self._litter / job_id).write_json("marker", datetime.now(UTC))


def is_disk_full(error: BaseException) -> bool:
    # obstore passes on the system's words, but not its error number.
    signs = ("no space left", "not enough space", "quota exceeded", "storagefull")
    return any(sign in str(error).lower() for sign in signs)


def _strength(key: str) -> tuple[int, int]:
    attempt, state = key.split(".")
    return int(attempt), _WEAKEST_FIRST.index(state)


def _remove(store: Store) -> None:
    with suppress(FileNotFoundError):  # someone else is removing it too
        store.clear()
