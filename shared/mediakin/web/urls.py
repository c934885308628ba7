"""One spelling for each URL, resolved as a browser resolves it."""

import re
import string
from functools import lru_cache

from ada_url import join_url, normalize_url

MAX_URL_LENGTH = 4096
WEB_SCHEMES = ("http://", "https://")

_UNRESERVED = string.ascii_letters + string.digits + "-._~"
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/;]*", re.IGNORECASE)
_TRACKING = re.compile(
    r"(utm_\w+|[gd]clid|[gw]braid|gad_source|srsltid|fbclid|msclkid|yclid|twclid|ttclid|igshid"
    r"|mc_[ce]id|mkt_tok|_ga|_gl|_hsenc|_hsmi|phpsessid|jsessionid)(=|$)",
    re.IGNORECASE,
)
_HOST = re.compile(
    r"(?:(?:[\w-]{2,}(?:\.[\w-]+)*|\[[\da-f:]+\]):(?P<port>\d{1,5})"  # not a drive's letter
    r"|localhost|\d+(?:\.\d+){3}|www(?:\.[\w-]+){2,}|[\w.-]+\.(?:com|org|net|edu|gov|io))(?:[/?]|$)",
    re.IGNORECASE,
)
_LOGIN = re.compile(r"^(\w+://)[^/?#]*@")


def normalise(url: str) -> str | None:
    """Without fragment, password or tracking parameters. None unless it is a valid web URL."""
    try:
        url = normalize_url(url)
    except ValueError:
        return None
    return _tidied(url) if url.startswith(WEB_SCHEMES) else None


def resolve(base: str, reference: str) -> str | None:
    """The normalised URL that a page at `base` means. Only a saved page may refer to files."""
    try:
        url = join_url(base, reference)
    except ValueError:
        return None
    if url.startswith("file:") and base.startswith("file:"):
        return re.split("[?#]", url, maxsplit=1)[0]
    return _tidied(url) if url.startswith(WEB_SCHEMES) else None


def origin(url: str) -> str:
    """`https://example.org:8443`. This and the two below take a normalised URL."""
    return url[: url.index("/", len("https://"))]


def host_and_port(url: str) -> str:
    """`example.org:8443`, or `example.org` on the scheme's own port."""
    return url.split("/", 3)[2]


def bare_host(url: str) -> str:
    """Its host and port. A site is the same with and without `www.`."""
    return host_and_port(url).removeprefix("www.")


def host_name(url: str) -> str:
    host = host_and_port(url)
    return host if host.endswith("]") else host.rsplit(":", 1)[0]


@lru_cache(maxsize=4096)  # a site's pages mostly link to the same few
def _tidied(url: str) -> str | None:
    scheme, _, authority, rest = url.partition("#")[0].split("/", 3)
    path, _, query = rest.partition("?")
    path = _ESCAPE.sub(_plain_escape, _SESSION_IN_PATH.sub("", path))
    query = "&".join(pair for pair in query.split("&") if not _TRACKING.match(pair))
    tidied = f"{scheme}//{authority.rpartition('@')[2]}/{path}{'?' if query else ''}{query}"
    return tidied if len(tidied) <= MAX_URL_LENGTH else None


def _plain_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if character in _UNRESERVED else escape[0].upper()


def is_url(source: str) -> bool:
    return source[:8].lower().startswith(WEB_SCHEMES)


def scheme_advice(source: str) -> str | None:
    """For a source that is no file, if it looks like a site's address without its start."""
    if not (host := _HOST.match(source)):
        return None
    is_plain = not host["port"].endswith("443") if host["port"] else source.startswith("localhost")
    meant = f"{'http' if is_plain else 'https'}://{source}"
    return f"{source!r} lacks the http:// or https:// that starts a URL. Try {meant}"


def without_login(source: str) -> str:
    """The crawler sends no login, and URLs are written into the result."""
    return _LOGIN.sub(r"\1", source)
