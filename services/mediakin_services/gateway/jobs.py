"""Watching and steering jobs."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace

import msgspec
from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from mediakin.protocol import JobStatus, Page
from mediakin.storage.s3 import OutageError
from mediakin_services.gateway.context import Context, Gateway, WatchedJobId
from mediakin_services.gateway.job_request import allowed_access
from mediakin_services.gateway.schema import Paging, reply, returns
from mediakin_services.gateway.submit import check_room
from mediakin_services.jobs.registry import WrongStateError
from mediakin_services.jobs.states import UnknownJobError

router = APIRouter(prefix="/api/jobs", tags=["jobs"])

_LOOK_SECONDS = 0.25
_KEEP_ALIVE_SECONDS = 15


@router.get("", **returns(Page[JobStatus]))
def list_jobs(gateway: Gateway, paging: Paging) -> Response:
    """The jobs, the newest first."""
    ids = paging.of(gateway.registry.states.ids())
    statuses = []
    for job_id in ids.items:
        with suppress(UnknownJobError):  # deleted meanwhile
            statuses.append(gateway.status(job_id))
    return reply(Page(ids.total, ids.offset, statuses))


@router.get("/{job_id}", **returns(JobStatus))
def status(gateway: Gateway, job_id: WatchedJobId) -> Response:
    """A job's state, and its progress by stage."""
    return reply(gateway.status(job_id))


@router.get("/{job_id}/events", **returns("text/event-stream"))
def events(gateway: Gateway, job_id: WatchedJobId) -> Response:
    """A job's state as server-sent events: one now and one for each change, until it ends."""
    changes = _changes(gateway, gateway.status(job_id))
    unbuffered = {"X-Accel-Buffering": "no"}
    return StreamingResponse(changes, headers=unbuffered, media_type="text/event-stream")


@router.post("/{job_id}/cancel", **returns(JobStatus))
def cancel(gateway: Gateway, job_id: WatchedJobId) -> Response:
    """Stop a queued or running job, and keep what it has done."""
    gateway.registry.cancel(job_id, gateway.backend.progress(job_id))
    gateway.backend.wake()
    return reply(gateway.status(job_id))


@router.post("/{job_id}/retry", **returns(JobStatus, 202))
def retry(gateway: Gateway, job_id: WatchedJobId) -> Response:
    """Resume a failed or cancelled job. It starts over if its files or its access have changed."""
    with gateway.admitting:
        if not gateway.registry.status(job_id).active:
            check_room(gateway)
        gateway.registry.retry(job_id, allowed_access(gateway.settings))
    gateway.backend.wake()
    return reply(gateway.status(job_id), 202)


@router.delete("/{job_id}", **returns(None, 204))
def delete(gateway: Gateway, job_id: WatchedJobId) -> Response:
    """Stop and delete a job. Files that a later addition to it still needs are kept."""
    with suppress(WrongStateError):  # it has ended already
        gateway.registry.cancel(job_id)
        gateway.backend.wake()
    gateway.registry.delete(job_id)
    return Response(status_code=204)


async def _changes(gateway: Context, status: JobStatus) -> AsyncIterator[bytes]:
    shown, shown_at = None, 0.0
    while not gateway.closing.is_set():
        if status != shown or time.monotonic() - shown_at > _KEEP_ALIVE_SECONDS:
            yield b":\n\n" if status == shown else b"data: %b\n\n" % msgspec.json.encode(status)
            shown, shown_at = status, time.monotonic()
        if not status.active:
            return
        await asyncio.sleep(_LOOK_SECONDS)
        try:
            status = await run_in_threadpool(gateway.status, status.id)
        except UnknownJobError:
            status = replace(status, state="cancelled")
        except OutageError:
            continue  # the job goes on after it, and so does the stream
