"""Starting a job."""

import hashlib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, nullcontext
from functools import partial
from typing import Annotated

import msgspec
from fastapi import APIRouter, Header, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from mediakin.errors import MediakinError
from mediakin.pipeline.addition import copy_base, plan_sync
from mediakin.pipeline.job import JobSpec
from mediakin.protocol import JobStatus
from mediakin.result.revising import revising
from mediakin.words.locations import UPLOAD
from mediakin_services.gateway.bodies import read_body
from mediakin_services.gateway.context import Context, Gateway
from mediakin_services.gateway.job_request import (
    MAX_REQUEST_MEGABYTES,
    TOO_LARGE,
    read_spec,
    request_schema,
)
from mediakin_services.gateway.reuse import take_files
from mediakin_services.gateway.schema import reply, returns
from mediakin_services.gateway.upload import Upload, form_boundary, json_or_form
from mediakin_services.jobs.idempotency import KeyUse

router = APIRouter(tags=["jobs"])

_BODY = json_or_form(request_schema(), required=["sources"])
IdempotencyKey = Annotated[str, Header(max_length=1000)]


@router.post("/api/jobs", openapi_extra=_BODY, **returns(JobStatus, 202))
async def submit(
    request: Request, gateway: Gateway, idempotency_key: IdempotencyKey = ""
) -> Response:
    """Start a job from JSON, or from a form with files."""
    return await start_job(request, gateway, idempotency_key, partial(read_spec, gateway=gateway))


async def start_job(
    request: Request, gateway: Context, key: str, read: Callable[[bytes], JobSpec]
) -> Response:
    """`read` is given the job's JSON."""
    if (boundary := form_boundary(request)) is not None:
        async with _reservation(gateway, key) as job_id:
            uploads = gateway.registry.job(job_id).uploads
            with closing(Upload(gateway, uploads, boundary, read)) as upload:
                spec = await upload.receive(request)
            status = await run_in_threadpool(_admit, gateway, spec, upload.digests, key, job_id)
    else:
        content = await read_body(request, MAX_REQUEST_MEGABYTES, TOO_LARGE)
        spec = await run_in_threadpool(read, bytes(content))
        async with _reservation(gateway, key) if spec.files_of else nullcontext() as reserved:
            status = await run_in_threadpool(_admit, gateway, spec, {}, key, reserved)
    gateway.backend.wake()
    return reply(status, 202, {"Location": f"/api/jobs/{status.id}"})


@asynccontextmanager
async def _reservation(gateway: Context, key: str) -> AsyncIterator[str]:
    """An id for a job's files, which go again unless the job has started."""
    job_id = await run_in_threadpool(_reserve, gateway, key)
    try:
        yield job_id
    except BaseException:
        await run_in_threadpool(gateway.registry.delete, job_id)
        raise
    if not await run_in_threadpool(gateway.registry.states.exists, job_id):  # its key had one
        await run_in_threadpool(gateway.registry.delete, job_id)


def _reserve(gateway: Context, key: str) -> str:
    if not _earlier_use(gateway, key):
        check_room(gateway)
    return gateway.registry.reserve()


def _admit(
    gateway: Context, spec: JobSpec, digests: dict[str, str], key: str, reserved: str | None
) -> JobStatus:
    if not spec.sources and not (spec.addition and spec.addition.refit):
        raise MediakinError("Name at least one source, or upload a file.")
    if reserved and spec.files_of:
        take_files(gateway, spec, gateway.registry.job(reserved))
    elif not digests and any(source.startswith(UPLOAD) for source in spec.sources):
        raise MediakinError(f"A source starts with `{UPLOAD}`, but the request has no files.")
    if spec.addition and spec.addition.sync:  # only now are the sources of an upload known
        spec = plan_sync(gateway.result(spec.addition.base_job).store, spec)
    asked = msgspec.json.encode(
        [
            spec.sources,
            spec.options,
            spec.addition,
            digests,
            *spec.own_encoders,
            *spec.labels.items(),
            *filter(None, [spec.name, spec.files_of]),
        ],
        order="sorted",
    )
    fingerprint = hashlib.sha256(asked).hexdigest()
    registry = gateway.registry
    with gateway.admitting:
        if use := _earlier_use(gateway, key):
            if use.fingerprint != fingerprint:
                raise HTTPException(
                    409, f"This Idempotency-Key started job {use.job_id} from another request."
                )
            return gateway.status(use.job_id)
        # An upload that had room when it began is not thrown away at its end.
        job_id = reserved or _reserve(gateway, key)
        if spec.addition:
            base = gateway.result(spec.addition.base_job).store
            with revising(base):  # so that no edit is copied by half
                copy_base(base, registry.job(job_id))
        if key:
            registry.keys.remember(key, KeyUse(job_id, fingerprint), registry.job(job_id).store)
        return registry.submit(job_id, spec)


def _earlier_use(gateway: Context, key: str) -> KeyUse | None:
    use = gateway.registry.keys.find(key) if key else None
    return use if use and gateway.registry.states.exists(use.job_id) else None


def check_room(gateway: Context) -> None:
    limit = gateway.limits.max_active_jobs
    if not gateway.registry.has_room(limit):
        raise HTTPException(
            429,
            f"The gateway has its limit of {limit:,} queued and running jobs. "
            "Try again when one has ended, or raise its MEDIAKIN_MAX_ACTIVE_JOBS.",
            {"Retry-After": "10"},
        )
