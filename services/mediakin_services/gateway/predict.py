"""Placing new objects by a finished job's model. No job is made, and nothing is kept."""

from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from mediakin.api.predicting import Predictor, Version, result_version
from mediakin.errors import MediakinError
from mediakin.isolation.child import ProcessDiedError
from mediakin.isolation.pool import TimeLimitError
from mediakin.pipeline.job import UPLOAD, Access, Job, JobSpec
from mediakin.pipeline.plan import SURVEY, plan, separated_shards
from mediakin.pipeline.task import run_unit
from mediakin.result.records import PredictedCluster
from mediakin.storage.store import Store, scratch_store
from mediakin_services.gateway.bodies import decoded, read_body
from mediakin_services.gateway.context import Context, Gateway, JobId
from mediakin_services.gateway.job_request import (
    MAX_REQUEST_MEGABYTES,
    TOO_LARGE,
    allowed_access,
    locate,
)
from mediakin_services.gateway.schema import reply, returns, schema_of
from mediakin_services.gateway.upload import Upload, form_boundary, json_or_form

router = APIRouter(prefix="/api/jobs/{job_id}", tags=["results"])

# The answer is waited for, and others wait behind it.
MOST_OBJECTS = 10_000
_KEPT = 4
_MANIFEST = "objects.jsonl"


@dataclass(frozen=True)
class PredictionRequest:
    """`objects` are rows of a manifest, and `sources` are as in a job.

    Beside them may stand the options that say how sources are read, such as `text_columns`.
    """

    objects: tuple[dict[str, Any], ...] = ()
    sources: tuple[str, ...] = ()


_BODY = json_or_form(
    schema_of(PredictionRequest) | {"examples": [{"objects": [{"text": "Kettle"}]}]}
)


@router.post("/predict", openapi_extra=_BODY, **returns(list[PredictedCluster]))
async def predict(request: Request, gateway: Gateway, job_id: JobId) -> Response:
    """Place new objects in its clusters, and change nothing."""
    with scratch_store() as workspace:
        asked = _Prediction(gateway, job_id, workspace)
        if (boundary := form_boundary(request)) is None:
            content = await read_body(request, MAX_REQUEST_MEGABYTES, TOO_LARGE)
            return await run_in_threadpool(lambda: asked.answer(asked.read(bytes(content))))
        await run_in_threadpool(gateway.result, job_id)  # before a long upload
        with closing(Upload(gateway, Job(workspace).uploads, boundary, asked.read)) as upload:
            spec = await upload.receive(request)
        return await run_in_threadpool(asked.answer, spec)


class _Prediction:
    def __init__(self, gateway: Context, job_id: str, workspace: Store) -> None:
        self._gateway, self._job_id, self._workspace = gateway, job_id, workspace
        self._asked = PredictionRequest()
        self._given: dict[str, Any] = {}

    def read(self, content: bytes) -> JobSpec:
        """The spec has only the sources and the access."""
        given = decoded(bytearray(content), dict[str, Any])
        self._asked = decoded(bytearray(content), PredictionRequest)
        self._given = {name: it for name, it in given.items() if name not in ("objects", "sources")}
        access = allowed_access(self._gateway.settings)
        return JobSpec(tuple(locate(it, access) for it in self._asked.sources), access=access)

    def answer(self, spec: JobSpec) -> Response:
        result, sources = self._gateway.result(self._job_id).store, spec.sources
        if objects := self._asked.objects:
            uploads = Job(self._workspace).uploads
            if uploads.exists(_MANIFEST):
                raise MediakinError(f"Send either `objects` or a file {_MANIFEST}, not both.")
            uploads.write(_MANIFEST, msgspec.json.Encoder().encode_lines(objects))
            # Files that no source names are the objects' own.
            sources = (UPLOAD + _MANIFEST, *sources[: len(self._asked.sources)])
        work = partial(
            _predict, result.location, self._workspace, sources, self._given, spec.access
        )
        try:
            return reply(self._gateway.predictors.call(work))
        except TimeLimitError as error:
            raise HTTPException(413, "The prediction took too long. Send less at once.") from error
        except ProcessDiedError as error:
            raise MediakinError(
                "An input crashed the process that read it. Send the objects one at a time to "
                "find it, or add them to the job, which skips it."
            ) from error


def _predict(
    location: str, workspace: Store, sources: tuple[str, ...], given: dict[str, Any], access: Access
) -> list[PredictedCluster]:
    """In a child process, which keeps the models."""
    predictor = _predictor(location, result_version(Store(location)))
    return predictor.predict(workspace, sources, given, access, _run)


@lru_cache(_KEPT)
def _predictor(location: str, _version: Version) -> Predictor:
    return Predictor(Store(location))


def _run(job: Job) -> None:
    receipts = job.receipts()
    while ready := plan(receipts).ready:
        if ready == [SURVEY]:
            count = sum(shard.objects for shard in separated_shards(receipts).values())
            if count > MOST_OBJECTS:
                raise MediakinError(
                    f"A prediction takes {MOST_OBJECTS:,} objects, not {count:,}. "
                    "Send them in parts, or add them to the job."
                )
        receipts |= {unit: run_unit(job.store, unit) for unit in ready}
