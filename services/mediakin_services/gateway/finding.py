"""The web app's whole answer to a search. This route is no part of the API."""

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
