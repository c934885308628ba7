"""The web app: the report's explorer, with the pages and tools that need a server."""

from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from mediakin.explorer.assets import explorer_script, explorer_style
from mediakin_services.gateway.context import Gateway
from mediakin_services.gateway.schema import reply
from mediakin_services.gateway.viewing import ViewingRegistry

router = APIRouter(include_in_schema=False)

_FOLDER = Path(__file__).with_name("static") / "app"
# Joined to the explorer's, as those are to each other.
_SCRIPTS = (
    *("api", "source", "repeats", "forms", "namesakes", "uploads", "submit", "jobs", "watch"),
    *("corrections", "picking", "search", "labels", "training", "export"),
    *("history", "workbench", "main"),
)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "media-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'"
)


@router.get("/")
async def home() -> Response:
    return FileResponse(_FOLDER / "index.html", headers={"Content-Security-Policy": _POLICY})


@router.get("/static/app.js")
def script() -> Response:
    parts = [explorer_script(), *(_text(f"{name}.js") for name in _SCRIPTS)]
    return Response("\n".join(parts), media_type="text/javascript")


@router.get("/static/app.css")
def style() -> Response:
    return Response(explorer_style() + _text("app.css"), media_type="text/css")


@router.get("/api/app")
def setup(gateway: Gateway) -> Response:
    registry = gateway.registry
    viewed = registry.viewed_id if isinstance(registry, ViewingRegistry) else None
    return reply({"viewed": viewed, "flower": gateway.settings.flower_url})


def _text(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")
