"""Which URLs belong to a crawl."""

from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase
from urllib.parse import unquote

import msgspec

from mediakin.options import Options
from mediakin.web.urls import host_and_port
from mediakin_services.crawler.records import Request

# A relative link on a page that answers at every path leads to /a/a/a/a/ and on for ever.
MAX_SEGMENT_REPEATS = 3


class Scope(msgspec.Struct):
    options: Options
    named_hosts: set[str] = set()  # in the job's sources
    sites: set[str] = set()  # whose links are followed

    def add_site(self, url: str) -> None:
        self.sites.add(host_and_port(url).removeprefix("www."))

    def refusal(self, request: Request) -> str:
        """Why the request is not made, or nothing."""
        url, options = request.url, self.options
        if options.same_host_only and host_and_port(url) not in self.named_hosts:
            return f"is on another host, {host_and_port(url)} (--same-host-only)"
        if request.kind in ("robots", "start"):
            return ""
        if matches(url, options.exclude):
            return "is excluded (--exclude)"
        if request.kind != "linked":
            return ""
        if not self._on_site(url):
            return "is on another site"
        if not self.includes(url):
            return "is not included (--include)"
        return "repeats its path without end" if _is_trap(url) else ""

    def includes(self, url: str) -> bool:
        return not self.options.include or matches(url, self.options.include)

    def _on_site(self, url: str) -> bool:
        labels = host_and_port(url).split(".")
        return any(".".join(labels[start:]) in self.sites for start in range(len(labels)))


def matches(url: str, patterns: Iterable[str]) -> bool:
    """A pattern matches any part of a URL, and `*` in it stands for any characters."""
    url = unquote(url)
    literal = {ord("?"): "[?]", ord("["): "[[]"}
    return any(fnmatchcase(url, f"*{unquote(text).translate(literal)}*") for text in patterns)


def _is_trap(url: str) -> bool:
    segments = url.partition("?")[0].split("/")[3:]
    # Numbers repeat by chance, as in /1/1/1/1.
    names = Counter(segment for segment in segments if not segment.isdigit())
    return max(names.values(), default=0) > MAX_SEGMENT_REPEATS
