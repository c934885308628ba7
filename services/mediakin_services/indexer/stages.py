"""The indexer's stage."""

from mediakin.pipeline.task import Task
from mediakin_services.indexer.building import build_index


def index(task: Task) -> None:
    job = task.job
    # An addition extends its base's index, not this job's, so that a second attempt is harmless.
    build_index(job.result, job.spec.options.seed, None if job.spec.fits else job.base)
