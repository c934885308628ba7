"""Correcting a finished job's clusters. Its files are rewritten before the answer comes."""

from typing import Annotated

from fastapi import APIRouter, Response

from mediakin.protocol import Page
from mediakin.result import edits
from mediakin.result.records import Cluster, HistoryItem
from mediakin_services.gateway.bodies import body_up_to, decoded, takes
from mediakin_services.gateway.context import Context, Gateway, JobId
from mediakin_services.gateway.schema import Paging, entry_header, reply, returns

router = APIRouter(prefix="/api/jobs/{job_id}", tags=["results"])

Body = Annotated[bytearray, body_up_to(10, "An edit may have 10 MB. Move the objects in steps.")]


@router.post("/edits", openapi_extra=takes(edits.Request), **returns(list[Cluster]))
def edit(gateway: Gateway, job_id: JobId, body: Body) -> Response:
    """Rename, merge or split clusters, or move objects. Gives the clusters as they then are."""
    asked: edits.Request = decoded(body, edits.Request)  # type: ignore[arg-type]
    return _change(gateway, job_id, asked)


@router.get("/history", **returns(Page[HistoryItem]))
def history(gateway: Gateway, job_id: JobId, paging: Paging) -> Response:
    """Every edit, change of labels and addition, the newest first."""
    return reply(paging.of(gateway.result(job_id).history[::-1]))


@router.post("/history/{entry}/undo", **returns(HistoryItem))
def undo_entry(gateway: Gateway, job_id: JobId, entry: int) -> Response:
    """Undo this entry of the history, and no other."""
    return reply(gateway.result(job_id).undo(entry).entry)


@router.post("/history/{entry}/redo", **returns(HistoryItem))
def redo_entry(gateway: Gateway, job_id: JobId, entry: int) -> Response:
    """Redo an entry of the history that was undone."""
    return reply(gateway.result(job_id).redo(entry).entry)


@router.post("/undo", **returns(list[Cluster]))
def undo(gateway: Gateway, job_id: JobId) -> Response:
    """Undo the newest entry that affects the level shown, whoever made it. Gives the clusters."""
    return _change(gateway, job_id, edits.Undo())


@router.put("/level", openapi_extra=takes(edits.TakeLevel), **returns(list[Cluster]))
def take_level(gateway: Gateway, job_id: JobId, body: Body) -> Response:
    """Show another level of the hierarchy."""
    return _change(gateway, job_id, decoded(body, edits.TakeLevel))


def _change(gateway: Context, job_id: str, asked: edits.Revision) -> Response:
    revised = gateway.result(job_id).edit(asked)
    return reply(
        revised.clusters, headers=entry_header(revised.entry.id if revised.entry else None)
    )
