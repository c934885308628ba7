"""Which go at a job something belongs to."""

from typing import NamedTuple


class Attempt(NamedTuple):
    """One go at a job. A retry starts the next, which nothing left of an earlier one can touch."""

    job_id: str
    number: int
