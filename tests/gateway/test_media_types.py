import mimetypes

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from mediakin_services.gateway import webapp
from mediakin_services.gateway.browser import mount_static


@pytest.fixture
def wrong_registry():
    for suffix in (".js", ".css", ".svg"):
        mimetypes.add_type("text/plain", suffix)
    yield
    mimetypes.init()


def test_scripts_and_styles_keep_their_types_whatever_the_system_says(wrong_registry):
    app = FastAPI()
    app.include_router(webapp.router)
    mount_static(app)
    client = TestClient(app)

    for path, media_type in {
        "session.js": "text/javascript",
        "swagger-ui-bundle.js": "text/javascript",
        "app.css": "text/css",
        "swagger-ui.css": "text/css",
        "app/icon.svg": "image/svg+xml",
    }.items():
        assert client.get(f"/static/{path}").headers["Content-Type"].startswith(media_type)
