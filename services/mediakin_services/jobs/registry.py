"""Which jobs exist, and the state of each, kept in the store.

jobs/ID/            the job itself, or what a deleted one leaves to those added to it
states/ID/N.STATE   attempt N reached that state
active/ID.N/marker  attempt N may have work left
litter/ID/marker    from when on the files may go, if there is no such job
idempotency/HASH/   the job that a request's key started
"""

import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import msgspec

from mediakin.collection import Collection
from mediakin.errors import MediakinError
from mediakin.pipeline.input_versions import inputs_unchanged
from mediakin.pipeline.job import Access, Job, JobSpec
from mediakin.pipeline.plan import StageProgress
from mediakin.pipeline.resuming import crawled_in_vain, reopen_crawl
from mediakin.protocol import JobStatus, State
from mediakin.storage.store import Store
from mediakin_services.jobs.heirs import needed_keys, remove_all_but
from mediakin_services.jobs.idempotency import IdempotencyKeys
from mediakin_services.jobs.states import Attempt, States, UnknownJobError, new_id, reserved_at
from mediakin_services.jobs.storage import DAMAGED, STORE_ERRORS, UNRECORDED, is_disk_full, remove
from mediakin_services.jobs.uses import Uses

log = logging.getLogger(__name__)

# A listing of the active jobs serves for this long for each. It costs about a hundredth of that, so
# listing takes the same share of a core however many there are.
LISTING_SECONDS_A_JOB = 0.002
LONGEST_UPLOAD = timedelta(days=1)
# For how long a unit may go on writing after its job was deleted.
_LONGEST_STRAGGLER = timedelta(minutes=10)


class WrongStateError(MediakinError):
    pass


