"""Placing new objects by a finished job's model. No job is made, and nothing is kept."""

from contextlib import closing, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from mediakin.api.predicting import Predictor, Version, result_version
from mediakin.errors import MediakinError
from mediakin.isolation.child import ProcessDiedError
from mediakin.isolation.pool import TimeLimitError
from mediakin.pipeline.job import Job, JobSpec
from mediakin.pipeline.plan import LIST, SURVEY, plan, separated_shards
from mediakin.pipeline.task import run_unit
from mediakin.pipeline.units import Listed, Receipt, Unit
from mediakin.protocol import MEGABYTE
from mediakin.result.records import PredictedCluster
from mediakin.sources.files import extension, named_medium
from mediakin.sources.listing import listed_records
from mediakin.storage.store import Store, scratch_store
from mediakin.words.locations import UPLOAD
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
_SMALL = 8 * MEGABYTE  # a listing with a phone's photo
_MANIFEST = "objects.jsonl"
_SMALL_PARQUET = MEGABYTE // 4  # which may unpack to a thousand times that
_PLAIN_MEDIA = ("image", "audio", "video")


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
    """Predict the clusters of new objects, without adding them to the result."""
    boundary = form_boundary(request)
    is_small = boundary is None or int(request.headers.get("Content-Length", _SMALL)) < _SMALL
    with scratch_store(in_memory=is_small) as workspace:
        asked = _Prediction(gateway, job_id, workspace)
        if boundary is None:
            content = await read_body(request, MAX_REQUEST_MEGABYTES, TOO_LARGE)
            return await run_in_threadpool(lambda: asked.answer(asked.read(bytes(content))))
        if not is_small:
            await run_in_threadpool(gateway.result, job_id)  # refuses before a long upload
        with closing(Upload(gateway, asked.uploads, boundary, asked.read)) as upload:
            spec = await upload.receive(request)
        return await run_in_threadpool(asked.answer, spec)


@dataclass(frozen=True)
class _Work:
    """What is sent to a child process, which keeps the models."""

    result: Store
    spec: JobSpec
    given: dict[str, Any]
    workspace: Store | None  # with the uploads, unless they are in `files`
    files: dict[str, bytes]

    def __call__(self) -> list[PredictedCluster]:
        if self.workspace:
            return self._predict(self.workspace)
        # A job makes some sixty reads and writes, which on a disk take longer than all else.
        if self._lists_in_memory():
            with suppress(_NeedsDiskError), scratch_store(in_memory=True) as workspace:
                return self._predict(workspace)
        with scratch_store() as workspace:
            return self._predict(workspace)

    def _lists_in_memory(self) -> bool:
        """Listing unpacks archives, and the files in a table's cells."""
        return all(source.startswith(UPLOAD) for source in self.spec.sources) and all(
            name == _MANIFEST
            or _is_plain(name)
            or (extension(name) == "parquet" and len(content) <= _SMALL_PARQUET)
            for name, content in self.files.items()
        )

    def _predict(self, workspace: Store) -> list[PredictedCluster]:
        predictor = _predictor(self.result.location, result_version(self.result))
        for name, content in self.files.items():
            Job(workspace).uploads.write(name, content)
        return predictor.predict(workspace, self.spec.sources, self.given, self.spec.access, _run)


class _NeedsDiskError(Exception):
    """What was listed may grow by what is fetched or unpacked."""


class _Prediction:
    def __init__(self, gateway: Context, job_id: str, workspace: Store) -> None:
        self._gateway, self._job_id = gateway, job_id
        self._on_disk = workspace if workspace.folder else None
        self.uploads = Job(workspace).uploads
        self._asked = PredictionRequest()
        self._given: dict[str, Any] = {}

    def read(self, content: bytes) -> JobSpec:
        """The spec has only the sources and the access."""
        given = decoded(content, dict[str, Any])
        self._asked = decoded(content, PredictionRequest)
        self._given = {name: it for name, it in given.items() if name not in ("objects", "sources")}
        access = allowed_access(self._gateway.settings)
        return JobSpec(tuple(locate(it, access) for it in self._asked.sources), access=access)

    def answer(self, spec: JobSpec) -> Response:
        try:
            return reply(self._gateway.predictors.call(self._work(spec)))
        except TimeLimitError as error:
            raise HTTPException(413, "The prediction took too long. Send less at once.") from error
        except ProcessDiedError as error:
            raise MediakinError(
                "An input crashed the process that read it. Send the objects one at a time to "
                "find it, or add them to the job, which skips it."
            ) from error

    def _work(self, spec: JobSpec) -> _Work:
        result, uploads = self._gateway.result(self._job_id).store, self.uploads
        names = [] if self._on_disk else uploads.keys()
        files = {name: uploads.read(name) for name in names}
        rows = msgspec.json.Encoder().encode_lines(self._asked.objects)
        if rows:
            if uploads.exists(_MANIFEST):
                raise MediakinError(f"Send either `objects` or a file {_MANIFEST}, not both.")
            files[_MANIFEST] = rows
            # Files that no source names are the objects' own.
            named = spec.sources[: len(self._asked.sources)]
            spec = msgspec.structs.replace(spec, sources=(UPLOAD + _MANIFEST, *named))
        return _Work(result, spec, self._given, self._on_disk, files)


def _is_plain(name: str) -> bool:
    """Not a document, which may unpack to many pictures."""
    return named_medium(name) in _PLAIN_MEDIA or extension(name) == "txt"


def _may_grow(job: Job, listed: Listed) -> bool:
    records = (it for shard in range(listed.shards) for it in listed_records(job.work, shard))
    attachments = (it for record in records for it in record.attachments)
    return (
        listed.has_urls
        or listed.has_pages
        or not all(it.expected in _PLAIN_MEDIA or _is_plain(it.file.source) for it in attachments)
    )


@lru_cache(_KEPT)
def _predictor(location: str, _version: Version) -> Predictor:
    return Predictor(Store(location))


def _run(job: Job) -> None:
    receipts: dict[Unit, Receipt] = {}
    while ready := plan(receipts).ready:
        if ready == [SURVEY]:
            count = sum(shard.objects for shard in separated_shards(receipts).values())
            if count > MOST_OBJECTS:
                raise MediakinError(
                    f"A prediction takes {MOST_OBJECTS:,} objects, not {count:,}. "
                    "Send them in parts, or add them to the job."
                )
        receipts |= {unit: run_unit(job.store, unit) for unit in ready}
        is_in_memory = ready == [LIST] and not job.store.folder
        if is_in_memory and _may_grow(job, receipts[LIST].outcome_as(Listed)):
            raise _NeedsDiskError
