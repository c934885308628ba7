"""The stages that turn pages into objects, in the order in which they run."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from mediakin.collection import Collection
from mediakin.errors import BadItemError
from mediakin.objects import MediaObject
from mediakin.pipeline.plan import page_shards
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import Divided
from mediakin.storage.store import Store
from mediakin.web.fetched import Answer, Redirect, follow
from mediakin.web.packs import Pack
from mediakin_services.separator.pages.assembly import Assembler, SiteFindings
from mediakin_services.separator.pages.boilerplate import Repeats, count_repeats
from mediakin_services.separator.pages.copies import Copies
from mediakin_services.separator.pages.gather import gather
from mediakin_services.separator.pages.media import MediaFinder
from mediakin_services.separator.pages.reading import link_form, read_page
from mediakin_services.separator.pages.records import ListedPage, Reading

SHARD_PAGES = 128
SITES = "boilerplate.json"


def gather_pages(task: Task) -> Divided:
    pages, answers = gather(task)
    store = _store(task)
    starts = range(0, len(pages), SHARD_PAGES)
    for shard, start in enumerate(starts):
        store.write_json(f"listed/{shard:05}", pages[start : start + SHARD_PAGES])
    store.write_json("media", answers.media)

    ids = {link_form(page): page.id for page in reversed(pages)}
    for url, answer in answers.pages.items():
        if isinstance(answer, Redirect) and (end := follow(answers.pages, url)[0][-1]) in ids:
            ids[url] = ids[end]
    store.write_json("ids", ids)
    return Divided(len(starts))


def read_pages(task: Task) -> None:
    store, work = _store(task), task.job.work
    pages = store.read_json(f"listed/{task.unit.key}", list[ListedPage])
    readings = []
    with Pack(work) as inline_media:
        finder = MediaFinder(work, store.read_json("media", dict[str, Answer]), inline_media)
        for page, reading in zip(pages, task.each(partial(read_page, work), pages), strict=True):
            if isinstance(reading, BadItemError):
                task.skip(page.id, page.file.source, str(reading))
            else:
                readings.append(finder.with_contents(reading))
    store.write_json(f"read/{task.unit.key}", readings)


def find_boilerplate(task: Task) -> None:
    def readings() -> Iterator[Reading]:
        for shard in range(page_shards(task.job.receipts())):
            yield from _readings(task, shard)

    copies = Copies()
    repeats = count_repeats(copies.distinct(readings()))
    repeats = _with_earlier(task, repeats)
    originals = copies.originals()
    store = _store(task)
    ids = {
        link: originals.get(page_id, page_id)
        for link, page_id in store.read_json("ids", dict[str, str]).items()
    }
    store.write_json("findings", SiteFindings(repeats, originals, ids))


def _with_earlier(task: Task, repeats: dict[str, Repeats]) -> dict[str, Repeats]:
    """A few added pages cannot show their site's frame, so the result keeps what was learnt."""
    job = task.job
    with suppress(FileNotFoundError):
        for site, earlier in (
            Collection(job.base).store.read_json(SITES, dict[str, Repeats]).items()
        ):
            if site not in repeats or earlier.pages > repeats[site].pages:
                repeats[site] = earlier
    job.collection.store.write_json(SITES, repeats)
    return repeats


def page_objects(task: Task, shard: int) -> list[MediaObject]:
    findings = _store(task).read_json("findings", SiteFindings)
    return list(Assembler(task, findings).objects(_readings(task, shard)))


def _readings(task: Task, shard: int) -> list[Reading]:
    return _store(task).read_json(f"read/{shard:05}", list[Reading])


def _store(task: Task) -> Store:
    return task.job.work / "web" / "pages"
