"""A refit is a job with a result of its own, which may then take the place of its base's."""

from fastapi import APIRouter, Response

from mediakin.editing.refits import Preview, apply_refit, preview
from mediakin.pipeline.job import AdditionSpec
from mediakin.result.records import HistoryItem
from mediakin_services.gateway.context import Context, Gateway, JobId
from mediakin_services.gateway.schema import entry_header, reply, returns
from mediakin_services.jobs.registry import WrongStateError

router = APIRouter(prefix="/api/jobs/{job_id}", tags=["results"])


@router.get("/preview", **returns(Preview))
def preview_refit(gateway: Gateway, job_id: JobId) -> Response:
    """The objects that a refit has moved, compared with its base job. It must add no source."""
    refitted, refit = gateway.result(job_id), _refit(gateway, job_id)
    return reply(preview(gateway.result(refit.base_job).store, refitted.store, refit.base_digest))


@router.post("/apply", **returns(HistoryItem))
def apply(gateway: Gateway, job_id: JobId) -> Response:
    """Apply a previewed refit to its base job as an entry of the history, and delete the refit."""
    refitted, refit = gateway.result(job_id), _refit(gateway, job_id)
    entry = refitted.history[-1]
    apply_refit(gateway.result(refit.base_job).store, refitted.store, refit.base_digest)
    gateway.registry.delete(job_id)
    return reply(entry, headers=entry_header(entry.id))


def _refit(gateway: Context, job_id: str) -> AdditionSpec:
    """One with sources has uploads, which would go with its job."""
    spec = gateway.registry.job(job_id).spec
    if spec.sources or not spec.addition:
        raise WrongStateError(
            f"Job {job_id} is not a mere refit. Submit one with add_to, refit and no sources."
        )
    return spec.addition
