"""What the app filters, sorts and colours by, and exports of what it has selected."""

from typing import Annotated

import msgspec
import numpy as np
from fastapi import APIRouter, HTTPException, Query, Response

from mediakin.explanation.explaining import explain
from mediakin.explorer.columns import column_headings, named_payload
from mediakin.explorer.payloads import ColumnPayload
from mediakin_services.gateway.bodies import decoded
from mediakin_services.gateway.context import Gateway, JobId
from mediakin_services.gateway.explorer import Explored
from mediakin_services.gateway.export import Kind, exported
from mediakin_services.gateway.rows import Body, packed
from mediakin_services.gateway.schema import reply

router = APIRouter(prefix="/api/jobs/{job_id}/explorer", include_in_schema=False)


@router.get("/columns")
def headings(explored: Explored) -> Response:
    return reply(column_headings(explored))


@router.get("/column")
def column(explored: Explored, name: str) -> Response:
    """Four bytes of length, so many of JSON, and then the values."""
    payload = named_payload(explored, name) or ColumnPayload(b"")
    details = msgspec.json.encode(msgspec.structs.replace(payload, values=b""))
    content = len(details).to_bytes(4, "little") + details + payload.values
    return Response(content, media_type="application/octet-stream")


@router.get("/rows/words")
def rows_with_words(explored: Explored, words: Annotated[str, Query(max_length=500)]) -> Response:
    return packed(explored.words.rows_with(words))


@router.get("/traits")
def traits(explored: Explored) -> Response:
    """By cluster, what sets it apart."""
    return reply({it.id: it.sentences for it in explain(explored.result).clusters})


@router.post("/export/{kind}")
def export_some(
    gateway: Gateway, explored: Explored, job_id: JobId, kind: Kind, body: Body
) -> Response:
    ids = decoded(body, list[str])
    if not explored.rows_by_id.keys() >= set(ids):
        raise HTTPException(409, "Some of these objects have been removed. Select them again.")
    passing = np.zeros(len(explored.ids), bool)
    passing[[explored.rows_by_id[name] for name in ids]] = True
    return exported(gateway, job_id, kind, passing, excel=True)
