"""The web app's whole answers to a search, and its predictions. These are no part of the API."""

from functools import partial

import numpy as np
from fastapi import APIRouter, Response

from mediakin.search.messages import SearchRequest
from mediakin_services.gateway.bodies import decoded
from mediakin_services.gateway.context import Gateway, JobId
from mediakin_services.gateway.schema import reply
from mediakin_services.gateway.search import Body, encode, received

router = APIRouter(prefix="/api/jobs/{job_id}/explorer", include_in_schema=False)


class _Request(SearchRequest, frozen=True, kw_only=True, forbid_unknown_fields=True):
    among: bytes | None = None  # a byte for each row: whether it may be found


@router.post("/search")
def find_all(gateway: Gateway, job_id: JobId, body: Body) -> Response:
    """At once, since opening a hit changes the ranking, so that pages of it would overlap."""
    result, asked, among = gateway.result(job_id), decoded(body, _Request), None
    slots = result.slots
    if asked.among is not None:
        among = np.zeros(slots[-1] + 1, bool)
        given = np.frombuffer(asked.among, np.uint8)[: len(slots)]
        among[slots[: len(given)]] = given
    with received(asked) as query:
        found = result.searcher.find_all(query, asked, partial(encode, gateway), among)
        return reply(
            {
                "query": query.key,
                "rows": np.searchsorted(slots, [it.slot for it in found.matches]).tolist(),
                "matches": [it.quality for it in found.matches],
                "good": found.good,
                "hits": found.hits,
            }
        )


@router.get("/predictions")
def standing_predictions(gateway: Gateway, job_id: JobId) -> Response:
    """By label, rows with their confidences, the most doubtful first."""
    explored = gateway.exploration(job_id)
    by_label: dict[str | None, list[tuple[int, float | None]]] = {}
    for name, it in explored.classes.doubtful_first():
        by_label.setdefault(it.label, []).append((explored.rows_by_id[name], it.confidence))
    return reply(by_label)
