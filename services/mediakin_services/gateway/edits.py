"""Correcting a finished job's clusters. Its files are rewritten before the answer comes."""

from collections.abc import Callable
from typing import Annotated

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from mediakin.editing import edits
from mediakin.result.reader import Result
from mediakin.result.records import Cluster
from mediakin_services.gateway.bodies import decoded, read_body, takes
from mediakin_services.gateway.context import Context, Gateway, JobId
from mediakin_services.gateway.schema import reply, returns

router = APIRouter(prefix="/api/jobs/{job_id}", tags=["results"])

_MEGABYTES = 10
_TOO_LARGE = f"An edit may have {_MEGABYTES} MB. Move the objects in several steps."


class LevelRequest(msgspec.Struct, forbid_unknown_fields=True):
    level: Annotated[int, msgspec.Meta(ge=0)]


@router.post("/edits", openapi_extra=takes(edits.Request), **returns(list[Cluster]))
async def edit(request: Request, gateway: Gateway, job_id: JobId) -> Response:
    """Rename, merge or split clusters, or move objects. Gives the clusters as they then are."""
    body = await read_body(request, _MEGABYTES, _TOO_LARGE)
    asked: edits.Request = decoded(body, edits.Request)  # type: ignore[arg-type]
    return await run_in_threadpool(_change, gateway, job_id, lambda result: result.edit(asked))


@router.post("/undo", **returns(list[Cluster]))
def undo(gateway: Gateway, job_id: JobId) -> Response:
    """Take back the last edit."""
    return _change(gateway, job_id, Result.undo)


@router.put("/level", openapi_extra=takes(LevelRequest), **returns(list[Cluster]))
async def take_level(request: Request, gateway: Gateway, job_id: JobId) -> Response:
    """Show another level of the hierarchy."""
    level = decoded(await read_body(request, _MEGABYTES, _TOO_LARGE), LevelRequest).level
    return await run_in_threadpool(_change, gateway, job_id, lambda found: found.take_level(level))


def _change(gateway: Context, job_id: str, change: Callable[[Result], Result]) -> Response:
    with gateway.editing:
        return reply(change(gateway.result(job_id)).clusters)
