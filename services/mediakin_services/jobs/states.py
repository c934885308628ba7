"""Jobs' ids, and the states that each job has reached.

No state overwrites another: a job is in the strongest state of its last attempt. So no racing
writer can undo a cancellation, and the store needs neither locks nor conditional writes.
"""

import secrets
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec

from mediakin.errors import MediakinError
from mediakin.options import Options
from mediakin.protocol import JobStatus, State
from mediakin.storage.store import Store
from mediakin_services.jobs.storage import DAMAGED, remove

ID_PATTERN = "[0-9a-f]{24}"

_WEAKEST_FIRST: tuple[State, ...] = ("queued", "running", "failed", "succeeded", "cancelled")
# A job exists while this does, so a late writer cannot bring a deleted one back.
_SUBMITTED = "1.queued"


class UnknownJobError(MediakinError):
    pass


def new_id() -> str:
    """Ids sort by age."""
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(5)}"


def reserved_at(job_id: str) -> datetime:
    return datetime.fromtimestamp(int(job_id[:14], 16) / 1e6, UTC)


class States:
    def __init__(self, store: Store) -> None:
        self._store = store

    def ids(self) -> list[str]:
        """Every job, the newest first."""
        keys = (key.partition("/") for key in reversed(self._store.keys()))
        return [job_id for job_id, _, state in keys if state == _SUBMITTED]

    def exists(self, job_id: str) -> bool:
        return (self._store / job_id).exists(_SUBMITTED)

    def record(self, status: JobStatus) -> None:
        (self._store / status.id).write_json(f"{status.attempt}.{status.state}", status)

    def latest(self, job_id: str) -> JobStatus:
        states = self._store / job_id
        with suppress(FileNotFoundError):
            if _SUBMITTED in (keys := states.keys()):
                strongest = max(keys, key=_strength)
                try:
                    return states.read_json(strongest, JobStatus)
                except msgspec.DecodeError:
                    return _damaged(job_id, attempt=_strength(strongest)[0])
        raise UnknownJobError(f"There is no job {job_id}.")

    def forget(self, job_id: str) -> None:
        remove(self._store / job_id)


def _strength(key: str) -> tuple[int, int]:
    attempt, _, state = key.partition(".")
    if state not in _WEAKEST_FIRST or not attempt.isdigit():
        return 0, 0  # what a file manager leaves
    return int(attempt), _WEAKEST_FIRST.index(state)


def _damaged(job_id: str, attempt: int) -> JobStatus:
    """A power cut can leave a file empty. That must not stop the other jobs, or their listing."""
    return JobStatus(
        id=job_id,
        state="failed",
        attempt=attempt,
        sources=(),
        options=Options(),
        created=reserved_at(job_id),
        error=DAMAGED,
    )


class Attempt(NamedTuple):
    """One go at a job. A retry starts the next, which nothing left of an earlier one can touch."""

    job_id: str
    number: int
