"""Taking objects out of a finished job. Its files are rewritten before the answer comes."""

from contextlib import suppress
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Response

from mediakin.editing.removing import remove_objects
from mediakin.pipeline.executor import execute
from mediakin.protocol import Removal
from mediakin.result.records import HistoryItem
from mediakin.storage.s3 import OutageError
from mediakin_services.gateway.bodies import body_up_to, decoded, takes
from mediakin_services.gateway.context import Gateway, JobId
from mediakin_services.gateway.job_request import allowed_access
from mediakin_services.gateway.schema import entry_header, reply, returns

router = APIRouter(prefix="/api/jobs/{job_id}", tags=["results"])

Body = Annotated[
    bytearray, body_up_to(10, "A removal may have 10 MB. Remove the objects in steps.")
]


@router.post("/remove", openapi_extra=takes(Removal), **returns(HistoryItem))
def remove(gateway: Gateway, job_id: JobId, body: Body) -> Response:
    """Erase objects from the result, with what was uploaded or fetched for them."""
    ids = decoded(body, Removal).ids
    store, registry = gateway.result(job_id).store, gateway.registry
    # Among the jobs, where it finds their uploads, and is deleted later if the gateway is killed.
    scratch = registry.reserve()
    try:
        workspace, access = registry.job(scratch).store, allowed_access(gateway.settings)
        entry = remove_objects(store, ids, partial(execute, workers=1), workspace, access, job_id)
    finally:
        with suppress(OutageError):
            registry.delete(scratch)
    registry.prune(job_id)
    return reply(entry, headers=entry_header(entry.id))
