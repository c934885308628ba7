"""What the routes work with."""

import re
import threading
from contextlib import suppress
from dataclasses import fields, replace
from typing import Annotated, cast

from fastapi import Depends, Path, Request

from mediakin.client.messages import JobStatus, Limits
from mediakin.explorer.exploration import Exploration
from mediakin.originals import Originals
from mediakin.result.reader import Result
from mediakin_services.gateway.encoders import QueryEncoders
from mediakin_services.gateway.guard import Credentials
from mediakin_services.gateway.open_results import OpenResults
from mediakin_services.gateway.playback import Playback
from mediakin_services.jobs.executor import Executor
from mediakin_services.jobs.registry import Registry, WrongStateError
from mediakin_services.jobs.settings import ServiceSettings
from mediakin_services.jobs.states import ID_PATTERN, UnknownJobError


class Context:
    def __init__(
        self, settings: ServiceSettings, token: str, registry: Registry, executor: Executor
    ) -> None:
        self.settings = settings
        self.credentials = Credentials(token)
        self.registry = registry
        self.executor = executor
        self.limits = Limits(*(getattr(settings, limit.name) for limit in fields(Limits)))
        self.admitting = threading.Lock()  # held from counting the active jobs to adding one
        self.encoders = QueryEncoders()
        self.closing = threading.Event()
        self.editing = threading.Lock()  # edits queue here, where a folder would refuse the second
        self.playback = Playback()
        self._open = OpenResults(registry)

    def status(self, job_id: str) -> JobStatus:
        # Asked first: the executor forgets a job once its end, with its stages, is in the store.
        stages = tuple(self.executor.progress(job_id))
        status = self.registry.status(job_id)
        if not status.active:
            return status
        return replace(status, stages=stages, waiting_for=tuple(self.executor.waiting_for(job_id)))

    def result(self, job_id: str) -> Result:
        status = self.registry.status(job_id)
        if status.classifies:
            raise WrongStateError(f"Job {job_id} is a training. Ask job {status.classifies}.")
        if status.state != "succeeded":
            raise WrongStateError(f"Job {job_id} has no result: its state is {status.state}.")
        return self._open.result(job_id)

    def exploration(self, job_id: str) -> Exploration:
        return self._open.exploration(self.result(job_id))

    def originals(self, job_id: str) -> Originals:
        """An addition's earlier items lie with the jobs that it grew from, until those go."""
        stores = []
        with suppress(FileNotFoundError):
            while job_id:
                job = self.registry.job(job_id)
                stores.append(job.work)
                job_id = job.spec.growth.base_job if job.spec.growth else ""
        return Originals(stores)


async def _context(request: Request) -> Context:
    return cast(Context, request.app.state.context)


async def _job_id(job_id: Annotated[str, Path(description="As returned on submitting.")]) -> str:
    return checked_job_id(job_id)


def checked_job_id(job_id: str) -> str:
    if not re.fullmatch(ID_PATTERN, job_id):
        raise UnknownJobError(f"There is no job {job_id!r}.")
    return job_id


Gateway = Annotated[Context, Depends(_context)]
JobId = Annotated[str, Depends(_job_id)]
