"""The API's docs for a browser, and its way of signing in."""

from pathlib import Path
from typing import TypedDict

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from mediakin_services.gateway.context import Gateway
from mediakin_services.gateway.guard import PUBLIC_PREFIX
from mediakin_services.gateway.schema import reply, returns

router = APIRouter(tags=["operations"])

_STATIC = Path(__file__).with_name("static")
_PAGE_POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'"
_COOKIE_SECONDS = 30 * 24 * 3600


class Session(TypedDict):
    page_key: str


def mount_static(app: FastAPI) -> None:
    # fastapi-offline is a kept-up copy of Swagger UI's files.
    files = StaticFiles(directory=_STATIC, packages=[("fastapi_offline", "static")])
    app.mount(PUBLIC_PREFIX.rstrip("/"), files)


@router.get("/docs", include_in_schema=False)
async def docs() -> Response:
    return FileResponse(_STATIC / "docs.html", headers={"Content-Security-Policy": _PAGE_POLICY})


@router.post("/api/session", **returns(Session))
async def sign_in(request: Request, gateway: Gateway) -> Response:
    """Give a browser its cookie and its page key."""
    credentials = gateway.credentials
    response = reply(Session(page_key=credentials.page_key))
    response.set_cookie(
        credentials.cookie_name,
        credentials.cookie,
        max_age=_COOKIE_SECONDS,
        path="/api",
        secure=request.url.scheme == "https",
        httponly=True,
        samesite="strict",
    )
    return response
