"""The routes, behind their guard."""

from fastapi import FastAPI

import mediakin
from mediakin_services.gateway import browser, files, jobs, operations, results, submit
from mediakin_services.gateway.context import Context
from mediakin_services.gateway.guard import Guard
from mediakin_services.gateway.problems import explain_failures


def create_app(context: Context) -> FastAPI:
    app = FastAPI(
        title="mediakin",
        summary=mediakin.__doc__,
        version=mediakin.__version__,
        docs_url=None,  # FastAPI's own pages load their scripts from another host
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.context = context
    for module in (submit, jobs, results, files, operations, browser):
        app.include_router(module.router)
    browser.mount_static(app)
    explain_failures(app)
    app.add_middleware(Guard, credentials=context.credentials)

    describe = app.openapi
    app.openapi = lambda: (
        describe()
        | {  # type: ignore[method-assign]
            "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
            "security": [{"token": []}],
        }
    )
    return app
