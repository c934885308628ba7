"""What gateways and workers tell each other through Redis, as JSON."""

from typing import NamedTuple

import msgspec

from mediakin.pipeline.plan import StageProgress
from mediakin.pipeline.units import Receipt, Unit
from mediakin_services.jobs.executor import ServiceLoad
from mediakin_services.jobs.metrics import Outcome
from mediakin_services.jobs.status import Attempt


class Ticket(NamedTuple):
    """One unit of one attempt at a job."""

    attempt: Attempt
    unit: Unit

    def __str__(self) -> str:
        return f"{self.attempt.job_id}.{self.attempt.number}.{self.unit}"


class Report(msgspec.Struct, frozen=True):
    """How a unit ended. If it is lost, the unit is sent again and its receipt found."""

    ticket: Ticket
    outcome: Outcome
    receipt: Receipt | None = None
    reason: str = ""


class Offer(msgspec.Struct, frozen=True):
    """What a live worker can do."""

    host: str
    services: tuple[str, ...]
    processes: int


class Overview(msgspec.Struct, frozen=True):
    """What the leading gateway knows, for the others."""

    loads: list[ServiceLoad] = []
    stages: dict[str, list[StageProgress]] = {}  # by job
    needs: dict[str, list[str]] = {}  # by job
