"""Listing the pages of a crawl, of saved files and of WARCs, and saying which are missing."""

from collections.abc import Iterator
from typing import cast

from mediakin.errors import BadItemError
from mediakin.pipeline.plan import LIST
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import Listed, Receipt
from mediakin.sources.listing import listed_records
from mediakin.web.fetched import Answers, Document, Failure, Redirect, follow
from mediakin.web.packs import Pack
from mediakin.web.seeds import PageSeed, Seeds
from mediakin.web.urls import WEB_SCHEMES, normalise
from mediakin_services.separator.pages.records import ListedPage


def gather(task: Task) -> tuple[list[ListedPage], Answers]:
    seeds = Seeds.read(task.job.work)
    crawled = seeds.sites or seeds.sitemaps or seeds.pages
    answers = Answers.read(task.job.work) if crawled else Answers()
    if seeds.warcs:
        _add_archives(task, seeds, answers)
    pages = [
        ListedPage(saved.id, saved.file, named=True, saved_files=saved.files)
        for saved in seeds.saved
    ]
    pages += _web_pages(task, seeds, answers)
    return list(_with_free_ids(task, pages)), answers


def _add_archives(task: Task, seeds: Seeds, answers: Answers) -> None:
    # Imported here, since most jobs have no WARC.
    from mediakin_services.separator.pages.warc import read_warc

    with Pack(task.job.work) as pack:
        for warc in seeds.warcs:
            try:
                with warc.open(task.job.work) as file:
                    read_warc(file, pack, answers)
            except BadItemError as error:
                task.skip(warc.source, warc.source, str(error))
    # Only where a redirect ends tells whether it was a page's or a picture's.
    for url in answers.media:
        if (end := follow(answers.media, url)[0][-1]) != url and end in answers.pages:
            answers.pages.setdefault(url, Redirect(end))


def _web_pages(task: Task, seeds: Seeds, answers: Answers) -> Iterator[ListedPage]:
    # URLs whose content, or whose failure, has been dealt with.
    settled: set[str] = set()
    targets = {answer.url for answer in answers.pages.values() if isinstance(answer, Redirect)}
    # Each chain of redirects is taken from its start. A loop has none, so it comes last.
    met = sorted(answers.pages, key=targets.__contains__)
    named = [*seeds.pages, *map(PageSeed, seeds.sites)]
    for number, seed in enumerate([*named, *map(PageSeed, met)]):
        if not (url := normalise(seed.url)):
            task.skip(seed.id or seed.url, seed.url, "is not a valid http or https URL")
            continue
        if url in settled and not (seed.id or seed.fields):
            continue
        chain, answer = follow(answers.pages, url)
        is_new = chain[-1] not in settled
        settled.update(chain)
        if isinstance(answer, Document):
            if is_new or seed.id:
                yield _page(seed, chain[-1], answer)
            elif number < len(named):
                task.skip(url, url, f"is the same page as {chain[-1]}")
        elif seed.id or not answer.expected:
            task.skip(seed.id or url, url, _reason(chain, answer, answers.linked_from.get(url)))


def _with_free_ids(task: Task, pages: list[ListedPage]) -> Iterator[ListedPage]:
    """A manifest may have given a row the URL of a crawled page as its id."""
    job = task.job
    holders = {page.id: page.file.source for page in pages if page.named}
    for shard in range(cast(Receipt, job.receipt(LIST)).outcome_as(Listed).shards):
        records = listed_records(job.work, shard)
        holders |= {row.id: row.source for row in records if row.id.startswith(WEB_SCHEMES)}
    for page in pages:
        if page.named or page.id not in holders:
            yield page
        else:
            task.skip(page.id, page.file.source, f"repeats the id of {holders[page.id]}")


def _page(seed: PageSeed, url: str, document: Document) -> ListedPage:
    return ListedPage(
        seed.id or url,
        document.body.as_file(url),
        document.is_html,
        document.charset,
        named=bool(seed.id),
        title=seed.title,
        fields=seed.fields,
        table_row=seed.table_row,
    )


def _reason(chain: list[str], failure: Failure, holder: str | None) -> str:
    reason, redirects_badly = failure.reason, failure.reason.startswith("redirects")
    if len(chain) > 1 and not redirects_badly:
        reason = f"redirects to {chain[-1]}: {reason}"
    is_broken = failure.gone or failure.transient or redirects_badly
    return f"{reason} (linked from {holder})" if holder and is_broken else reason
