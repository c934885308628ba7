"""Running a job again, with other options and with the files that it has."""

from dataclasses import asdict
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Header, Response

from mediakin.pipeline.job import JobSpec
from mediakin.protocol import JobStatus
from mediakin_services.gateway.bodies import body_up_to, decoded
from mediakin_services.gateway.context import Gateway, JobId
from mediakin_services.gateway.job_request import (
    MAX_REQUEST_MEGABYTES,
    TOO_LARGE,
    checked_spec,
    request_schema,
)
from mediakin_services.gateway.schema import returns
from mediakin_services.gateway.submit import accepted, submit_spec
from mediakin_services.jobs.registry import WrongStateError

router = APIRouter(prefix="/api/jobs/{job_id}", tags=["jobs"])

Body = Annotated[bytearray, body_up_to(MAX_REQUEST_MEGABYTES, TOO_LARGE)]
_CHANGES = {"application/json": {"schema": request_schema() | {"examples": [{"k": 12}]}}}


@router.post(
    "/rerun", openapi_extra={"requestBody": {"content": _CHANGES}}, **returns(JobStatus, 202)
)
def rerun(
    gateway: Gateway,
    job_id: JobId,
    body: Body,
    idempotency_key: Annotated[str, Header(max_length=1000)] = "",
) -> Response:
    """Start a new job as this one was started, but for the fields given. Nothing is sent again."""
    if gateway.registry.status(job_id).classifies:
        raise WrongStateError(f"Job {job_id} is a training. Start another from its result.")
    changes = decoded(body, dict[str, Any]) if body else {}
    asked = _request(gateway.registry.job(job_id).spec) | {"files_of": job_id} | changes
    return accepted(gateway, submit_spec(gateway, checked_spec(asked, gateway), idempotency_key))


def _request(spec: JobSpec) -> dict[str, Any]:
    """The JSON that gives this spec, without its name."""
    asked = asdict(spec.options) | {"sources": spec.sources, "labels": spec.labels}
    if addition := spec.addition:
        for option in addition.inherited_columns:  # a manifest must have those that are given
            del asked[option]
        asked |= {"add_to": addition.base_job, "refit": addition.refit, "sync": addition.sync}
        asked["unsent"] = addition.unsent
    else:
        asked["encoders"] = spec.own_encoders
    return msgspec.json.decode(msgspec.json.encode(asked), type=dict[str, Any])
