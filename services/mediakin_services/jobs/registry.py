"""Which jobs exist, and the state of each, kept in the store.

jobs/ID/            the job itself
states/ID/N.STATE   attempt N reached that state
active/ID.N/marker  attempt N may have work left
litter/ID/marker    from when on the files may go, if there is no such job
idempotency/HASH/   the job that a request's key started
"""

import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import msgspec

from mediakin.client.messages import JobStatus, State
from mediakin.errors import MediakinError
from mediakin.pipeline.job import Access, Job, JobSpec
from mediakin.pipeline.plan import StageProgress
from mediakin.pipeline.stamps import inputs_unchanged
from mediakin.store import Store
from mediakin_services.jobs.idempotency import IdempotencyKeys
from mediakin_services.jobs.states import States, UnknownJobError, new_id, reserved_at
from mediakin_services.jobs.status import Attempt
from mediakin_services.jobs.storage import (
    DAMAGED,
    STORE_ERRORS,
    UNRECORDED,
    is_disk_full,
    remove,
)

log = logging.getLogger(__name__)

_LONGEST_UPLOAD = timedelta(days=1)
# For how long a unit may go on writing after its job was deleted.
_LONGEST_STRAGGLER = timedelta(minutes=10)


class WrongStateError(MediakinError):
    pass


class Registry:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.states = States(store / "states")
        self._active = store / "active"
        self._litter = store / "litter"
        self.keys = IdempotencyKeys(store)

    def job(self, job_id: str) -> Job:
        return Job(self.store / "jobs" / job_id)

    def reserve(self) -> str:
        """A new id, under which files may be uploaded before `submit`."""
        job_id = new_id()
        self._mark_litter(job_id, _LONGEST_UPLOAD)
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
            classifies=spec.training.job_id if spec.training else None,
        )
        self._enqueue(status)
        remove(self._litter / job_id)
        return status

    def active(self) -> list[Attempt]:
        """The attempts that may have work left, the oldest job first. One small listing."""
        parts = (name.split(".") for name in _marked(self._active))
        return [Attempt(job_id, int(number)) for job_id, number in parts]

    def status(self, job_id: str) -> JobStatus:
        status = self.states.latest(job_id)
        if status.active and not self._marker(status).exists("marker"):
            # The marker goes last, so either the end was recorded just now, or it could not be.
            latest = self.states.latest(job_id)
            if latest.active and latest.attempt == status.attempt:
                return replace(latest, state="failed", error=UNRECORDED)
            return latest
        return status

    def start(self, status: JobStatus) -> None:
        self.states.record(replace(status, state="running"))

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
            self.states.record(ended)
        except STORE_ERRORS as failure:
            if not is_disk_full(failure):
                raise
            log.error("job=%s has ended, but the store's disk is too full to say so", status.id)
            remove(self._marker(status))
        else:
            self.release(ended)

    def release(self, ended: JobStatus) -> None:
        """Tidy up after an attempt whose end is recorded."""
        if ended.state == "succeeded":
            remove(self.job(ended.id).base)
        remove(self._marker(ended))

    def cancel(self, job_id: str, stages: Iterable[StageProgress] = ()) -> None:
        status = self.status(job_id)
        if status.active:
            self.end(status, "cancelled", stages)
        elif status.state != "cancelled":
            raise WrongStateError(f"Job {job_id} has already {status.state}.")

    def retry(self, job_id: str, access: Access) -> None:
        """Go on from the finished units, unless the input files, or what may be read, changed."""
        status = self.status(job_id)
        if status.state not in ("failed", "cancelled"):
            raise WrongStateError(
                f"Only a failed or cancelled job can be retried, and {job_id} is not: "
                f"its state is {status.state}."
            )
        if status.error == DAMAGED:
            raise WrongStateError(DAMAGED)
        job = self.job(job_id)
        if job.spec.access != access or not inputs_unchanged(job):
            _start_over(job)
            Job.create(job.store, msgspec.structs.replace(job.spec, access=access))
        fresh = replace(status, state="queued", ended=None, error=None, stages=())
        self._enqueue(replace(fresh, attempt=status.attempt + 1))

    def delete(self, job_id: str) -> None:
        """Remove a job, in any state, or a reservation."""
        with suppress(*STORE_ERRORS):  # deleting must work on a full disk
            self._mark_litter(job_id, _LONGEST_STRAGGLER)
        for attempt in self.active():
            if attempt.job_id == job_id:
                remove(self._active / f"{job_id}.{attempt.number}")
        self.states.forget(job_id)
        self.keys.forget(job_id, self.job(job_id).store)
        remove(self.job(job_id).store)

    def sweep(self, retention: timedelta | None) -> None:
        """Remove what broken uploads and deleted jobs left, and jobs that ended too long ago."""
        now = datetime.now(UTC)
        for job_id in _marked(self._litter):
            with suppress(FileNotFoundError):
                if self._litter_is_due(job_id, now):
                    if not self.states.exists(job_id):
                        self.delete(job_id)
                    remove(self._litter / job_id)
        if retention is None:
            return
        for job_id in reversed(self.states.ids()):
            if now - reserved_at(job_id) < retention:
                break
            with suppress(UnknownJobError):
                status = self.status(job_id)
                if not status.active and now - (status.ended or status.created) > retention:
                    self.delete(job_id)

    def _enqueue(self, status: JobStatus) -> None:
        self._marker(status).write("marker", b"")
        try:
            self.states.record(status)
        except STORE_ERRORS as failure:
            if is_disk_full(failure):  # any other failure may have stored it all the same
                remove(self._marker(status))
            raise

    def _marker(self, status: JobStatus) -> Store:
        return self._active / f"{status.id}.{status.attempt}"

    def _litter_is_due(self, job_id: str, now: datetime) -> bool:
        try:
            return (self._litter / job_id).read_json("marker", datetime) < now
        except msgspec.DecodeError:
            return True  # the power cut that emptied it also ended the upload

    def _mark_litter(self, job_id: str, delay: timedelta) -> None:
        (self._litter / job_id).write_json("marker", datetime.now(UTC) + delay)


def _marked(store: Store) -> list[str]:
    return [key.removesuffix("/marker") for key in store.keys() if key.endswith("/marker")]  # noqa: SIM118


def _start_over(job: Job) -> None:
    remove(job.store / "receipts")  # first, in case this is cut short
    remove(job.result)
    folders = {key.partition("/")[0] for key in job.work.keys() if "/" in key}  # noqa: SIM118
    for folder in folders - {"uploads", "base"}:
        remove(job.work / folder)
