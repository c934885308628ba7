"""The indexer's stages."""

from mediakin.pipeline.task import Task
from mediakin.search.index import Index
from mediakin_services.indexer.building import build_index
from mediakin_services.indexer.words import write_words


def index(task: Task) -> None:
    job = task.job
    # An addition extends its base's index, not this job's, so that a second attempt is harmless.
    build_index(job.result, job.spec.options.seed, None if job.spec.fits else job.base)


def index_words(task: Task) -> None:
    collection = task.job.collection
    write_words(collection, Index(collection).live_slots)
