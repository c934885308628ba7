"""Asking one host for its batch."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

from mediakin.errors import BadItemError
from mediakin.isolation.pool import try_item
from mediakin.pipeline.job import Job
from mediakin.web.fetched import Failure, Redirect
from mediakin.web.packs import Pack
from mediakin.web.urls import origin, resolve
from mediakin_services.crawler.cache import ResponseCache
from mediakin_services.crawler.cookies import CookieChange, Exchange, Jar
from mediakin_services.crawler.download import Moved, RefusedError, download
from mediakin_services.crawler.politeness import Pacer, connections
from mediakin_services.crawler.records import Batch, BatchReport, Handled, Request, TransientError
from mediakin_services.crawler.responses import check_type, outcome_of
from mediakin_services.crawler.robots import Robots, rules_after
from mediakin_services.crawler.scanning import Scanner
from mediakin_services.crawler.transport import Transport


class Visit:
    def __init__(
        self, job: Job, batch: Batch, pack: Pack, cache: ResponseCache, scanner: Scanner, jar: Jar
    ) -> None:
        self._batch = batch
        self._pack = pack
        self._cache = cache
        self._scanner = scanner
        self._exchanges = [Exchange(jar, request) for request in batch.requests]
        self._robots = {site: Robots(rules, job.work) for site, rules in batch.rules.items()}
        self._pacer = Pacer(batch.delay)
        self._transport = Transport(job.spec.access.private_hosts, connections(batch.delay))

    def run(self) -> BatchReport:
        with closing(self._transport), ThreadPoolExecutor(connections(self._batch.delay)) as pool:
            answered = list(pool.map(self._outcome, self._batch.requests, self._exchanges))
        outcomes = [each for each in answered if isinstance(each, Handled)]
        postponed = [each for each in answered if isinstance(each, Request)]
        self._pacer.sit_out(max((each.rules.delay for each in outcomes if each.rules), default=0))
        return BatchReport(self._batch.host, outcomes, self._pacer.given_up, postponed)

    @property
    def cookie_changes(self) -> list[CookieChange]:
        return [exchange.change for exchange in self._exchanges if exchange.change]

    def _outcome(self, request: Request, cookies: Exchange) -> Handled | Request:
        """The request itself, if it is left to a later round."""
        if self._pacer.is_late:
            return request
        result = try_item(partial(self._fetch, cookies), request)
        if not isinstance(result, BadItemError):
            return result
        rules = rules_after(result) if request.kind == "robots" else None
        is_transient = isinstance(result, TransientError)
        failure = Failure(
            str(result), transient=is_transient, gone=isinstance(result, RefusedError)
        )
        return Handled(request, failure, rules=rules)

    def _fetch(self, cookies: Exchange, request: Request) -> Handled:
        if request.kind != "robots":
            self._robots[origin(request.url)].check(request.url)
        reply = self._pacer.call(
            lambda: download(
                self._transport, self._cache, cookies, request.url, partial(check_type, request)
            )
        )
        if isinstance(reply, Moved):
            # The next round follows it, under the target's own robots.txt and limits.
            if not (target := resolve(request.url, reply.location)):
                raise BadItemError("redirects to something other than an http or https URL")
            return Handled(request, Redirect(target))
        with reply.content:
            return outcome_of(request, reply, self._pack, self._scanner)
