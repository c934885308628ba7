"""Which URLs belong to a crawl."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from urllib.parse import unquote

import msgspec

from mediakin.options import Options
from mediakin.web.urls import bare_host, host_and_port, origin
from mediakin_services.crawler.records import Request

OUTSIDE = "lies outside the start URL's folder (--include)"

_INDEX_PAGE = re.compile(r"(?<=/)(index|default)\.\w+$", re.IGNORECASE)


class CrawlScope(msgspec.Struct):
    options: Options
    named_hosts: set[str] = set()  # in the job's sources
    sites: set[str] = set()  # whose links are followed
    # By site, the paths under which they are. A site that is not here is followed everywhere.
    folders: dict[str, set[str]] = {}

    def add_site(self, url: str) -> None:
        self.sites.add(bare_host(url))
        self.folders.pop(bare_host(url), None)

    def add_start(self, url: str) -> None:
        """`/docs/` and `/docs/index.html` name a folder. With `/docs`, the answer must tell."""
        if bare_host(url) not in self.sites:
            self.sites.add(bare_host(url))
            self.folders[bare_host(url)] = set()
        if (path := _INDEX_PAGE.sub("", _path(url))).endswith("/"):
            self._add_folder(url, path)

    def redirect_start(self, url: str, target: str) -> None:
        self.add_start(target)
        if _lies_under(target, url):
            self._add_folder(target, f"{_path(url)}/")

    def reach_start(self, url: str, links: Iterable[str]) -> None:
        """`/docs` is a folder if it links to pages under it, and otherwise a page of `/`."""
        if not self._in_folder(url):
            is_folder = any(
                bare_host(link) == bare_host(url) and _lies_under(link, url) for link in links
            )
            self._add_folder(url, f"{_path(url) if is_folder else _path(url).rpartition('/')[0]}/")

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
        if not self._sites_of(url):
            return "is on another site"
        if not self.includes(url):
            return "is not included (--include)"
        return "" if options.include or self._in_folder(url) else OUTSIDE

    def includes(self, url: str) -> bool:
        return not self.options.include or matches(url, self.options.include)

    def _sites_of(self, url: str) -> set[str]:
        labels = host_and_port(url).split(".")
        return self.sites.intersection(".".join(labels[start:]) for start in range(len(labels)))

    def _in_folder(self, url: str) -> bool:
        if any(site not in self.folders for site in self._sites_of(url)):
            return True
        return f"{_path(url)}/".startswith(tuple(self.folders.get(bare_host(url), ())))

    def _add_folder(self, url: str, path: str) -> None:
        if path == "/":
            self.add_site(url)
        elif bare_host(url) in self.folders:
            self.folders[bare_host(url)].add(path)


def matches(url: str, patterns: Iterable[str]) -> bool:
    """A pattern matches any part of a URL, and `*` in it stands for any characters."""
    url = unquote(url)
    literal = {ord("?"): "[?]", ord("["): "[[]"}
    return any(fnmatchcase(url, f"*{unquote(text).translate(literal)}*") for text in patterns)


def _path(url: str) -> str:
    return url.removeprefix(origin(url)).partition("?")[0]


def _lies_under(url: str, other: str) -> bool:
    return _path(url).startswith(f"{_path(other)}/")
