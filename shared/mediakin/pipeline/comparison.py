"""What a sync or a removal found when it compared its request with its base."""

import msgspec

from mediakin.objects import Skipped
from mediakin.pipeline.job import Job

_KEY = "comparison.json"


class ComparisonReport(msgspec.Struct, frozen=True):
    leaving: list[int] = []  # the base's slots that are to be erased
    gone: list[str] = []  # the ids of those among them that the result shows
    unchanged: int = 0
    outdated: list[Skipped] = []  # the base's skipped inputs that no longer hold


def write_comparison(job: Job, comparison: ComparisonReport) -> None:
    job.work.write_json(_KEY, comparison)


def read_comparison(job: Job) -> ComparisonReport:
    """Empty for any other job."""
    addition = job.spec.addition
    return (
        job.work.read_json(_KEY, ComparisonReport)
        if addition and addition.compares
        else ComparisonReport()
    )
