"""The encoders that a user named for a job, pinned once so that all of its units agree."""

from mediakin.encoders.catalogue import pinned
from mediakin.medium import Medium
from mediakin.pipeline.job import Job

_KEY = "encoders.json"


def pin_own_encoders(job: Job) -> None:
    """At the job's start, so that a wrong name costs no crawl."""
    if job.spec.own_encoders:
        job.work.write_json(_KEY, pinned(job.spec.own_encoders))


def own_encoders(job: Job) -> dict[Medium, str]:
    return job.work.read_json(_KEY, dict[Medium, str]) if job.spec.own_encoders else {}
