"""Files that are uploaded once, and then serve a preview or further jobs."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from mediakin.pipeline.job import Job, JobSpec, upload_name
from mediakin.protocol import Uploaded
from mediakin.words.locations import UPLOAD
from mediakin_services.gateway.context import Context, Gateway, checked_job_id
from mediakin_services.gateway.schema import reply, returns
from mediakin_services.gateway.upload import (
    FILES,
    WRITERS,
    Upload,
    check_names,
    form_boundary,
)
from mediakin_services.jobs.registry import WrongStateError
from mediakin_services.jobs.states import UnknownJobError

router = APIRouter(prefix="/api/uploads", tags=["jobs"])

# An upload lies where a job would, and the registry deletes it after a day, as a broken one.
_COMPLETE = "uploaded"
_FORM = {"multipart/form-data": {"schema": {"type": "object", "properties": {"files": FILES}}}}


@router.post(
    "",
    openapi_extra={"requestBody": {"required": True, "content": _FORM}},
    **returns(Uploaded, 201),
)
async def upload(request: Request, gateway: Gateway) -> Response:
    """Keep a form's files for a day, for a preview or a job that names them in `files_of`."""
    if (boundary := form_boundary(request)) is None:
        raise HTTPException(415, "Content-Type must be multipart/form-data.")
    upload_id = await run_in_threadpool(gateway.registry.reserve)
    holder = gateway.registry.job(upload_id)
    try:
        with closing(Upload(gateway, holder.uploads, boundary)) as received:
            await received.receive(request)
        await run_in_threadpool(holder.store.write, _COMPLETE, b"")
    except BaseException:
        await run_in_threadpool(gateway.registry.delete, upload_id)
        raise
    return reply(Uploaded(upload_id), 201)


@router.delete("/{upload_id}", **returns(None, 204))
def discard(gateway: Gateway, upload_id: str) -> Response:
    """Delete an upload before its day is over. Jobs that use its files keep their copies."""
    if gateway.registry.job(checked_job_id(upload_id)).store.exists(_COMPLETE):
        gateway.registry.delete(upload_id)
    return Response(status_code=204)


def files_holder(gateway: Context, holder_id: str) -> Job:
    """The job or upload of that id, if it has its files still."""
    holder = gateway.registry.job(checked_job_id(holder_id))
    if holder.store.exists(_COMPLETE):
        return holder
    if not gateway.registry.states.exists(holder_id):
        raise UnknownJobError(f"The files of {holder_id} are gone. Upload them again.")
    if _has_had_removal(gateway, holder_id):
        raise WrongStateError(
            f"Objects were removed from job {holder_id}, and its upload with them. "
            "Start a new job from the files."
        )
    return holder


def take_files(gateway: Context, spec: JobSpec, job: Job) -> None:
    """Give the job its own links or copies, so that either may be deleted. Its own files win."""
    uploads = files_holder(gateway, spec.files_of).uploads
    own = set(job.uploads.keys())
    keys = set(uploads.keys()) - own
    try:
        check_names(spec.sources, set(map(upload_name, keys | own)))
        with ThreadPoolExecutor(WRITERS) as writers:
            list(writers.map(partial(uploads.copy, target=job.uploads), keys))
    finally:
        files_holder(gateway, spec.files_of)  # some may have gone meanwhile


def _has_had_removal(gateway: Context, job_id: str) -> bool:
    status, spec = gateway.registry.status(job_id), gateway.registry.job(job_id).spec
    if status.state != "succeeded" or not any(it.startswith(UPLOAD) for it in spec.sources):
        return False
    own_number = spec.addition.number if spec.addition else 0
    additions = gateway.result(job_id).info.additions
    return any(it.removed and not it.sources and it.number > own_number for it in additions)
