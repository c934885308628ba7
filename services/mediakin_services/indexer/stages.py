"""The indexer's stages."""

from mediakin.pipeline.task import Task
from mediakin.search.index import Index
from mediakin_services.indexer.building import build_index
from mediakin_services.indexer.words import write_words


def index(task: Task) -> None:
    job = task.job
    # An addition extends its base's index, not this job's, so that a second attempt is harmless.
    # After a removal the space is learnt again, since some of its averages are of one object.
    is_afresh = job.spec.fits or (job.spec.addition and job.spec.addition.remove)
    build_index(job.result, job.spec.options.seed, None if is_afresh else job.base)


def index_words(task: Task) -> None:
    collection = task.job.collection
    write_words(collection, Index(collection).live_slots)
