"""The crawler's stages. mediakin.pipeline.plan tells how they alternate."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from mediakin.pipeline.crawl_progress import FRONTIER, ROUNDS
from mediakin.pipeline.plan import share_name
from mediakin.pipeline.resuming import is_resumed_at
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import Divided
from mediakin.storage.store import Store
from mediakin.web.fetched import NOTES
from mediakin.web.packs import Pack
from mediakin_services.crawler.cache import ResponseCache
from mediakin_services.crawler.frontier import Frontier
from mediakin_services.crawler.records import Batch, BatchReport
from mediakin_services.crawler.rounds import next_shares
from mediakin_services.crawler.scanning import scanner
from mediakin_services.crawler.seeding import first_frontier
from mediakin_services.crawler.visit import Visit


def schedule(task: Task) -> Divided:
    """Take in the last round's reports, and share out the next round's requests."""
    number, work = int(task.unit.key), task.job.work
    frontier = _frontier_after(work, number - 1) if number else first_frontier(task)
    if is_resumed_at(task.job, task.unit):
        frontier.ask_again()
    shares = next_shares(frontier)
    store = _round_store(work, number)
    for share, batches in enumerate(shares):
        store.write_json(f"batches/{share_name(number, share)}", batches)
    if shares:
        store.write_json(FRONTIER, (frontier, len(shares)))
    else:
        frontier.finish().write(work)
        work.write_json(NOTES, frontier.notes)
        if frontier.overflowed:
            source = task.job.spec.sources[0]
            task.skip(source, source, f"has further links, each of which {frontier.limit_reason}")
    if number > 1:
        _round_store(work, number - 2).clear()
    return Divided(len(shares))


def fetch(task: Task) -> None:
    """Ask a share of the round's hosts, all at once."""
    job, name = task.job, task.unit.key
    store = _round_store(job.work, int(name.partition("-")[0]))
    batches = store.read_json(f"batches/{name}", list[Batch])
    with (
        Pack(job.work) as pack,
        closing(ResponseCache(enabled=job.spec.options.cache)) as cache,
        scanner(task) as scan,
        ThreadPoolExecutor(len(batches)) as hosts,
    ):
        visits = [Visit(job, batch, pack, cache, scan) for batch in batches]
        reports = list(hosts.map(Visit.run, visits))
    store.write_json(f"reports/{name}", reports)


def _frontier_after(work: Store, number: int) -> Frontier:
    store = _round_store(work, number)
    frontier, shares = store.read_json(FRONTIER, tuple[Frontier, int])
    for share in range(shares):
        frontier.take_in(store.read_json(f"reports/{share_name(number, share)}", list[BatchReport]))
    return frontier


def _round_store(work: Store, number: int) -> Store:
    return work / ROUNDS / f"{number:05}"
