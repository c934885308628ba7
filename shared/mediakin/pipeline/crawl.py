"""The part of the plan that fetches URLs and reads pages.

A crawl goes in rounds. One unit takes in the last round's answers and shares out the next
requests, each host to a single unit; those units then fetch side by side. That is how a host's
limits hold across workers with no lock between them.
"""

from collections.abc import Iterator, Mapping
from itertools import count

from mediakin.pipeline.units import Counts, Receipt, Unit

GATHER = Unit("separator", "gather_pages")
BOILERPLATE = Unit("separator", "find_boilerplate")


def web_steps(receipts: Mapping[Unit, Receipt], listed: Counts) -> Iterator[list[Unit]]:
    """`listed` holds the listing's counts. A job with no URL and no page gets no step."""
    if listed.get("urls"):
        yield from crawl_steps(receipts)
    if listed.get("page_sources"):
        yield [GATHER]
        shards = range(page_shards(receipts))
        yield [Unit("separator", "read_pages", f"{shard:05}") for shard in shards]
        yield [BOILERPLATE]


def crawl_steps(receipts: Mapping[Unit, Receipt]) -> Iterator[list[Unit]]:
    for number in count():
        schedule = Unit("crawler", "schedule", f"{number:05}")
        yield [schedule]
        if not (shares := receipts[schedule].counts["shares"]):
            return
        yield [Unit("crawler", "fetch", share_name(number, share)) for share in range(shares)]


def share_name(round_number: int, share: int) -> str:
    return f"{round_number:05}-{share:03}"


def page_shards(receipts: Mapping[Unit, Receipt]) -> int:
    return receipts[GATHER].counts["shards"] if GATHER in receipts else 0
