"""A finished job's labels, training on them, and what comes of it."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from mediakin.classification.checks import accept_training
from mediakin.classification.columns import labels_from
from mediakin.classification.records import (
    MAX_LABELS_MEGABYTES,
    TOO_MANY_LABELS,
    Prediction,
    Report,
    TrainingRequest,
)
from mediakin.classification.stored import Classification
from mediakin.pipeline.job import LABELS, JobSpec, TrainingSpec
from mediakin.protocol import JobStatus, Page
from mediakin_services.gateway.bodies import body_up_to, decoded, takes
from mediakin_services.gateway.context import Context, Gateway, JobId
from mediakin_services.gateway.schema import Paging, entry_header, reply, returns
from mediakin_services.gateway.submit import check_room
from mediakin_services.jobs.registry import WrongStateError
from mediakin_services.jobs.states import UnknownJobError

router = APIRouter(prefix="/api/jobs/{job_id}", tags=["classification"])

Labels = dict[str, str]
LabelChanges = dict[str, str | None]
Body = Annotated[bytearray, body_up_to(MAX_LABELS_MEGABYTES, TOO_MANY_LABELS)]


@router.get("/labels", **returns(Labels))
def labels(gateway: Gateway, job_id: JobId) -> Response:
    """The stored labels, by object id."""
    return reply(gateway.result(job_id).classification.labels)


@router.patch("/labels", openapi_extra=takes(LabelChanges), **returns(Labels))
def update_labels(gateway: Gateway, job_id: JobId, body: Body) -> Response:
    """Set labels by object id, and remove those given as null. The others stay."""
    stored = gateway.result(job_id).classification
    labels = stored.update_labels(decoded(body, LabelChanges))
    return reply(labels, headers=entry_header(stored.entry))


@router.post("/classification", openapi_extra=takes(TrainingRequest), **returns(JobStatus, 202))
def train(gateway: Gateway, job_id: JobId, body: Body) -> Response:
    """Start a job that learns from the labels and predicts the other objects."""
    result, registry = gateway.result(job_id), gateway.registry
    asked = decoded(body, TrainingRequest)
    stored, given = result.classification, labels_from(result, asked.labels, asked.label_column)
    with gateway.admitting:
        _refuse_second_training(gateway, job_id)
        check_room(gateway)
        wanted, settings = accept_training(stored, result.ids, given, asked.method, asked.size)
        # Celery's workers may know the store by another path, so they go by the job's id.
        folder = None if gateway.settings.broker_url else result.store.folder
        training = TrainingSpec(settings, str(folder) if folder else None, job_id)
        reserved = registry.reserve()
        registry.job(reserved).uploads.write_json(LABELS, wanted)
        status = registry.submit(reserved, JobSpec((), result.info.options, training=training))
    gateway.backend.wake()
    return reply(status, 202, {"Location": f"/api/jobs/{status.id}", **entry_header(stored.entry)})


@router.get("/classification", **returns(Report))
def classification(gateway: Gateway, job_id: JobId) -> Response:
    """The last training's report."""
    return reply(_trained(gateway, job_id).report)


@router.get("/predictions", **returns(Page[Prediction]))
def predictions(
    gateway: Gateway,
    job_id: JobId,
    paging: Paging,
    label: Annotated[str | None, Query(description="Only those of this class.")] = None,
) -> Response:
    """The classifier's predictions, or those for one `label`."""
    found = _trained(gateway, job_id).predictions
    return reply(paging.of([entry for entry in found if label in (None, entry.label)]))


def _trained(gateway: Context, job_id: str) -> Classification:
    stored = gateway.result(job_id).classification
    if not stored.trained:
        raise HTTPException(404, f"No training on job {job_id} has ended yet.")
    return stored


def _refuse_second_training(gateway: Context, job_id: str) -> None:
    """It could end first, and the older predictions would then replace its own."""
    for attempt in gateway.registry.active():
        with suppress(UnknownJobError):  # deleted meanwhile
            status = gateway.registry.status(attempt.job_id)
            if status.active and status.classifies == job_id:
                raise WrongStateError(
                    f"Job {status.id} is training on this result. Wait for it, or cancel it."
                )
