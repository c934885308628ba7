"""The first half of the plan: from sources to shards of objects."""

from collections.abc import Iterator, Mapping

from mediakin.pipeline.crawl import page_shards, web_steps
from mediakin.pipeline.units import Receipt, Unit

LIST = Unit("separator", "list_sources")
SURVEY = Unit("separator", "survey")


def ingest_steps(receipts: Mapping[Unit, Receipt]) -> Iterator[list[Unit]]:
    """Groups of units, each to be finished before the next is asked for."""
    yield [LIST]
    yield from web_steps(receipts, receipts[LIST].counts)
    yield list(separate_units(receipts).values())
    yield [SURVEY]


def separate_units(receipts: Mapping[Unit, Receipt]) -> dict[int, Unit]:
    """By shard. Each one's receipt counts the shard's objects and each medium's items."""
    shards = range(receipts[LIST].counts["shards"] + page_shards(receipts))
    first = receipts[LIST].counts.get("inherited_shards", 0)
    return {first + shard: Unit("separator", "separate", f"{shard:05}") for shard in shards}
