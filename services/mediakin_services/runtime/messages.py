"""What gateways and workers tell each other through Redis, as JSON."""

from typing import NamedTuple

import msgspec

from mediakin.pipeline.plan import StageProgress
from mediakin.pipeline.scheduler import Ending
from mediakin.pipeline.units import Receipt, Unit
from mediakin_services.jobs.backend import ServiceLoad
from mediakin_services.jobs.states import Attempt


class TaskId(NamedTuple):
    """A task, as gateways and workers name it."""

    attempt: Attempt
    unit: Unit

    def __str__(self) -> str:
        return f"{self.attempt.job_id}.{self.attempt.number}.{self.unit}"


class TaskReport(msgspec.Struct, frozen=True):
    """How a unit ended. If it is lost, the unit is sent again and its receipt found."""

    task_id: TaskId
    ending: Ending
    receipt: Receipt | None = None
    reason: str = ""


class Offer(msgspec.Struct, frozen=True):
    """What a live worker can do."""

    host: str
    services: tuple[str, ...]
    processes: int


class LeaderState(msgspec.Struct, frozen=True):
    """What the leading gateway knows, for the others."""

    loads: list[ServiceLoad] = []
    stages: dict[str, list[StageProgress]] = {}  # by job
    needs: dict[str, list[str]] = {}  # by job