class Registry:
    def __init__(self, store: Store, retention: timedelta | None = None) -> None:
        self.store = store
        self.states = States(store / "states")
        self._active = store / "active"
        self._litter = store / "litter"
        self.keys = IdempotencyKeys(store)
        self.uses = Uses(store / "jobs", self.states, retention)
        self._bases: dict[str, str] = {}
        # Those last listed and those enqueued here since, and until when that number serves.
        self._active_count, self._count_expires = 0, 0.0

    def job(self, job_id: str) -> Job:
        return Job(self.store / "jobs" / job_id)

    def reserve(self) -> str:
        """A new id, under which files may be uploaded before `submit`."""
        job_id = new_id()
        self._mark_litter(job_id, LONGEST_UPLOAD)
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
            name=spec.name,
            add_to=self._base(job_id) or None,
            refit=bool(spec.addition and spec.addition.refit),
            sync=bool(spec.addition and spec.addition.sync),
            rerun_of=spec.files_of if spec.files_of and self.states.exists(spec.files_of) else None,
        )
        self._enqueue(status)
        # Asked last: whoever deletes the base from now on sees this job, and leaves it its files.
        if (base := self._base(job_id)) and not self.states.exists(base):
            self.delete(job_id)
            raise UnknownJobError(f"Job {base} has just been deleted.")
        remove(self._litter / job_id)
        return status

    def active(self) -> list[Attempt]:
        """The attempts that may have work left, the oldest job first. One small listing."""
        parts = (name.split(".") for name in _marked(self._active))
        return [Attempt(job_id, int(number)) for job_id, number in parts]

    def has_room(self, limit: int) -> bool:
        """Whether fewer jobs are active. What other gateways admit is seen a little later."""
        if self._active_count >= limit or time.monotonic() > self._count_expires:
            self._active_count = len(self.active())
            self._count_expires = time.monotonic() + self._active_count * LISTING_SECONDS_A_JOB
        return self._active_count < limit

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
        if worked_on := self._worked_on(status):
            self.uses.note(worked_on)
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
        if job.spec.access != access or not inputs_unchanged(job) or crawled_in_vain(job):
            _start_over(job)
            Job.create(job.store, msgspec.structs.replace(job.spec, access=access))
        else:
            reopen_crawl(job)
        fresh = replace(status, state="queued", ended=None, error=None, stages=())
        self._enqueue(replace(fresh, attempt=status.attempt + 1))

    def delete(self, job_id: str) -> bool:
        """Remove a job, in any state, or a reservation. False if more may be freed later."""
        with suppress(*STORE_ERRORS):  # deleting must work on a full disk
            self._mark_litter(job_id, _LONGEST_STRAGGLER)
        for attempt in self.active():
            if attempt.job_id == job_id:
                remove(self._active / f"{job_id}.{attempt.number}")
        self.states.forget(job_id)
        self.uses.forget(job_id)
        self.keys.forget(job_id, self.job(job_id).store)
        # The oldest first: if this is cut short, the specs that lead to the others are still there.
        deleted = [each for each in self._lineage(job_id) if not self.states.exists(each)]
        is_final = [self._free(each) for each in reversed(deleted)]
        return all(is_final)

    def prune(self, job_id: str) -> None:
        """After a removal, keep of a job's inputs only the originals that some result needs."""
        job = self.job(job_id)
        needed, _ = self._needed(job_id, self._heirs(job_id))
        for key in set(job.work.keys()) - needed:
            job.work.delete(key)
        remove(job.store / "skipped")
        for earlier in reversed(self._lineage(job_id)):
            if not self.states.exists(earlier):
                self._free(earlier)

    def sweep(self, retention: timedelta | None) -> None:
        """Remove what broken uploads and deleted jobs left, and jobs unused for too long."""
        now = datetime.now(UTC)
        for job_id in _marked(self._litter):
            with suppress(FileNotFoundError):
                is_due = self._litter_is_due(job_id, now)
                if is_due and (self.states.exists(job_id) or self.delete(job_id)):
                    remove(self._litter / job_id)
        if retention is None:
            return
        worked_on = set()
        for attempt in self.active():
            with suppress(UnknownJobError):
                worked_on.add(self._worked_on(self.status(attempt.job_id)))
        for job_id in reversed(self.states.ids()):
            if now - reserved_at(job_id) < retention:
                break
            with suppress(UnknownJobError):
                status = self.status(job_id)
                if status.active or job_id in worked_on:
                    continue
                ended = status.ended or status.created
                if now - ended > retention and now - self.uses.last(job_id) > retention:
                    self.delete(job_id)

    def _worked_on(self, status: JobStatus) -> str:
        """The job that this one trains on or adds to, if any."""
        return status.classifies or self._base(status.id)

    def _free(self, job_id: str) -> bool:
        """Remove the files of a deleted job that no heir needs. False while that may change."""
        job = self.job(job_id)
        if not (heirs := self._heirs(job_id)):
            remove(job.store)
            self._bases.pop(job_id, None)
            return True
        needed, is_final = self._needed(job_id, heirs)
        remove_all_but(job, needed)
        return is_final

    def _heirs(self, job_id: str) -> list[list[str]]:
        """The lineage of each job that has this one in it. One that exists is its own heir."""
        others = self.states.ids() if self.job(job_id).store.exists("spec.json") else []
        return [line for line in map(self._lineage, others) if job_id in line]

    def _needed(self, job_id: str, heirs: list[list[str]]) -> tuple[set[str], bool]:
        """The keys in the job's `work` store, and whether that is final."""
        job, needed, is_final = self.job(job_id), set[str](), True
        for line in heirs:
            nearer = [self.job(each) for each in line[: line.index(job_id)]]
            try:
                status = self.status(line[0])
                if status.state == "succeeded":
                    needed |= needed_keys(job, self.job(line[0]).collection, nearer)
                else:  # its own files do not count, since a retry may clear them
                    needed |= needed_keys(job, Collection(nearer[0].base), nearer[1:])
                    is_final &= not status.active
            except (UnknownJobError, FileNotFoundError, msgspec.DecodeError):
                needed.update(job.work.keys())  # it has just ended or gone, or is damaged
                is_final = False
        return needed, is_final

    def _lineage(self, job_id: str) -> list[str]:
        """The job, then those that it was added to, the nearest first."""
        line = [job_id]
        while base := self._base(line[-1]):
            line.append(base)
        return line

    def _base(self, job_id: str) -> str:
        """Remembered, since each deletion asks this of every job."""
        if job_id not in self._bases:
            with suppress(FileNotFoundError, msgspec.DecodeError):
                addition = self.job(job_id).spec.addition
                self._bases[job_id] = addition.base_job if addition else ""
        return self._bases.get(job_id, "")

    def _enqueue(self, status: JobStatus) -> None:
        self._marker(status).write("marker", b"")
        self._active_count += 1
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
