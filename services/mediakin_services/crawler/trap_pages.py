"""Pages that were fetched before their trap was known. Kept, they could outnumber a site's own."""

from collections import defaultdict
from collections.abc import Iterator

from mediakin.errors import BadItemError
from mediakin.storage.store import Store
from mediakin.web.fetched import Document
from mediakin_services.crawler.frontier import Frontier
from mediakin_services.crawler.patterns import pattern_of
from mediakin_services.crawler.scanning import RawPage, Scanner
from mediakin_services.crawler.traps import DIGESTED_LINES, Shown


def stale_pages(frontier: Frontier, work: Store, scan: Scanner) -> Iterator[tuple[str, str]]:
    """The URL and pattern of each that shows nothing but what earlier ones of its pattern did.

    They are read again, since the digests of all pages would burden every round's state.
    """
    traps = set(frontier.trapped.values())
    shown: defaultdict[str, Shown] = defaultdict(Shown)
    for url in frontier.variations:
        page = frontier.answers.pages[url]
        if (pattern := pattern_of(url)) not in traps or not isinstance(page, Document):
            continue
        with page.body.as_file(url).open(work) as file:
            content = file.read()
        try:
            found = scan(RawPage(content, url, page.charset, wants_digest=True))
        except BadItemError:
            continue  # the separator reports it
        assert found.digest
        is_new = shown[pattern].shows_more(found.digest, [versions[0] for versions in found.media])
        # Of a very long page, the digest is only a sample.
        if not is_new and len(found.digest.words) < DIGESTED_LINES:
            yield url, pattern
