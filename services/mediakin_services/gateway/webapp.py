"""The web app: the report's explorer, with the pages and tools that need a server."""

import json
import secrets
from pathlib import Path
from string import Template

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from mediakin.explorer.assets import STATIC, inlined_modules, joined_styles
from mediakin_services.gateway.context import Gateway
from mediakin_services.gateway.schema import reply
from mediakin_services.gateway.viewing import ViewingRegistry

router = APIRouter(include_in_schema=False)

_FOLDER = Path(__file__).with_name("static") / "app"
_POLICY = (
    "default-src 'none'; script-src 'nonce-{nonce}'; "
    "style-src 'self'; img-src 'self' data:; "
    "media-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'"
)


@router.get("/")
def home() -> Response:
    page = Template((_FOLDER / "index.html").read_text(encoding="utf-8"))
    modules = inlined_modules("explorer", STATIC) | inlined_modules("app", _FOLDER)
    import_map = json.dumps({"imports": modules | {"session": "./static/session.js"}})
    nonce = secrets.token_hex(16)
    return HTMLResponse(
        page.substitute(import_map=import_map, nonce=nonce),
        headers={"Content-Security-Policy": _POLICY.format(nonce=nonce)},
    )


@router.get("/static/app.css")
def style() -> Response:
    return Response(joined_styles(STATIC, _FOLDER), media_type="text/css")


@router.get("/api/app")
def setup(gateway: Gateway) -> Response:
    registry = gateway.registry
    viewed = registry.viewed_id if isinstance(registry, ViewingRegistry) else None
    return reply({"viewed": viewed, "flower": gateway.settings.flower_url})
