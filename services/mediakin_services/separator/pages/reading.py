"""Parsing one page into blocks."""

import posixpath

from msgspec.structs import replace

from mediakin.errors import BadItemError
from mediakin.storage.store import Store
from mediakin.web.markup import MAX_PAGE_BYTES, Markup
from mediakin.web.saved import SAVED_URL, relative_paths
from mediakin_services.separator.main_content import main_content
from mediakin_services.separator.pages.records import ListedPage, Reading


def read_page(work: Store, page: ListedPage) -> Reading:
    """Its media are still URLs, for `MediaFinder` to look up."""
    if not page.is_html:
        return Reading(page)
    with page.file.open(work) as file:
        content = file.read(MAX_PAGE_BYTES + 1)
    is_saved = page.saved_files is not None
    markup = Markup(content, SAVED_URL if is_saved else page.file.source, page.charset)
    if markup.refresh_target:
        raise BadItemError("only redirects to another page")
    canonical = markup.canonical or ""
    title, blocks = main_content(markup)
    if is_saved:
        blocks = [
            replace(block, links=tuple(_saved_link(page, url) for url in block.links))
            for block in blocks
        ]
    return Reading(page, title, canonical, blocks)


def _saved_link(page: ListedPage, url: str) -> str:
    if not (paths := relative_paths(url)):
        return url
    return posixpath.normpath(posixpath.join(posixpath.dirname(link_form(page)), paths[0]))


def link_form(page: ListedPage) -> str:
    """How a block's link to this page is spelt."""
    if page.saved_files is None:
        return page.file.source
    return posixpath.normpath(page.file.source.replace("\\", "/"))
