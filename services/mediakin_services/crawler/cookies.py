"""Which cookies are accepted and sent: those of a browser that blocks third-party cookies."""

import ipaddress
from email.message import Message
from functools import cache, lru_cache
from http.client import HTTPResponse
from http.cookiejar import Cookie as JarCookie
from http.cookiejar import CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import TYPE_CHECKING, cast
from urllib.request import Request as JarRequest

import msgspec

from mediakin.web.urls import host_name
from mediakin_services.crawler.records import Request

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

# What RFC 6265 asks a browser to keep.
MAX_COOKIE_BYTES = 4096
MAX_COOKIES_PER_SITE = 50
# Servers refuse a much longer header, as nginx does by default.
MAX_BYTES_PER_SITE = 8000


class Cookie(msgspec.Struct, frozen=True, omit_defaults=True):
    domain: str  # starts with a dot if subdomains get it too
    path: str
    name: str
    value: str | None
    secure: bool = False
    expires: int | None = None
    is_strict: bool = False  # SameSite=Strict

    @property
    def key(self) -> tuple[str, str, str]:
        return self.domain, self.path, self.name

    @property
    def size(self) -> int:
        return len(self.name) + len(self.value or "")


class CookieChange(msgspec.Struct, frozen=True):
    """What one response did to its site's cookies."""

    site: str
    added: list[Cookie]
    removed: list[Cookie]


class Jar(msgspec.Struct):
    """By registrable domain, the oldest first. So no site's cookies can reach another."""

    sites: dict[str, list[Cookie]] = {}

    def of(self, url: str) -> list[Cookie]:
        return self.sites.get(site_of(host_name(url)), []) if self.sites else []

    def part(self, hosts: list[str]) -> "Jar":
        sites = set(map(site_of, hosts)) & self.sites.keys() if self.sites else ()
        return Jar({site: self.sites[site] for site in sites})

    def apply(self, change: CookieChange) -> None:
        outdated = {cookie.key for cookie in (*change.added, *change.removed)}
        cookies = [each for each in self.sites.pop(change.site, []) if each.key not in outdated]
        cookies = (cookies + change.added)[-MAX_COOKIES_PER_SITE:]
        while sum(cookie.size for cookie in cookies) > MAX_BYTES_PER_SITE:
            del cookies[0]
        if cookies:
            self.sites[change.site] = cookies


class Exchange:
    """The cookies of one request. It sees the jar as it was before the round."""

    def __init__(self, jar: Jar, request: Request) -> None:
        self._request = request
        self._cookies = jar.of(request.url)
        self.change: CookieChange | None = None

    @property
    def are_involved(self) -> bool:
        return bool(self._cookies or self.change)

    def header(self) -> str:
        if not self._cookies or self._is_third_party():
            return ""
        is_cross_site = self._is_cross_site()
        allowed = [each for each in self._cookies if not (each.is_strict and is_cross_site)]
        request = JarRequest(self._request.url)
        _library_jar(allowed).add_cookie_header(request)
        return request.get_header("Cookie", "")

    def receive(self, set_cookie_headers: list[str]) -> None:
        if not set_cookie_headers or self._is_third_party():
            return
        url, headers = self._request.url, Message()
        for header in set_cookie_headers:
            headers.set_raw("Set-Cookie", header)
        jar = _library_jar(self._cookies)
        jar.extract_cookies(
            cast(HTTPResponse, SimpleNamespace(info=lambda: headers)), JarRequest(url)
        )
        now = list(map(_stored, jar))
        added = [cookie for cookie in now if cookie not in self._cookies]
        removed = [cookie for cookie in self._cookies if cookie not in now]
        if added or removed:
            self.change = CookieChange(site_of(host_name(url)), added, removed)

    def _is_cross_site(self) -> bool:
        url, holder = self._request.url, self._request.found_on
        return bool(holder) and site_of(host_name(holder)) != site_of(host_name(url))

    def _is_third_party(self) -> bool:
        return self._request.kind == "media" and self._is_cross_site()


@lru_cache(maxsize=1024)
def site_of(host: str) -> str:
    """`example.co.uk` for `www.example.co.uk`. An address, or a bare name, is its own site."""
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return _public_suffixes().privatesuffix(host) or host
    return host


@cache
def _public_suffixes() -> "PublicSuffixList":
    # Imported late, so that a crawl which meets no cookie does not read the list.
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


class _Policy(DefaultCookiePolicy):
    """Adds what browsers have come to refuse since the standard library's rules were written."""

    def __init__(self) -> None:
        super().__init__(strict_ns_domain=self.DomainStrictNonDomain)

    def set_ok(self, cookie: JarCookie, request: JarRequest) -> bool:
        pair, name = f"{cookie.name}{cookie.value or ''}", cookie.name.lower()
        host = host_name(request.full_url)
        return (
            super().set_ok(cookie, request)
            and len(pair) <= MAX_COOKIE_BYTES
            and min(pair, default="") >= " "  # no control characters
            and (not cookie.domain_specified or site_of(cookie.domain[1:]) == site_of(host))
            and (request.type == "https" or not cookie.secure)
            and (cookie.secure or not name.startswith(("__secure-", "__host-")))
            and not (name.startswith("__host-") and (cookie.domain_specified or cookie.path != "/"))
        )


def _library_jar(cookies: list[Cookie]) -> CookieJar:
    jar = CookieJar(_Policy())
    for each in cookies:
        is_shared = each.domain.startswith(".")
        jar.set_cookie(
            JarCookie(
                version=0,
                name=each.name,
                value=each.value,
                port=None,
                port_specified=False,
                domain=each.domain,
                domain_specified=is_shared,
                domain_initial_dot=is_shared,
                path=each.path,
                path_specified=True,
                secure=each.secure,
                expires=each.expires,
                discard=True,
                comment=None,
                comment_url=None,
                rest={"SameSite": "Strict"} if each.is_strict else {},
            )
        )
    return jar


def _stored(cookie: JarCookie) -> Cookie:
    # The library keeps the attributes that it does not know as the server spelt them.
    others = {name.lower(): str(value).lower() for name, value in vars(cookie)["_rest"].items()}
    return Cookie(
        cookie.domain,
        cookie.path,
        cookie.name,
        cookie.value,
        cookie.secure,
        cookie.expires,
        others.get("samesite") == "strict",
    )
