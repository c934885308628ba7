"""Every failure becomes one JSON message: `{"detail": "the cause and the way out"}`."""

import logging
from collections.abc import Mapping

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.requests import ClientDisconnect

from mediakin.editing.refits import OutdatedError
from mediakin.errors import MediakinError
from mediakin.protocol import Problem
from mediakin_services.gateway.schema import reply
from mediakin_services.jobs.registry import WrongStateError
from mediakin_services.jobs.states import UnknownJobError
from mediakin_services.jobs.storage import DAMAGED, STORE_ERRORS, is_disk_full

log = logging.getLogger(__name__)

_DISK_FULL = (
    "The gateway's disk is full. Delete some jobs, or free space in its temporary folder, "
    "then try again."
)


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    return reply(Problem(detail.encode(errors="replace").decode()), status, headers)


def explain_failures(app: FastAPI) -> None:
    expected = (MediakinError, RequestValidationError, ClientDisconnect, msgspec.DecodeError)
    for kind in (*expected, *STORE_ERRORS, Exception):
        app.add_exception_handler(kind, _explain)


async def _explain(request: Request, error: Exception) -> Response:
    match error:
        case UnknownJobError():
            return refusal(404, str(error))
        case WrongStateError() | OutdatedError():
            return refusal(409, str(error))
        case MediakinError():
            return refusal(422, str(error))
        case RequestValidationError():
            first = error.errors()[0]
            return refusal(422, f"{first['loc'][-1]} is wrong: {first['msg']}.")
        case ClientDisconnect():
            return refusal(400, "The request was cut short.")
        case msgspec.DecodeError():  # of a stored file: the routes explain a request's own
            log.error("A damaged file was read for %r", request.url.path, exc_info=error)
            return refusal(409, DAMAGED)
    if not isinstance(error, STORE_ERRORS):
        return refusal(500, "The gateway failed unexpectedly. Its log has the details.")
    log.error("The store failed on %s %r: %s", request.method, request.url.path, error)
    if is_disk_full(error):
        return refusal(507, _DISK_FULL)
    return refusal(503, "The gateway cannot use its store. Its log has the details.")
