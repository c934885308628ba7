"""The crawler's stages. mediakin.pipeline.crawl tells how they take turns."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from mediakin.pipeline.crawl import share_name
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import Counts
from mediakin.store import Store
from mediakin.web.packs import Pack
from mediakin_services.crawler.cache import ResponseCache
from mediakin_services.crawler.frontier import Frontier
from mediakin_services.crawler.records import Batch, Report
from mediakin_services.crawler.rounds import next_shares
from mediakin_services.crawler.scanning import scanner
from mediakin_services.crawler.seeding import first_frontier
from mediakin_services.crawler.visit import Visit


def schedule(task: Task) -> Counts:
    """Take in the last round's reports, and share out the next round's requests."""
    number, work = int(task.unit.part), task.job.work
    frontier = _frontier_after(work, number - 1) if number else first_frontier(task)
    shares = next_shares(frontier)
    store = _round_store(work, number)
    for share, batches in enumerate(shares):
        store.write_json(f"batches/{share_name(number, share)}", batches)
    if shares:
        store.write_json("frontier.json", (frontier, len(shares)))
    else:
        frontier.finish().write(work)
        if frontier.overflowed:
            source = task.job.spec.sources[0]
            task.skip(source, source, f"has further links, each of which {frontier.limit_reason}")
    if number > 1:
        _round_store(work, number - 2).clear()
    return {"shares": len(shares)}


def fetch(task: Task) -> None:
    """Ask a share of the round's hosts, all at once."""
    job, name = task.job, task.unit.part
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
    frontier, shares = store.read_json("frontier.json", tuple[Frontier, int])
    for share in range(shares):
        frontier.take_in(store.read_json(f"reports/{share_name(number, share)}", list[Report]))
    return frontier


def _round_store(work: Store, number: int) -> Store:
    return work / "web" / "rounds" / f"{number:05}"
