"""The routes, behind their guard."""

from typing import Any

from fastapi import FastAPI

import mediakin
from mediakin_services.gateway import (
    browser,
    classify,
    edits,
    explorer,
    export,
    files,
    jobs,
    operations,
    results,
    search,
    submit,
    webapp,
)
from mediakin_services.gateway.context import Context
from mediakin_services.gateway.guard import Guard
from mediakin_services.gateway.problems import explain_failures


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """With the token, which FastAPI does not know of because the guard checks it."""
        document = super().openapi()
        bearer = {"type": "http", "scheme": "bearer"}
        document.setdefault("components", {})["securitySchemes"] = {"token": bearer}
        return document | {"security": [{"token": []}]}


def create_app(context: Context) -> FastAPI:
    app = _App(
        title="mediakin",
        summary=mediakin.__doc__,
        version=mediakin.__version__,
        docs_url=None,  # FastAPI's own pages load their scripts from another host
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.context = context
    api = (submit, jobs, results, edits, search, classify, files, export, operations, browser)
    for module in (*api, explorer, webapp):
        app.include_router(module.router)
    browser.mount_static(app)
    explain_failures(app)
    app.add_middleware(Guard, credentials=context.credentials)
    return app
