"""What is known of a submitted job."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from mediakin.options import Options
from mediakin.pipeline.plan import StageProgress

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class Attempt(NamedTuple):
    """One go at a job. A retry starts the next, which nothing left of an earlier one can touch."""

    job_id: str
    number: int


@dataclass(frozen=True, kw_only=True)
class JobStatus:
    id: str
    state: State
    attempt: int
    sources: tuple[str, ...]
    options: Options
    created: datetime
    ended: datetime | None = None
    error: str | None = None
    stages: tuple[StageProgress, ...] = ()
    # Services that the job needs now, and that have no worker.
    waiting_for: tuple[str, ...] = ()

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")
