"""Searching a finished job, and teaching it."""

import tempfile
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from mediakin.errors import MediakinError
from mediakin.search.messages import (
    MAX_QUERY_MEGABYTES,
    MOST_HITS,
    TOO_LARGE,
    Feedback,
    ImportedLists,
    SearchReply,
    SearchRequest,
)
from mediakin.search.query import MOST_EXAMPLES, Query, QueryFile, several
from mediakin_services.gateway.bodies import decoded, read_body, takes
from mediakin_services.gateway.context import Context, Gateway, JobId
from mediakin_services.gateway.schema import reply, returns

router = APIRouter(prefix="/api/jobs/{job_id}/search", tags=["search"])


@router.post("", openapi_extra=takes(SearchRequest), **returns(SearchReply))
async def search(request: Request, gateway: Gateway, job_id: JobId) -> Response:
    """Find objects by any mix of texts, files and objects."""
    return reply(await run_in_threadpool(_search, gateway, job_id, await _body(request)))


@router.post("/feedback", openapi_extra=takes(Feedback), **returns(None, 204))
async def give_feedback(request: Request, gateway: Gateway, job_id: JobId) -> Response:
    """Note which hits of a query were opened or saved."""
    await run_in_threadpool(_give_feedback, gateway, job_id, await _body(request))
    return Response(status_code=204)


@router.post("/lists", openapi_extra=takes("text/csv"), **returns(ImportedLists))
async def import_lists(request: Request, gateway: Gateway, job_id: JobId) -> Response:
    """Import another search engine's ranked lists, sent as a table."""
    return reply(await run_in_threadpool(_import_lists, gateway, job_id, await _body(request)))


def _search(gateway: Context, job_id: str, body: bytearray) -> SearchReply:
    searcher = gateway.result(job_id).searcher
    asked = decoded(body, SearchRequest)
    if asked.n > MOST_HITS:
        raise MediakinError(f"n may be at most {MOST_HITS:,}.")
    with tempfile.TemporaryDirectory() as folder:
        files: list[QueryFile] = []
        for sent in asked.files[: MOST_EXAMPLES + 1]:  # one too many is enough to be refused
            files.append(file := QueryFile(sent.name, Path(folder, str(len(files)))))
            file.path.write_bytes(sent.content)
        query = Query(several(asked.text), tuple(files), several(asked.like))
        return SearchReply(query.key, searcher.search(query, asked, gateway.encoders.sense))


def _give_feedback(gateway: Context, job_id: str, body: bytearray) -> None:
    searcher = gateway.result(job_id).searcher
    feedback = decoded(body, Feedback)
    searcher.give_feedback(feedback.query, feedback.opened, feedback.saved)


def _import_lists(gateway: Context, job_id: str, body: bytearray) -> ImportedLists:
    result = gateway.result(job_id)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "the table").write_bytes(body)
        return result.import_lists(Path(folder, "the table"))


async def _body(request: Request) -> bytearray:
    return await read_body(request, MAX_QUERY_MEGABYTES, TOO_LARGE)
