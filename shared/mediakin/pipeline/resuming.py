"""A resumed crawl asks again for what failed for a transient reason, and keeps the rest."""

from mediakin.pipeline.job import Job
from mediakin.pipeline.plan import COMPARE, SURVEY, plan, separated_shards
from mediakin.pipeline.units import Divided, Unit
from mediakin.web.fetched import Answers


def crawled_in_vain(job: Job) -> bool:
    """Such a job starts over, whatever the reason: it has nothing to keep."""
    receipts = job.receipts()
    return (
        bool(_rounds(job))
        and plan(receipts).ready in ([COMPARE], [SURVEY])
        and not any(shard.objects for shard in separated_shards(receipts).values())
    )


def reopen_crawl(job: Job) -> None:
    """Before the job is resumed. Harmless to repeat if it is cut short."""
    if not (rounds := _rounds(job)):
        return
    if job.receipts()[rounds[-1]].outcome_as(Divided).units:
        job.work.write(_marker(rounds[-1]._replace(key=f"{len(rounds):05}")), b"")
    elif Answers.read(job.work).has_transient_failures:
        job.work.write(_marker(rounds[-1]), b"")
        # The listing goes too, since it begins an addition's result. The crawl's end goes last.
        for unit in [unit for unit in job.receipts() if unit.service != "crawler"]:
            job.forget(unit)
        job.result.clear()
        job.forget(rounds[-1])


def is_resumed_at(job: Job, schedule: Unit) -> bool:
    return job.work.exists(_marker(schedule))


def _rounds(job: Job) -> list[Unit]:
    return sorted(unit for unit in job.receipts() if unit[:2] == ("crawler", "schedule"))


def _marker(schedule: Unit) -> str:
    return f"web/resumed/{schedule.key}"
