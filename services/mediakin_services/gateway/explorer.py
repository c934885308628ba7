"""What the web app's explorer reads. These routes are the app's own, and no part of the API."""

import hashlib
from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np
from fastapi import APIRouter, Depends, HTTPException, Response

from mediakin.classification.stored import Classification
from mediakin.explorer.clips import clip_key, clip_store
from mediakin.explorer.exploration import Exploration
from mediakin.explorer.objects import object_payloads, skipped_payloads
from mediakin.explorer.overview import CARD_OBJECTS, map_records, overview
from mediakin.objects import Item
from mediakin.protocol import Page
from mediakin_services.gateway.bodies import body_up_to, decoded
from mediakin_services.gateway.context import Gateway, JobId
from mediakin_services.gateway.schema import MAX_PAGE, Paging, reply

router = APIRouter(prefix="/api/jobs/{job_id}/explorer", include_in_schema=False)


class _Lookup(msgspec.Struct, forbid_unknown_fields=True):
    rows: Annotated[list[int], msgspec.Meta(max_length=MAX_PAGE)] = []
    ids: Annotated[list[str], msgspec.Meta(max_length=MAX_PAGE)] = []


def _exploration(gateway: Gateway, job_id: JobId) -> Exploration:
    return gateway.exploration(job_id)


Explored = Annotated[Exploration, Depends(_exploration)]


class _Showing:
    """Turns rows into replies. A clip is offered if it is stored, or can be cut on demand."""

    def __init__(self, gateway: Gateway, job_id: JobId, explored: Explored) -> None:
        self._job_id, self._explored = job_id, explored
        self._originals = gateway.originals(job_id)

    def objects(self, rows: Sequence[int]) -> Response:
        return reply(object_payloads(self._explored, rows, self._clip_url))

    def _clip_url(self, row: int, position: int, item: Item) -> str:
        stored = clip_store(self._explored.result)
        if not (self._originals.may_have(item) or stored.exists(clip_key(item))):
            return ""
        return f"api/jobs/{self._job_id}/explorer/objects/{row}/clips/{position}"


Show = Annotated[_Showing, Depends()]
Body = Annotated[bytearray, body_up_to(10, "Ask for fewer objects.")]


@router.get("/overview")
def whole(explored: Explored) -> Response:
    result = explored.result
    progress = {
        "additions": len(result.info.additions),
        "ids_digest": hashlib.sha256(msgspec.json.encode(explored.ids)).hexdigest(),
        "trained": Classification(result.store).trained,
    }
    return reply(msgspec.structs.asdict(overview(explored)) | progress)


@router.get("/map")
def map_(explored: Explored) -> Response:
    records = map_records(explored, np.arange(len(explored.ids)))
    return Response(records, media_type="application/octet-stream")


@router.post("/objects")
def look_up(explored: Explored, show: Show, body: Body) -> Response:
    """Those of the rows and ids that the result has."""
    asked = decoded(body, _Lookup)
    named = [explored.rows_by_id.get(object_id, -1) for object_id in asked.ids]
    rows = [row for row in (*asked.rows, *named) if 0 <= row < len(explored.ids)]
    return show.objects(rows)


@router.get("/objects/{row}/neighbours")
def neighbours(explored: Explored, show: Show, row: int) -> Response:
    _check_row(explored, row)
    [nearest] = explored.neighbours([row], among=np.arange(len(explored.ids)))
    return show.objects(nearest)


@router.get("/objects/{row}/clips/{position}")
def clip(gateway: Gateway, explored: Explored, job_id: JobId, row: int, position: int) -> Response:
    _check_row(explored, row)
    result = explored.result
    [member] = result.collection.objects([int(result.slots[row])])
    if not 0 <= position < len(member.items):
        raise HTTPException(404, f"The object has no item {position}.")
    return gateway.playback.clip(result, gateway.originals(job_id), member.items[position])


@router.get("/clusters/{cluster}/exemplars")
def exemplars(explored: Explored, show: Show, cluster: int) -> Response:
    return show.objects(explored.members.get(cluster, [])[:CARD_OBJECTS])


@router.get("/ids")
def ids(explored: Explored) -> Response:
    """By cluster, the most telling first."""
    rows = explored.members
    return reply({cluster: [explored.ids[row] for row in rows[cluster]] for cluster in rows})


@router.get("/predictions")
def standing_predictions(explored: Explored) -> Response:
    """By label, rows with their confidences, the most doubtful first."""
    by_label: dict[str | None, list[tuple[int, float | None]]] = {}
    for name, it in explored.classes.doubtful_first():
        by_label.setdefault(it.label, []).append((explored.rows_by_id[name], it.confidence))
    return reply(by_label)


@router.get("/skipped")
def skipped(gateway: Gateway, job_id: JobId, paging: Paging) -> Response:
    page, sources = paging.of(gateway.skipped(job_id)), gateway.registry.status(job_id).sources
    return reply(Page(page.total, page.offset, skipped_payloads(page.items, sources)))


def _check_row(explored: Exploration, row: int) -> None:
    if not 0 <= row < len(explored.ids):
        raise HTTPException(404, f"There is no object in row {row}. Reload the page.")
