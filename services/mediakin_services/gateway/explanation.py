"""What a finished job's columns say about its clusters."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from mediakin.explanation.records import DEFAULT_MISFILED, Crosstab, Explanation
from mediakin_services.gateway.context import Gateway, JobId
from mediakin_services.gateway.schema import reply, returns

router = APIRouter(prefix="/api/jobs/{job_id}", tags=["results"])


@router.get("/explanation", **returns(Explanation))
def explanation(
    gateway: Gateway,
    job_id: JobId,
    column: Annotated[list[str], Query(default_factory=list, description="Only by these.")],
) -> Response:
    """What sets each cluster apart in the columns, and its size over time."""
    return reply(gateway.result(job_id).explain(column))


@router.get("/crosstab", **returns(Crosstab))
def crosstab(
    gateway: Gateway,
    job_id: JobId,
    column: str,
    n: Annotated[int, Query(ge=0, lt=2**53, description="How many misfiled.")] = DEFAULT_MISFILED,
) -> Response:
    """One `column`'s categories by cluster, and the objects that seem misfiled."""
    return reply(gateway.result(job_id).crosstab(column, n=n))
