"""Each job's loss and counts. They are remembered, since a list of jobs is asked for often."""

import time
from dataclasses import replace
from functools import lru_cache

import msgspec

from mediakin.pipeline.crawl_progress import skipped_so_far
from mediakin.pipeline.job import AdditionSpec
from mediakin.protocol import JobStatus, ResultCounts
from mediakin.result.files import ResultFiles
from mediakin.result.losses import Loss, loss_so_far
from mediakin.result.paths import RUN
from mediakin.result.records import RunInfo
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.storage import STORE_ERRORS

_REMEMBERED = 4096  # several of the longest pages of jobs
_LOOK_SECONDS = 2  # clients ask five times a second, and a crawl's state may be megabytes


class Summaries:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._judged = lru_cache(_REMEMBERED)(self._judge)

    def added_to(self, status: JobStatus) -> JobStatus:
        succeeded = status.state == "succeeded"
        try:
            if succeeded:
                version: object = self._registry.job(status.id).result.version(RUN)
            else:
                version = status.attempt, status.active and time.monotonic() // _LOOK_SECONDS + 1
            loss, counts = self._judged(status.id, succeeded, version)
        except (*STORE_ERRORS, msgspec.DecodeError):
            return status  # one job's damaged files must not stop the list of all
        return replace(status, loss=loss, counts=counts)

    def _judge(
        self, job_id: str, succeeded: bool, _version: object
    ) -> tuple[Loss | None, ResultCounts | None]:
        job = self._registry.job(job_id)
        if succeeded:
            result = ResultFiles(job.result)
            return result.loss, _counts(result.info, job.spec.addition)
        return loss_so_far(job.spec.sources, skipped_so_far(job)), None


def _counts(info: RunInfo, own: AdditionSpec | None) -> ResultCounts:
    for addition in info.additions:
        if own and addition.number == own.number:  # unless it was undone
            changes = addition.added, addition.replaced, addition.removed
            return ResultCounts(info.objects, info.clusters, *changes)
    return ResultCounts(info.objects, info.clusters)
