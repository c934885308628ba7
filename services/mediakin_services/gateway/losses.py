"""Each job's loss, for its status. It is remembered, since a list of jobs is asked for often."""

import time
from functools import lru_cache

import msgspec

from mediakin.pipeline.crawl_progress import skipped_so_far
from mediakin.protocol import JobStatus
from mediakin.result.files import ResultFiles
from mediakin.result.losses import Loss, loss_so_far
from mediakin.result.paths import RUN
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.storage import STORE_ERRORS

_REMEMBERED = 4096  # several of the longest pages of jobs
_LOOK_SECONDS = 2  # clients ask five times a second, and a crawl's state may be megabytes


class Losses:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._judged = lru_cache(_REMEMBERED)(self._judge)

    def of(self, status: JobStatus) -> Loss | None:
        succeeded = status.state == "succeeded"
        try:
            if succeeded:
                version: object = self._registry.job(status.id).result.version(RUN)
            else:
                version = status.attempt, status.active and time.monotonic() // _LOOK_SECONDS + 1
            return self._judged(status.id, succeeded, version)
        except (*STORE_ERRORS, msgspec.DecodeError):
            return None  # one job's damaged files must not stop the list of all

    def _judge(self, job_id: str, succeeded: bool, _version: object) -> Loss | None:
        job = self._registry.job(job_id)
        if succeeded:
            return ResultFiles(job.result).loss
        return loss_so_far(job.spec.sources, skipped_so_far(job))
