"""Parsing a fetched page for what else to fetch."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from mediakin.errors import BadItemError
from mediakin.pipeline.task import Task
from mediakin.web.chrome import content_of
from mediakin.web.markup import Markup
from mediakin.web.references import MAX_MEDIA_PER_PAGE, find_media, is_media_file
from mediakin_services.crawler.records import Digest
from mediakin_services.crawler.traps import digest_of

MAX_LINKS_PER_PAGE = 20_000


class RawPage(NamedTuple):
    content: bytes
    url: str
    charset: str
    wants_digest: bool


class Scan(NamedTuple):
    refresh_target: str | None
    robot_rules: set[str]
    links: list[str]
    media: list[tuple[str, ...]]  # each item's versions, best first
    digest: Digest | None


Scanner = Callable[[RawPage], Scan]


@contextmanager
def scanner(task: Task) -> Iterator[Scanner]:
    """For all of a unit's threads. After a crash, they take turns at one child process."""
    if not task.isolate_items:
        yield _scan
        return
    waiting: list[RawPage] = []
    lock = threading.Lock()
    scans = (scan for scan in task.each(_scan, iter(waiting.pop, None)))

    def scan_apart(page: RawPage) -> Scan:
        with lock:
            waiting.append(page)
            scan = next(scans)
        if isinstance(scan, BadItemError):
            raise scan
        return scan

    with closing(scans):
        yield scan_apart


def _scan(page: RawPage) -> Scan:
    markup = Markup(page.content, page.url, page.charset)
    target, rules = markup.refresh_target, markup.robot_rules
    links = [link for link in markup.links()[:MAX_LINKS_PER_PAGE] if not is_media_file(link)]
    content = content_of(markup.tree)  # last, since it cuts the navigation out
    found = find_media(markup, content)[:MAX_MEDIA_PER_PAGE] if content else []
    media = [reference.urls for reference in found if not reference.urls[0].startswith("data:")]
    digest = None
    if page.wants_digest:
        digest = digest_of(content.text(separator="\n") if content else "")
    return Scan(target, rules, links, media, digest)
