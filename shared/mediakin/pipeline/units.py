"""The unit of work, and the receipt that marks one done."""

from typing import NamedTuple

import msgspec

Counts = dict[str, int]


class Unit(NamedTuple):
    """One call of a service's stage function. Its text form is all that an executor sends."""

    service: str
    stage: str
    part: str = "all"

    def __str__(self) -> str:
        return ".".join(self)

    @classmethod
    def parse(cls, text: str) -> "Unit":
        return cls(*text.split(".", 2))


class Receipt(msgspec.Struct, frozen=True):
    """A unit's last artifact."""

    seconds: float
    counts: Counts = {}  # what the stage found, from which the plan derives later units
    skipped: int = 0
