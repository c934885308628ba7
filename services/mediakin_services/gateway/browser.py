"""The API's docs for a browser, and its way of signing in."""

import mimetypes
import time
from pathlib import Path
from typing import Annotated, TypedDict

from fastapi import APIRouter, FastAPI, Query, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from mediakin_services.gateway.context import Gateway
from mediakin_services.gateway.guard import LONGEST_TICKET_SECONDS, PUBLIC_PREFIX, TICKET_SECONDS
from mediakin_services.gateway.schema import reply, returns

router = APIRouter(tags=["operations"])

_STATIC = Path(__file__).with_name("static")
_PAGE_POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'"
# Python asks Windows' registry, where any program may have made `.js` plain text.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".csv": "text/csv",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".mjs": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".wasm": "application/wasm",
}


class Session(TypedDict):
    page_key: str


class Ticket(TypedDict):
    ticket: str


def mount_static(app: FastAPI) -> None:
    for suffix, media_type in _MEDIA_TYPES.items():  # for every file that this process serves
        mimetypes.add_type(media_type, suffix)
    # fastapi-offline is a kept-up copy of Swagger UI's files.
    files = StaticFiles(directory=_STATIC, packages=[("fastapi_offline", "static")])
    app.mount(PUBLIC_PREFIX.rstrip("/"), files)


@router.get("/docs", include_in_schema=False)
async def docs() -> Response:
    return FileResponse(_STATIC / "docs.html", headers={"Content-Security-Policy": _PAGE_POLICY})


@router.post("/api/session", **returns(Session))
async def sign_in(gateway: Gateway) -> Response:
    """Give a browser its page key."""
    return reply(Session(page_key=gateway.credentials.page_key))


@router.post("/api/tickets", **returns(Ticket))
async def ticket(
    gateway: Gateway,
    path: Annotated[str, Query(description="Such as `/api/jobs`.")],
    seconds: Annotated[int, Query(ge=1, le=LONGEST_TICKET_SECONDS)] = TICKET_SECONDS,
) -> Response:
    """Make a ticket, with which `GET path?ticket=...` needs no token for a minute or `seconds`."""
    end = int(time.time()) + seconds
    return reply(Ticket(ticket=gateway.credentials.ticket(path, end)))
