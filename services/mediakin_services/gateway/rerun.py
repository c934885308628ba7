"""Running a job again, with other options and with the files that it has."""

from dataclasses import asdict
from typing import Any

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from mediakin.pipeline.job import JobSpec
from mediakin.protocol import JobStatus
from mediakin_services.gateway.bodies import decoded
from mediakin_services.gateway.context import Context, Gateway, JobId
from mediakin_services.gateway.job_request import checked_spec, request_schema
from mediakin_services.gateway.schema import returns
from mediakin_services.gateway.submit import IdempotencyKey, start_job
from mediakin_services.gateway.upload import json_or_form
from mediakin_services.jobs.registry import WrongStateError

router = APIRouter(prefix="/api/jobs/{job_id}", tags=["jobs"])


@router.post("/rerun", openapi_extra=json_or_form(request_schema()), **returns(JobStatus, 202))
async def rerun(
    request: Request, gateway: Gateway, job_id: JobId, idempotency_key: IdempotencyKey = ""
) -> Response:
    """Start a new job with this job's files and options. The fields given override those."""
    earlier = await run_in_threadpool(_request, gateway, job_id)

    def read(content: bytes) -> JobSpec:
        return checked_spec(earlier | decoded(content, dict[str, Any]), gateway)

    return await start_job(request, gateway, idempotency_key, read)


def _request(gateway: Context, job_id: str) -> dict[str, Any]:
    """The JSON that would start this job once more, without its name."""
    if gateway.registry.status(job_id).classifies:
        raise WrongStateError(f"Job {job_id} is a training. Start another from its result.")
    spec = gateway.registry.job(job_id).spec
    asked = asdict(spec.options) | {
        "sources": spec.sources,
        "labels": spec.labels,
        "files_of": job_id,
    }
    if addition := spec.addition:
        if not gateway.registry.states.exists(addition.base_job):
            raise WrongStateError(
                "The job that this one added to has been deleted. For other options, add to this "
                "one, and cluster everything again."
            )
        for option in addition.inherited_columns:  # a manifest must have those that are given
            del asked[option]
        asked |= {"add_to": addition.base_job, "refit": addition.refit, "sync": addition.sync}
        asked["unsent"] = addition.unsent
    else:
        asked["encoders"] = spec.own_encoders
    return msgspec.json.decode(msgspec.json.encode(asked), type=dict[str, Any])
