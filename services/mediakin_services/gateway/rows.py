"""Lists as whole arrays of rows, which the app filters and pages; and the result's revision."""

import hashlib
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from fastapi import APIRouter, HTTPException, Response

from mediakin.numeric.blocks import Ints
from mediakin.result.paths import ASSIGNMENTS, CLASSIFIER, CLUSTERS, HISTORY, LABEL_TABLE, RUN
from mediakin_services.gateway.bodies import body_up_to, decoded
from mediakin_services.gateway.context import Gateway, WatchedJobId
from mediakin_services.gateway.explorer import Explored
from mediakin_services.gateway.schema import reply

router = APIRouter(prefix="/api/jobs/{job_id}/explorer", include_in_schema=False)

Body = Annotated[bytearray, body_up_to(50, "Select fewer objects.")]

_CHANGING = (RUN, CLUSTERS, ASSIGNMENTS, HISTORY, LABEL_TABLE, f"{CLASSIFIER}/report.json")


@router.get("/revision")
def revision(gateway: Gateway, job_id: WatchedJobId) -> Response:
    """Differs after any change. Each open tab asks for it all the time, so it reads no content."""
    gateway.registry.status(job_id)  # refuses a job that was deleted
    versions = list(map(gateway.registry.job(job_id).result.version, _CHANGING))
    return reply(hashlib.sha256(repr(versions).encode()).hexdigest()[:16])


@router.post("/rows")
def rows_of(explored: Explored, body: Body) -> Response:
    """Of those ids that the result has."""
    known = explored.rows_by_id
    return packed([known[name] for name in decoded(body, list[str]) if name in known])


@router.post("/rows/ids")
def ids_of(explored: Explored, body: Body) -> Response:
    ids = explored.ids
    return reply([ids[row] for row in decoded(body, list[int]) if 0 <= row < len(ids)])


@router.get("/rows/clusters/{cluster}")
def member_rows(explored: Explored, cluster: int) -> Response:
    """Of any level. One that is gone has none, and the app's next refresh leaves its page."""
    if cluster in explored.members:
        return packed(explored.members[cluster])
    found = explored.other_levels.holding(cluster)
    return packed(found[1].members(cluster) if found else [])


@router.get("/other-levels/clusters/{cluster}")
def other_cluster(explored: Explored, cluster: int) -> Response:
    if not (found := explored.other_levels.holding(cluster)):
        return reply(None)
    at, level = found
    name, size = level.clusters[cluster].name, len(level.members(cluster))
    return reply({"id": cluster, "name": name, "size": size, "level": at})


@router.get("/other-levels/{level}")
def other_labels(explored: Explored, level: int) -> Response:
    """Each object's cluster there, as the hierarchy has it."""
    if not 0 <= level < len(explored.result.hierarchy):
        raise HTTPException(404, f"There is no level {level}.")
    return packed(explored.other_levels.labels(level))


@router.get("/rows/lists/{name}")
def list_rows(explored: Explored, name: str) -> Response:
    if name not in explored.lists:
        raise HTTPException(404, f"There is no list {name!r}.")
    return packed(explored.lists[name])


def packed(rows: Sequence[int] | Ints) -> Response:
    return Response(np.array(rows, "<u4").tobytes(), media_type="application/octet-stream")
