"""What the gateway needs of whatever runs its jobs."""

from dataclasses import dataclass
from typing import Protocol

from mediakin.pipeline.plan import StageProgress


@dataclass(frozen=True)
class ServiceLoad:
    service: str
    workers: int  # processes that can take its units
    waiting: int  # units that could start now
    running: int


class Backend(Protocol):
    """Any thread may call any method. `progress` and `waiting_for` answer from memory."""

    def start(self) -> None:
        """Take up the registry's active jobs in the background."""

    def stop(self) -> None:
        """Stop soon. Unfinished jobs stay active for the next start."""

    def wake(self) -> None:
        """The registry has changed: look at it now rather than at the next regular time."""

    def progress(self, job_id: str) -> list[StageProgress]:
        """An active job's stages so far. Empty for a job that has not been taken up."""

    def waiting_for(self, job_id: str) -> list[str]:
        """The services that have no worker, among those that the job needs now."""

    def services(self) -> list[ServiceLoad]: ...

    def check_ready(self) -> None:
        """Raise MediakinError, with the reason, if jobs cannot move."""

    def metrics(self) -> bytes:
        """In Prometheus's text format."""
