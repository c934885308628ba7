"""The web app: the report's explorer, with the pages and tools that need a server."""

import json
from pathlib import Path
from string import Template

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from mediakin.explorer.assets import STATIC, joined_styles, policy_hash
from mediakin_services.gateway import columns, rows
from mediakin_services.gateway.context import Gateway
from mediakin_services.gateway.schema import reply
from mediakin_services.gateway.viewing import ViewingRegistry

router = APIRouter(include_in_schema=False)
router.include_router(rows.router)
router.include_router(columns.router)

_FOLDER = Path(__file__).with_name("static") / "app"
_EXPLORER_FILES = StaticFiles(directory=STATIC)
_IMPORT_MAP = json.dumps(
    {
        "imports": {
            "explorer/": "./static/explorer/",
            "app/": "./static/app/",
            "session": "./static/session.js",
        }
    }
)
_POLICY = (
    f"default-src 'none'; script-src 'self' '{policy_hash(_IMPORT_MAP)}'; "
    "style-src 'self'; img-src 'self' data:; "
    "media-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'"
)


@router.get("/")
def home() -> Response:
    page = Template((_FOLDER / "index.html").read_text(encoding="utf-8"))
    return HTMLResponse(
        page.substitute(import_map=_IMPORT_MAP), headers={"Content-Security-Policy": _POLICY}
    )


@router.get("/static/explorer/{name:path}")
async def explorer_module(name: str, request: Request) -> Response:
    return await _EXPLORER_FILES.get_response(name, request.scope)


@router.get("/static/app.css")
def style() -> Response:
    return Response(joined_styles(STATIC, _FOLDER), media_type="text/css")


@router.get("/api/app")
def setup(gateway: Gateway) -> Response:
    registry = gateway.registry
    viewed = registry.viewed_id if isinstance(registry, ViewingRegistry) else None
    return reply({"viewed": viewed, "flower": gateway.settings.flower_url})
