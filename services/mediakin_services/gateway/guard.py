"""Who may make a request, decided before any of its body is read; and what a browser may do
with the answer.

A browser sends its cookies to every port of a host. So the cookie is not the token and only lets
it read, for pictures and event streams, which cannot send a header. To change anything, a page
also needs the page key, which it keeps in storage that belongs to this origin alone.
"""

import hmac

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mediakin_services.gateway.problems import refusal

PAGE_KEY_HEADER = "X-Mediakin-Page-Key"
PUBLIC_PATHS = ("/", "/docs", "/openapi.json", "/healthz", "/readyz")
PUBLIC_PREFIX = "/static/"

# A route that serves a page sets its own policy.
_SAFETY_HEADERS = {
    "Content-Security-Policy": "sandbox; default-src 'none'; img-src 'self'; media-src 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Frame-Options": "SAMEORIGIN",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-cache",
}


class Credentials:
    def __init__(self, token: str) -> None:
        self._token = token
        # Gateways on two ports of one host must not overwrite each other's cookie.
        self.cookie_name = f"mediakin-{self._derive('name')[:8]}"
        self.cookie = self._derive("cookie")
        self.page_key = self._derive("page key")

    def admit(self, request: HTTPConnection) -> bool:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return _same(token.strip(), self._token)
        return (
            _same(request.cookies.get(self.cookie_name, ""), self.cookie)
            and request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
            and (
                request.scope.get("method") in ("GET", "HEAD")
                or _same(request.headers.get(PAGE_KEY_HEADER, ""), self.page_key)
            )
        )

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
        if public or self._credentials.admit(HTTPConnection(scope)):
            return await self._app(scope, receive, send_safely)
        detail = (
            "The token is missing or wrong. Send `Authorization: Bearer TOKEN`, "
            "or open the link that `mediakin serve` prints."
        )
        return await refusal(401, detail, {"WWW-Authenticate": "Bearer"})(
            scope, receive, send_safely
        )


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())
