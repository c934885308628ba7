"""The crawler's stages. mediakin.pipeline.plan tells how they alternate."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from mediakin.pipeline.crawl_progress import FRONTIER, ROUNDS
from mediakin.pipeline.plan import share_name
from mediakin.pipeline.resuming import is_resumed_at
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import CrawlCounts, Divided
from mediakin.storage.store import Store
from mediakin.web.fetched import NOTES, Document
from mediakin.web.packs import Pack
from mediakin_services.crawler.cache import ResponseCache
from mediakin_services.crawler.cookie_files import WHOLE, CookieFiles
from mediakin_services.crawler.cookies import Jar
from mediakin_services.crawler.frontier import NAMED_TRAPS, Frontier
from mediakin_services.crawler.records import Batch, BatchReport
from mediakin_services.crawler.rounds import next_shares
from mediakin_services.crawler.scanning import scanner
from mediakin_services.crawler.seeding import first_frontier
from mediakin_services.crawler.trap_pages import stale_pages
from mediakin_services.crawler.visit import Visit


def schedule(task: Task) -> Divided:
    """Take in the last round's reports, and share out the next round's requests."""
    number, work = int(task.unit.key), task.job.work
    frontier, jar = _state_after(work, number - 1) if number else (first_frontier(task), Jar())
    if is_resumed_at(task.job, task.unit):
        frontier.ask_again()
    counts = _counts(frontier)
    shares = next_shares(frontier)
    store = _round_store(work, number)
    cookies = CookieFiles(store)
    for share, batches in enumerate(shares):
        name = share_name(number, share)
        store.write_json(f"batches/{name}", batches)
        cookies.write_jar(name, jar.part([batch.host for batch in batches]))
    if shares:
        cookies.write_jar(WHOLE, jar)
        store.write_json(FRONTIER, (frontier, len(shares)))
    else:
        with scanner(task) as scan:
            frontier.trapped |= dict(stale_pages(frontier, work, scan))
        frontier.finish().write(work)
        work.write_json(NOTES, frontier.notes)
        _clear_old_round(work, number)
        if number:
            CookieFiles(_round_store(work, number - 1)).clear()
        if frontier.overflowed:
            source = task.job.spec.sources[0]
            task.skip(source, source, f"has further links, each of which {frontier.limit_reason}")
    hosts = tuple(tuple(batch.host for batch in batches) for batches in shares)
    return Divided(len(shares), counts, hosts)


def fetch(task: Task) -> None:
    """Ask a share of the round's hosts, all at once."""
    job, name = task.job, task.unit.key
    store = _round_store(job.work, number := int(name.partition("-")[0]))
    batches = store.read_json(f"batches/{name}", list[Batch])
    cookies = CookieFiles(store)
    jar = cookies.read_jar(name)
    with (
        Pack(job.work) as pack,
        closing(ResponseCache(enabled=job.spec.options.cache)) as cache,
        scanner(task) as scan,
        ThreadPoolExecutor(len(batches) + 1) as threads,
    ):
        # Beside the requests, since removing folders waits for the disk.
        is_first = name == share_name(number, 0)
        clearing = threads.submit(_clear_old_round, job.work, number) if is_first else None
        visits = [Visit(job, batch, pack, cache, scan, jar) for batch in batches]
        reports = list(threads.map(Visit.run, visits))
        if clearing:
            clearing.result()
    cookies.write_changes(name, [change for visit in visits for change in visit.cookie_changes])
    store.write_json(f"reports/{name}", reports)


def _counts(frontier: Frontier) -> CrawlCounts:
    waiting = len(frontier.pages.keys() - frontier.trapped.keys())
    return CrawlCounts(
        pages=len(frontier.distinct_pages),
        pages_waiting=min(waiting, max(0, frontier.room)),
        files=sum(isinstance(answer, Document) for answer in frontier.answers.media.values()),
        files_waiting=len(frontier.media),
        traps=dict(frontier.traps[:NAMED_TRAPS]),
    )


def _state_after(work: Store, number: int) -> tuple[Frontier, Jar]:
    store = _round_store(work, number)
    frontier, shares = store.read_json(FRONTIER, tuple[Frontier, int])
    names = [share_name(number, share) for share in range(shares)]
    jar = CookieFiles(store).jar_after(names)
    for name in names:
        frontier.take_in(store.read_json(f"reports/{name}", list[BatchReport]), jar)
    return frontier, jar


def _clear_old_round(work: Store, current: int) -> None:
    if current > 1:
        _round_store(work, current - 2).clear()


def _round_store(work: Store, number: int) -> Store:
    return work / ROUNDS / f"{number:05}"
