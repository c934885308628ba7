"""What the routes work with."""

import re
import threading
from dataclasses import fields, replace
from functools import lru_cache
from typing import Annotated, cast

from fastapi import Depends, Path, Request
from fastapi.concurrency import run_in_threadpool

from mediakin.api.result import Result
from mediakin.collection.originals import Originals
from mediakin.explorer.exploration import Exploration
from mediakin.isolation.pool import ProcessPool
from mediakin.objects import Skipped
from mediakin.pipeline.crawl_progress import skipped_so_far
from mediakin.protocol import JobStatus, Limits
from mediakin.result.paths import ASSIGNMENTS, CLUSTERS, MEMBERSHIP_FILES, RUN
from mediakin.storage.s3 import make_patience_last
from mediakin_services.gateway.guard import Credentials
from mediakin_services.gateway.playback import Playback
from mediakin_services.gateway.summaries import Summaries
from mediakin_services.jobs.backend import Backend
from mediakin_services.jobs.registry import Registry, WrongStateError
from mediakin_services.jobs.settings import ServiceSettings
from mediakin_services.jobs.states import ID_PATTERN, UnknownJobError

_KEPT = 4
_REWRITTEN = (RUN, CLUSTERS, ASSIGNMENTS, *MEMBERSHIP_FILES)
# For one example. The first one on a machine may have to download and build its model.
_QUERY_SECONDS = 280


class OpenResults:
    """A result is opened anew once its files change, whichever gateway or command changed them."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._open = lru_cache(_KEPT)(lambda job_id, _versions: Result(registry.job(job_id).result))
        self._explore = lru_cache(_KEPT)(Exploration)
        self._reading = threading.Lock()  # a page asks for several things at once

    def result(self, job_id: str) -> Result:
        store = self._registry.job(job_id).result
        return self._open(job_id, tuple(map(store.version, _REWRITTEN)))

    def exploration(self, result: Result) -> Exploration:
        with self._reading:
            return self._explore(result)


class Context:
    def __init__(
        self, settings: ServiceSettings, token: str, registry: Registry, backend: Backend
    ) -> None:
        self.settings = settings
        self.credentials = Credentials(token)
        self.registry = registry
        self.backend = backend
        self.limits = Limits(*(getattr(settings, limit.name) for limit in fields(Limits)))
        self.admitting = threading.Lock()  # held from counting the active jobs to adding one
        # They keep their models warm. Texts have their own, so that none waits for a video.
        self.text_encoder = ProcessPool(1, _QUERY_SECONDS)
        self.file_encoder = ProcessPool(1, _QUERY_SECONDS)
        self.predictors = ProcessPool(2, _QUERY_SECONDS)  # so that a large one holds up no other
        self.closing = threading.Event()
        self.playback = Playback()
        self._open = OpenResults(registry)
        self._summaries = Summaries(registry)

    def status(self, job_id: str) -> JobStatus:
        # Asked first: the backend forgets a job once its end, with its stages, is in the store.
        stages = tuple(self.backend.progress(job_id))
        status = self._summaries.added_to(self.registry.status(job_id))
        if not status.active:
            return status
        return replace(status, stages=stages, waiting_for=tuple(self.backend.waiting_for(job_id)))

    def result(self, job_id: str) -> Result:
        status = self.registry.status(job_id)
        if status.classifies:
            raise WrongStateError(f"Job {job_id} is a training. Ask job {status.classifies}.")
        if status.state != "succeeded":
            raise WrongStateError(f"Job {job_id} has no result: its state is {status.state}.")
        return self._open.result(job_id)

    def skipped(self, job_id: str) -> list[Skipped]:
        if self.registry.status(job_id).state == "succeeded":
            return self.result(job_id).skipped
        return skipped_so_far(self.registry.job(job_id))

    def exploration(self, job_id: str) -> Exploration:
        return self._open.exploration(self.result(job_id))

    def originals(self, job_id: str) -> Originals:
        return self.registry.job(job_id).originals()


async def _context(request: Request) -> Context:
    make_patience_last()  # once a request has committed a change, a 503 would have it repeated
    return cast(Context, request.app.state.context)


async def _job_id(job_id: Annotated[str, Path(description="As returned on submitting.")]) -> str:
    return checked_job_id(job_id)


def checked_job_id(job_id: str) -> str:
    if not re.fullmatch(ID_PATTERN, job_id):
        raise UnknownJobError(f"There is no job {job_id!r}.")
    return job_id


Gateway = Annotated[Context, Depends(_context)]
# For watching and steering a job, which does not keep it from expiring.
WatchedJobId = Annotated[str, Depends(_job_id)]


async def _used_job_id(gateway: Gateway, job_id: WatchedJobId) -> str:
    if not gateway.registry.uses.is_noted(job_id):
        await run_in_threadpool(gateway.registry.uses.note, job_id)
    return job_id


JobId = Annotated[str, Depends(_used_job_id)]
