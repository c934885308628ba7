"""Choosing a round's requests, and sharing their hosts out among units."""

from itertools import islice

from mediakin.web.urls import host_name, origin
from mediakin_services.crawler.frontier import Frontier
from mediakin_services.crawler.records import Batch, Request, Rules
from mediakin_services.crawler.traps import VARIATIONS_SHARE, in_turn

DEFAULT_DELAY = 0.25
HOSTS_PER_UNIT = 16
# A kill loses the round that was running. So a host's batches start small, grow with what it has
# delivered, and are kept short in time.
FIRST_BATCH = 16
MAX_BATCH = 512
BATCH_SECONDS = 15


def next_shares(frontier: Frontier) -> list[list[Batch]]:
    """The batches of each unit in the next round. None is left when the crawl is over."""
    chosen = _Round(frontier)
    variations_left = int(frontier.max_pages * VARIATIONS_SHARE) - frontier.variation_tries
    pages = in_turn(frontier.pages.values(), frontier.families, variations_left)
    for request in islice(pages, max(0, frontier.room)):
        if chosen.offer(request):
            frontier.count_try(request)
    for request in frontier.media.values():
        chosen.offer(request)
    for request in frontier.robots.values():
        chosen.batch_for(request).requests.append(request)

    batches = list(chosen.batches.values())
    for batch in batches:
        frontier.asked[batch.host] = frontier.asked.get(batch.host, 0) + len(batch.requests)
    units = max(min(len(batches), 2), -(-len(batches) // HOSTS_PER_UNIT))
    return [batches[unit::units] for unit in range(units)]


class _Round:
    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self.batches: dict[str, Batch] = {}

    def offer(self, request: Request) -> bool:
        """Put the request into its host's batch if there is room and robots.txt is known."""
        frontier, site = self._frontier, origin(request.url)
        if (rules := frontier.rules.get(site)) is None:
            robots = Request("robots", f"{site}/robots.txt", rules_for=site)
            frontier.robots.setdefault(site, robots)
            return False
        batch = self.batch_for(request)
        batch.delay = max(batch.delay, rules.delay)
        if reason := frontier.given_up.get(batch.host):
            rules = Rules(refusal=reason, transient=True)
        if not rules.refusal and len(batch.requests) >= self._capacity(batch):
            return False
        batch.rules[site] = rules
        batch.requests.append(request)
        return True

    def batch_for(self, request: Request) -> Batch:
        # By name alone: the ports of a host are one machine.
        host = host_name(request.url)
        if host not in self.batches:
            delay = self._frontier.scope.options.delay
            self.batches[host] = Batch(host, DEFAULT_DELAY if delay is None else delay)
        return self.batches[host]

    def _capacity(self, batch: Batch) -> int:
        grown = min(MAX_BATCH, FIRST_BATCH + self._frontier.asked.get(batch.host, 0) // 2)
        return max(1, int(min(grown, BATCH_SECONDS / batch.delay))) if batch.delay else grown
