"""Who may make a request, decided before any of its body is read; and what a browser may do
with the answer.

There is no cookie, since a browser sends its cookies to every port of a host. A page sends the page
key, which it keeps in storage that belongs to this origin alone. A link cannot send a header, so
its address gets a ticket, which reads that one path for a minute.
"""

import hmac
import re
import time

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mediakin_services.gateway.problems import refusal

PAGE_KEY_HEADER = "X-Mediakin-Page-Key"
PUBLIC_PATHS = ("/", "/docs", "/openapi.json", "/healthz", "/readyz")
PUBLIC_PREFIX = "/static/"
TICKET = "ticket"  # the query parameter
TICKET_SECONDS = 60  # to start a download in, also when two gateways' clocks differ a little
LONGEST_TICKET_SECONDS = 12 * 3600  # a player asks for further ranges for as long as it is open

# A route that serves a page sets its own policy.
_SAFETY_HEADERS = {
    "Content-Security-Policy": "sandbox; default-src 'none'; img-src 'self'; media-src 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Frame-Options": "SAMEORIGIN",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-cache",
}
_OPENING_PAGE = """<!doctype html>
<html lang="en">
<title>mediakin</title>
<link rel="icon" href="data:,">
<script type="module" src="{top}static/open.js"></script>
<p role="status">This needs a browser that is signed in, with JavaScript.</p>
"""
_OPENING_POLICY = "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:"


class Credentials:
    def __init__(self, token: str) -> None:
        self._token = token
        self.page_key = self._derive("page key")

    def admit(self, request: HTTPConnection) -> bool:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return _same(token.strip(), self._token)
        if _same(request.headers.get(PAGE_KEY_HEADER, ""), self.page_key):
            return True
        return request.scope.get("method") == "GET" and time.time() < self.ticket_end(request)

    def ticket(self, path: str, end: int) -> str:
        return f"{end}.{self._derive(f'ticket {end} {path}')}"

    def ticket_end(self, request: HTTPConnection) -> int:
        """When the request's ticket runs out, or 0 if it has none for its path."""
        given = request.query_params.get(TICKET, "")
        end = int(digits[0]) if (digits := re.match("[0-9]{1,12}", given)) else 0
        return end if _same(given, self.ticket(request.scope["path"], end)) else 0

    def _derive(self, purpose: str) -> str:
        return hmac.new(self._token.encode(), purpose.encode(), "sha256").hexdigest()


class Guard:
    """Refuses whatever is not listed as public, so that a new route is safe by default."""

    def __init__(self, app: ASGIApp, credentials: Credentials) -> None:
        self._app = app
        self._credentials = credentials

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _SAFETY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        public = scope["path"] in PUBLIC_PATHS or scope["path"].startswith(PUBLIC_PREFIX)
        request = HTTPConnection(scope)
        if public or self._credentials.admit(request):
            return await self._app(scope, receive, send_safely)
        return await self._refusal(request)(scope, receive, send_safely)

    def _refusal(self, request: HTTPConnection) -> Response:
        challenge = {"WWW-Authenticate": "Bearer"}
        # A ticket that was never good is not replaced, or the page could reload for ever.
        renewable = TICKET not in request.query_params or self._credentials.ticket_end(request)
        if renewable and _is_opened_by_user(request):
            top = "../" * (request.scope["raw_path"].count(b"/") - 1)  # a proxy may add a prefix
            headers = challenge | {"Content-Security-Policy": _OPENING_POLICY}
            return HTMLResponse(_OPENING_PAGE.format(top=top), 401, headers)
        detail = (
            "The token is missing or wrong. Send `Authorization: Bearer TOKEN`, "
            "or open the link that `mediakin serve` prints."
        )
        return refusal(401, detail, challenge)


def _is_opened_by_user(request: HTTPConnection) -> bool:
    """From a bookmark, the address bar or one of the gateway's own pages."""
    return (
        request.scope.get("method") == "GET"
        and "text/html" in request.headers.get("Accept", "")
        and request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
    )


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())
