"""A crawl's state between rounds: what has been answered, and what waits.

Outcomes are taken in by the order of their requests, never of their arrival, so the same site
and options always give the same pages.
"""

import hashlib
from collections import Counter

import msgspec
from msgspec.structs import replace

from mediakin.web.fetched import (
    LOOP,
    Answer,
    Answers,
    Document,
    Failure,
    Redirect,
    follow,
    trap_reason,
)
from mediakin.words.counting import counted
from mediakin_services.crawler.cookies import Jar
from mediakin_services.crawler.patterns import is_variation, pattern_of, repeating_pattern
from mediakin_services.crawler.records import BatchReport, Handled, Request, Rules
from mediakin_services.crawler.scope import OUTSIDE, CrawlScope
from mediakin_services.crawler.traps import FAMILY_STEPS, UrlFamily

DEFAULT_MAX_PAGES = 10_000
DEFAULT_DEPTH = 100
MAX_REDIRECTS = 10
# Errors, copies and unindexed pages do not count as pages, but a site may have no end of them.
TRIES_PER_PAGE = 4
SPARE_TRIES = 200
NAMED_TRAPS = 5


class Frontier(msgspec.Struct):
    scope: CrawlScope
    max_pages: int
    answers: Answers = msgspec.field(default_factory=Answers)
    # Waiting, in order, by URL; robots.txt by its origin.
    robots: dict[str, Request] = {}
    pages: dict[str, Request] = {}
    media: dict[str, Request] = {}
    rules: dict[str, Rules] = {}  # by origin
    asked: dict[str, int] = {}  # requests so far, by host
    given_up: dict[str, str] = {}  # reasons, by host
    distinct_pages: set[str] = set()
    page_tries: int = 0
    variation_tries: int = 0  # of those, for links that only vary their page's URL
    variations: dict[str, None] = {}  # the pages that such links gave
    too_deep: dict[str, None] = {}
    outside: dict[str, Request] = {}  # links that leave the start URLs' folders
    overflowed: bool = False  # more URLs were met than could be remembered
    failed: list[Request] = []  # for a transient reason
    families: dict[str, UrlFamily] = {}  # by pattern
    repeating: dict[str, str] = {}  # paths that repeat a folder, with their patterns
    # By URL, the pattern of the trap that it lies in. It may yet be fetched if that changes.
    trapped: dict[str, str] = {}

    @property
    def max_tries(self) -> int:
        return self.max_pages * TRIES_PER_PAGE + SPARE_TRIES

    @property
    def room(self) -> int:
        """How many more pages may be asked for at once."""
        return min(self.max_pages - len(self.distinct_pages), self.max_tries - self.page_tries)

    def add(self, request: Request, *, again: bool = False) -> None:
        """Queue a URL unless it is known. If it is refused, that is its answer."""
        waiting = self.media if request.kind == "media" else self.pages
        if request.url in waiting or (request.url in self._answers_for(request) and not again):
            return
        if request.redirects > MAX_REDIRECTS:
            self._record(Handled(request, Failure(f"redirects more than {MAX_REDIRECTS} times")))
        elif refusal := self.scope.refusal(request):
            self._record(Handled(request, Failure(refusal)))
        else:
            waiting[request.url] = request

    def count_try(self, request: Request, change: int = 1) -> None:
        if request.kind not in ("media", "robots") and not request.redirects:
            self.page_tries += change
            self.variation_tries += change * bool(request.steps)

    def take_in(self, reports: list[BatchReport], jar: Jar) -> None:
        self.given_up |= {report.host: report.given_up for report in reports if report.given_up}
        for report in reports:
            for request in report.postponed:  # each still waits in its place
                self.count_try(request, -1)
            for outcome in report.outcomes:
                if outcome.request.kind == "robots":
                    self._record_rules(outcome)
                else:
                    self._record(outcome)
                    self._follow_redirect(outcome, jar)
        if any(each.request.kind == "start" for report in reports for each in report.outcomes):
            # Its folder may hold links that other start pages gave before it was known.
            outside, self.outside = self.outside, {}
            for link in outside.values():
                self._add_link(link)
        # A redirected page keeps its turn.
        self.pages = {url: page for url, page in self.pages.items() if page.redirects} | self.pages
        traps = {pattern for pattern, family in self.families.items() if family.is_trap}
        # A sitemap or a redirect may have named one of them since.
        self.repeating = {
            url: pattern for url, pattern in self.repeating.items() if not self._is_known(url)
        }
        self.trapped = self.repeating | {
            url: page.family
            for url, page in self.pages.items()
            if page.family in traps and not page.redirects
        }

    def ask_again(self) -> None:
        """Queue what failed for a transient reason. Each keeps its place among the answers."""
        self.given_up = {}
        self.rules = {site: rules for site, rules in self.rules.items() if not rules.transient}
        pages = {request.url: request for request in self.failed if request.kind != "media"}
        self.page_tries -= len(pages)
        self.pages = pages | self.pages
        self.media |= {request.url: request for request in self.failed if request.kind == "media"}
        self.failed = []

    def finish(self) -> Answers:
        """Give every page that was met but not fetched its reason."""
        for url in self.pages:
            self.answers.pages[url] = Failure(self.limit_reason)
        for url, pattern in self.trapped.items():
            self.answers.pages[url] = Failure(trap_reason(pattern))
        for url in self.too_deep:
            self.answers.pages.setdefault(url, Failure("lies deeper than the limit (--depth)"))
        return self.answers

    @property
    def traps(self) -> list[tuple[str, int]]:
        """Each one's pattern, and how many URLs are left out for it, the most first."""
        return Counter(self.trapped.values()).most_common()

    @property
    def notes(self) -> list[str]:
        return self._folder_notes() + self._trap_notes()

    def _trap_notes(self) -> list[str]:
        if not (traps := self.traps):
            return []
        named = ", ".join(f"{pattern} ({count:,})" for pattern, count in traps[:NAMED_TRAPS])
        others = f" and {len(traps) - NAMED_TRAPS:,} more" if len(traps) > NAMED_TRAPS else ""
        return [
            f"The crawl left out pages in traps, which show nothing new: {named}{others}. "
            "To fetch such pages, name them in a list of URLs."
        ]

    def _folder_notes(self) -> list[str]:
        """Links outside the folders were not asked for, so they are not among the skipped."""
        count = len(self.outside.keys() - self.answers.pages.keys())
        folders = sorted(site + path for site, own in self.scope.folders.items() for path in own)
        if not count or not folders:
            return []
        others = f" and {len(folders) - 1:,} more" if len(folders) > 1 else ""
        return [
            f"The crawl stayed under {folders[0]}{others}, and did not follow "
            f"{counted(count, 'link')} to other folders. For the whole site, start at its "
            "home page or use --include /."
        ]

    @property
    def limit_reason(self) -> str:
        if len(self.distinct_pages) < self.max_pages:
            return f"lies beyond the limit of {self.max_tries} requests for pages (--max-pages)"
        return f"lies beyond the limit of {self.max_pages} pages (--max-pages)"

    def _record_rules(self, outcome: Handled) -> None:
        request = self.robots.pop(outcome.request.rules_for)
        if isinstance(outcome.answer, Redirect):
            moved = replace(request, url=outcome.answer.url, redirects=request.redirects + 1)
            if moved.redirects <= MAX_REDIRECTS and not self.scope.refusal(moved):
                self.robots[request.rules_for] = moved
                return
        # RFC 9309 treats a file at the end of too many redirects as missing.
        self.rules[request.rules_for] = outcome.rules or Rules()

    def _record(self, outcome: Handled) -> None:
        request, answer = outcome.request, outcome.answer
        if isinstance(answer, Failure) and answer.transient:
            self.failed.append(request)
        if request.kind == "media":
            self.media.pop(request.url, None)
            self.answers.media[request.url] = answer
            if isinstance(answer, Failure) and request.fallbacks:
                self._add_media(request.fallbacks, request.found_on)
        else:
            self.pages.pop(request.url, None)
            self.answers.pages[request.url] = answer
            if request.found_on and not isinstance(answer, Document):
                self.answers.linked_from.setdefault(request.url, request.found_on)
            self._expand(outcome)

    def _follow_redirect(self, outcome: Handled, jar: Jar) -> None:
        request, answer = outcome.request, outcome.answer
        if not isinstance(answer, Redirect):
            return
        if request.kind == "start":
            self.scope.redirect_start(request.url, answer.url)
        # A site that sets a cookie and sends its visitor back will answer differently now.
        again = (
            bool(jar.of(answer.url)) and follow(self._answers_for(request), answer.url)[1] == LOOP
        )
        self.add(replace(request, url=answer.url, redirects=request.redirects + 1), again=again)

    def _answers_for(self, request: Request) -> dict[str, Answer]:
        return self.answers.media if request.kind == "media" else self.answers.pages

    def _expand(self, outcome: Handled) -> None:
        request = outcome.request
        if isinstance(outcome.answer, Document):
            # Equal markup in two folders shows different pictures.
            identity = repr((outcome.answer.body.digest, outcome.media))
            self.distinct_pages.add(hashlib.sha256(identity.encode()).hexdigest()[:16])
            if request.steps:
                self.variations[request.url] = None
        if outcome.digest:
            self.families.setdefault(request.family, UrlFamily()).take_in(outcome, outcome.digest)
        for versions in outcome.media:
            self._add_media(versions, request.url)
        if request.kind == "start" and outcome.links:
            self.scope.reach_start(request.url, outcome.links)
        if request.kind != "listed" or request.depth_left:
            for link in outcome.links:
                self._meet_link(link, request)
        if outcome.entries:
            self.add_entries(outcome.entries)

    def add_entries(self, urls: list[str]) -> None:
        """A sitemap's URLs go first, so that a small crawl need not read a whole index."""
        depth = self.scope.options.depth or 0
        # Only its content tells a further sitemap from a page, so its name must do for --include.
        wanted = [url for url in urls if self.scope.includes(url) or _may_be_sitemap(url)]
        earlier = self.pages
        self.pages = {}
        for url in wanted:
            self.variations.pop(url, None)
            if depth:
                self.scope.add_site(url)
            if url in earlier:
                earlier[url] = replace(earlier[url], steps=0, family="")
            self.add(earlier.get(url) or Request("listed", url, depth))
        self.pages |= earlier
        while len(self.pages) > self.max_tries:
            self.pages.popitem()
            self.overflowed = True

    def _meet_link(self, url: str, page: Request) -> None:
        known = self.pages.get(url)
        if url in self.answers.pages or (known and not known.steps):
            return
        steps = page.steps + 1 if is_variation(url, page.url) else 0
        family = pattern_of(url) if steps >= FAMILY_STEPS else ""
        if known and steps < known.steps:
            self.pages[url] = replace(known, steps=steps, family=family)
        # The default depth must not cut a long list short, whose pages each link to the next.
        is_free = self.scope.options.depth is None and pattern_of(url) == pattern_of(page.url)
        depth = page.depth_left - (not is_free)
        self._add_link(Request("linked", url, depth, found_on=page.url, steps=steps, family=family))

    def _is_known(self, page: str) -> bool:
        return page in self.pages or page in self.answers.pages

    def _add_link(self, link: Request) -> None:
        if self._is_known(link.url):
            return
        # Nobody expects a link to another site to be followed, so it needs no reason.
        if refusal := self.scope.refusal(link):
            if refusal == OUTSIDE and len(self.outside) < self.max_tries:
                self.outside.setdefault(link.url, link)
            return
        # Families may fill only half of what is remembered.
        most = self.max_tries // 2 if link.family else self.max_tries
        if pattern := repeating_pattern(link.url):
            if len(self.repeating) < self.max_tries:
                self.repeating[link.url] = pattern
        elif len(self.pages) + len(self.too_deep) >= most:
            self.overflowed = True
        elif link.depth_left < 0:
            self.too_deep[link.url] = None
        else:
            self.pages[link.url] = link

    def _add_media(self, versions: tuple[str, ...], page: str) -> None:
        self.add(Request("media", versions[0], fallbacks=versions[1:], found_on=page))


def _may_be_sitemap(url: str) -> bool:
    return "sitemap" in url.lower() or url.partition("?")[0].endswith((".xml", ".gz"))
