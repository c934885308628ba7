"""Searching a finished job, and teaching it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Response

from mediakin.errors import MediakinError
from mediakin.isolation.child import ProcessDiedError
from mediakin.options import several
from mediakin.search.encoding import EncodedQuery, QueryEncoding, encode_query
from mediakin.search.messages import (
    MAX_QUERY_MEGABYTES,
    MOST_HITS,
    TOO_LARGE,
    Feedback,
    ImportedLists,
    SavedHit,
    SearchReply,
    SearchRequest,
)
from mediakin.search.query import MOST_EXAMPLES, Query, QueryFile
from mediakin_services.gateway.bodies import body_up_to, decoded, takes
from mediakin_services.gateway.context import Context, Gateway, JobId
from mediakin_services.gateway.schema import reply, returns

router = APIRouter(prefix="/api/jobs/{job_id}/search", tags=["search"])

Body = Annotated[bytearray, body_up_to(MAX_QUERY_MEGABYTES, TOO_LARGE)]


@router.post("", openapi_extra=takes(SearchRequest), **returns(SearchReply))
def search(gateway: Gateway, job_id: JobId, body: Body) -> Response:
    """Find objects by any mix of texts, files and objects."""
    searcher = gateway.result(job_id).searcher
    asked = decoded(body, SearchRequest)
    with received(asked) as query:
        hits = searcher.search(query, asked, partial(encode, gateway))
        return reply(SearchReply(query.key, hits))


@router.post("/feedback", openapi_extra=takes(Feedback), **returns(None, 204))
def give_feedback(gateway: Gateway, job_id: JobId, body: Body) -> Response:
    """Note which hits of a query were opened or saved."""
    searcher = gateway.result(job_id).searcher
    feedback = decoded(body, Feedback)
    if feedback.opened or feedback.saved or not feedback.unsaved:
        searcher.give_feedback(feedback.query, feedback.opened, feedback.saved, feedback.words)
    if feedback.unsaved:
        searcher.unsave(feedback.query, feedback.unsaved)
    return Response(status_code=204)


@router.get("/saved", **returns(list[SavedHit]))
def saved_hits(gateway: Gateway, job_id: JobId) -> Response:
    """The hits that were saved, the newest first."""
    return reply(gateway.result(job_id).searcher.saved_hits())


@router.post("/lists", openapi_extra=takes("text/csv"), **returns(ImportedLists))
def import_lists(gateway: Gateway, job_id: JobId, body: Body) -> Response:
    """Import another search engine's ranked lists, sent as a table."""
    result = gateway.result(job_id)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "the table").write_bytes(body)
        return reply(result.import_lists(Path(folder, "the table")))


@contextmanager
def received(asked: SearchRequest) -> Iterator[Query]:
    """Its files last as long as the block."""
    if asked.n > MOST_HITS:
        raise MediakinError(f"n may be at most {MOST_HITS:,}.")
    with tempfile.TemporaryDirectory() as folder:
        files: list[QueryFile] = []
        for sent in asked.files[: MOST_EXAMPLES + 1]:  # one too many is enough to be refused
            files.append(file := QueryFile(sent.name, Path(folder, str(len(files)))))
            file.path.write_bytes(sent.content)
        yield Query(several(asked.text), tuple(files), several(asked.like))


def encode(
    gateway: Context, encoding: QueryEncoding, example: str | QueryFile
) -> list[EncodedQuery]:
    pool = gateway.text_encoder if isinstance(example, str) else gateway.file_encoder
    try:
        return pool.call(partial(encode_query, encoding, example))
    except ProcessDiedError as error:
        name = "the text" if isinstance(example, str) else example.name
        raise MediakinError(
            f"Cannot search by {name}: it crashed or stalled the process that read it."
        ) from error
