"""One request: conditional where the cache allows, and bounded in size."""

import io
import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from http.client import responses
from importlib.metadata import version
from typing import BinaryIO

import urllib3

from mediakin.errors import BadItemError
from mediakin.web.codings import MAX_INFLATED_BYTES, codings_in, decoded, spooled, too_large
from mediakin.web.markup import MAX_PAGE_BYTES, ROBOT_NAME, media_type
from mediakin_services.crawler.cache import Description, ResponseCache
from mediakin_services.crawler.cookies import Exchange
from mediakin_services.crawler.proxies import ProxyError
from mediakin_services.crawler.records import TransientError
from mediakin_services.crawler.transport import Transport

MAX_RECORDING_BYTES = 2 << 30
MAX_FILE_BYTES = 256 << 20
DRAINED_BYTES = 1 << 16
ENDLESS_TYPES = ("multipart/x-mixed-replace", "text/event-stream")  # a webcam's is the first
CHECK_ADDRESS = "check the address, and that the site is up"
REDIRECTS = (301, 302, 303, 307, 308)
OVERLOADED = (429, 503)
RETRIED = (408, 500, 502, 504, *OVERLOADED)
# How OpenSSL's versions report an answer in plain HTTP.
_NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG")


class ServerError(TransientError):
    """A failure that says nothing about whether the URL exists."""

    def __init__(
        self, reason: str, *, retry: bool, whole_host: bool = True, wait: float = 0.0
    ) -> None:
        super().__init__(reason)
        self.retry = retry
        self.whole_host = whole_host  # other URLs there are likely to fare no better
        self.wait = wait


class UnreachableError(ServerError):
    """No connection could be made, so it does not matter which URL was asked for."""


class RefusedError(BadItemError):
    """The server says that there is nothing for us at this URL."""


@dataclass(frozen=True)
class Moved:
    location: str


@dataclass(frozen=True)
class Download:
    description: Description
    content: BinaryIO


@cache
def user_agent() -> str:
    return f"{ROBOT_NAME}/{version('mediakin')} (groups pages by topic; obeys robots.txt)"


def download(
    transport: Transport,
    stored: ResponseCache,
    cookies: Exchange,
    url: str,
    check_type: Callable[[str], None],
) -> Download | Moved:
    """`check_type` may refuse a Content-Type before the body is read."""
    cached = stored.get(url)
    headers = {"User-Agent": user_agent(), "Accept": "*/*", "Accept-Encoding": "gzip, deflate"}
    if cookie_header := cookies.header():
        headers["Cookie"] = cookie_header
    try:
        with transport.get(url, headers | (cached[0].conditions if cached else {})) as response:
            cookies.receive(response.headers.getlist("Set-Cookie"))
            if response.status in (200, 203):
                description = Description.of(response.headers)
                check_type(description.content_type)
                content = _read_body(response, description.content_type)
                # A page that is made for this crawl's cookies may spell them out.
                if not (cookies.are_involved and _is_personal(response)):
                    stored.put(url, description, content)
                return Download(description, content)
            # A short body is read only to keep the connection, and is never inflated.
            if response.length_remaining is not None and response.length_remaining < DRAINED_BYTES:
                response.read()
    except ProxyError as error:
        raise UnreachableError(str(error), retry=error.retry) from None
    except urllib3.exceptions.HTTPError as error:
        raise _explained(error) from error

    if response.status == 304 and cached:
        check_type(cached[0].content_type)
        return Download(cached[0], io.BytesIO(cached[1]))
    if response.status in REDIRECTS and (location := response.headers.get("Location")):
        # Headers arrive as Latin-1, but servers write a location's raw bytes in UTF-8.
        return Moved(location.encode("latin-1").decode(errors="replace"))
    raise _status_error(response)


def retry_after_seconds(header: str, now: float) -> float:
    """The wait that a Retry-After header asks for, in seconds or as a date; 0 if it is neither."""
    if header.strip().isdecimal():
        return float(header)
    try:
        date = parsedate_tz(header)
        return max(0.0, mktime_tz(date) - now) if date else 0.0
    except (ValueError, OverflowError):
        return 0.0


def _is_personal(response: urllib3.HTTPResponse) -> bool:
    vary, control = (response.headers.get(name, "").lower() for name in ("Vary", "Cache-Control"))
    return "cookie" in vary or "*" in vary or "private" in control


def _read_body(response: urllib3.HTTPResponse, content_type: str) -> BinaryIO:
    kind, codings = media_type(content_type), codings_in(response.headers.get)
    if kind in ENDLESS_TYPES:
        raise BadItemError(f"is a live stream ({kind})")
    limit = _size_limit(response, kind, is_compressed=bool(codings))
    if (response.length_remaining or 0) > limit:
        raise too_large(limit)
    return decoded(spooled(response.read, limit), codings, limit)


def _size_limit(response: urllib3.HTTPResponse, kind: str, *, is_compressed: bool) -> int:
    if "html" in kind:
        return MAX_PAGE_BYTES
    if is_compressed:
        return MAX_INFLATED_BYTES
    # A stream of unknown length may never end.
    if kind.startswith(("image/", "text/")) or response.length_remaining is None:
        return MAX_FILE_BYTES
    return MAX_RECORDING_BYTES


def _status_error(response: urllib3.HTTPResponse) -> BadItemError:
    status = response.status
    reason = f"the server answered {status} {responses.get(status, '')}".rstrip()
    if status == 401:
        return RefusedError(f"{reason}, and no login is ever sent: save the pages and name those")
    if status < 500 and status not in RETRIED:
        return RefusedError(reason)
    wait = retry_after_seconds(response.headers.get("Retry-After", ""), time.time())
    return ServerError(reason, retry=status in RETRIED, whole_host=status in OVERLOADED, wait=wait)


def _explained(error: Exception) -> BadItemError:
    cause: BaseException = error
    while (deeper := cause.__cause__ or cause.__context__) is not None:
        cause = deeper
    if isinstance(cause, ConnectionRefusedError):
        return UnreachableError(f"the connection was refused: {CHECK_ADDRESS}", retry=True)
    if type(error) is urllib3.exceptions.ConnectTimeoutError:  # a failed connection's is a subclass
        return UnreachableError(f"connecting took too long: {CHECK_ADDRESS}", retry=False)
    if isinstance(cause, TimeoutError):
        return ServerError("the server took too long to answer", retry=False)
    if isinstance(error, urllib3.exceptions.SSLError):
        return UnreachableError(f"no secure connection could be made: {_why(cause)}", retry=False)
    detail = getattr(cause, "strerror", None) or type(cause).__name__
    return UnreachableError(f"the connection failed ({detail})", retry=True)


def _why(failure: BaseException) -> str:
    """OpenSSL's own words are a code and a line of its source."""
    if isinstance(failure, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({failure.verify_message.rstrip('.')})"
    if getattr(failure, "reason", None) in _NOT_TLS:
        return "the server does not speak https there, so start the address with http://"
    return str(getattr(failure, "reason", None) or failure).replace("_", " ").lower()
