"""A finished job's clusters and objects, in pages."""

from typing import Annotated

import msgspec
import numpy as np
from fastapi import APIRouter, HTTPException, Query, Response

from mediakin.objects import MediaObject, Skipped
from mediakin.protocol import ObjectSummary, Page
from mediakin.result.columns import StoredColumns
from mediakin.result.records import Assignment, Cluster
from mediakin_services.gateway.context import Gateway, JobId
from mediakin_services.gateway.schema import Paging, Where, reply, returns

router = APIRouter(prefix="/api/jobs/{job_id}", tags=["results"])

EXCERPT_CHARACTERS = 300


@router.get("/clusters", **returns(Page[Cluster]))
def clusters(gateway: Gateway, job_id: JobId, paging: Paging) -> Response:
    """The clusters, in the order of `clusters.json`."""
    return reply(paging.of(gateway.result(job_id).clusters))


@router.get("/objects", **returns(Page[ObjectSummary]))
def objects(
    gateway: Gateway,
    job_id: JobId,
    paging: Paging,
    where: Where,
    cluster: Annotated[int | None, Query(description="Only this cluster's.")] = None,
) -> Response:
    """The objects, or one `cluster`'s, in the order of `assignments.csv`."""
    table = gateway.result(job_id).table
    result, passing = table.result, table.passing(where)
    if cluster is not None:
        if cluster not in {known.id for known in result.clusters}:
            raise HTTPException(404, f"Job {job_id} has no cluster {cluster}.")
        passing &= result.labels == cluster
    page = paging.of(np.flatnonzero(passing).tolist())
    found = result.collection.objects(int(result.slots[row]) for row in page.items)
    summaries = [
        _summary(result.stored_columns, result.assignments[row], member)
        for row, member in zip(page.items, found, strict=True)
    ]
    return reply(Page(page.total, page.offset, summaries))


@router.get("/skipped", **returns(Page[Skipped]))
def skipped(gateway: Gateway, job_id: JobId, paging: Paging) -> Response:
    """The inputs that were left out, each with its reason. Before the end, those so far."""
    return reply(paging.of(gateway.skipped(job_id)))


def _summary(
    columns: StoredColumns, assignment: Assignment, media_object: MediaObject
) -> ObjectSummary:
    media = [item.medium for item in media_object.items]
    return ObjectSummary(
        **msgspec.structs.asdict(assignment),
        source=media_object.source,
        title=media_object.title,
        excerpt=media_object.text[:EXCERPT_CHARACTERS],
        media={medium: media.count(medium) for medium in dict.fromkeys(media)},
        fields=columns.cells_of(media_object),
    )
