"""The routes, behind their guard."""

from typing import Any

from fastapi import Depends, FastAPI, HTTPException, Request

import mediakin
from mediakin_services.gateway import (
    browser,
    classify,
    columns,
    edits,
    explanation,
    explorer,
    export,
    files,
    finding,
    items,
    jobs,
    operations,
    predict,
    preview,
    refits,
    removal,
    rerun,
    results,
    reuse,
    rows,
    search,
    submit,
    webapp,
)
from mediakin_services.gateway.context import Context
from mediakin_services.gateway.guard import PUBLIC_PREFIX, TICKET, Guard
from mediakin_services.gateway.problems import explain_failures
from mediakin_services.gateway.schema import query_names


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """With the token, which FastAPI does not know of because the guard checks it."""
        document = super().openapi()
        bearer = {"type": "http", "scheme": "bearer"}
        document.setdefault("components", {})["securitySchemes"] = {"token": bearer}
        return document | {"security": [{"token": []}]}


async def _refuse_unknown_parameters(request: Request) -> None:
    """Otherwise a misspelt filter would give a wrong answer that looks right."""
    path = request.scope["path"]
    if path in ("/", "/docs") or path.startswith(PUBLIC_PREFIX):
        return  # mail and chat programs add parameters to the links that people open
    known = sorted(set(query_names(request.scope["route"].dependant)))
    if unknown := [name for name in request.query_params if name not in (*known, TICKET)]:
        raise HTTPException(
            422,
            f"There is no query parameter {' or '.join(map(repr, unknown))}. "
            f"This route takes {', '.join(known) or 'none'}.",
        )


def create_app(context: Context) -> FastAPI:
    app = _App(
        title="mediakin",
        summary=mediakin.__doc__,
        version=mediakin.__version__,
        docs_url=None,  # FastAPI's own pages load their scripts from another host
        redoc_url=None,
        dependencies=[Depends(_refuse_unknown_parameters)],
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.context = context
    api = (
        submit,
        jobs,
        rerun,
        reuse,
        preview,
        results,
        items,
        explanation,
        predict,
        removal,
        refits,
        edits,
        search,
        classify,
        files,
        export,
    )
    for module in (*api, operations, browser, explorer, finding, rows, columns, webapp):
        app.include_router(module.router)
    browser.mount_static(app)
    explain_failures(app)
    app.add_middleware(Guard, credentials=context.credentials)
    return app
