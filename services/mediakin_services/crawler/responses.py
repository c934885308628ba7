"""What a downloaded body means for the crawl: something to keep, and more to fetch."""

from mediakin.errors import BadItemError
from mediakin.web.fetched import Document, Failure, Redirect
from mediakin.web.markup import (
    MAX_PAGE_BYTES,
    charset_of,
    is_html,
    is_vague,
    media_type,
    robot_rules,
)
from mediakin.web.packs import Pack
from mediakin_services.crawler.download import Download
from mediakin_services.crawler.records import Handled, Request
from mediakin_services.crawler.robots import rules_in
from mediakin_services.crawler.scanning import RawPage, Scanner
from mediakin_services.crawler.sitemaps import sitemap_entries

NOINDEX = Failure("asks not to be indexed (noindex)")


def check_type(request: Request, content_type: str) -> None:
    """Refuse what is of no use before it is downloaded."""
    if request.kind == "linked" and not (is_html(content_type, b"") or is_vague(content_type)):
        raise _not_a_page(content_type)


def outcome_of(request: Request, download: Download, pack: Pack, scanner: Scanner) -> Handled:
    content, content_type = download.content, download.description.content_type
    if request.kind == "robots":
        return Handled(request, Failure("is no content"), rules=rules_in(content, pack))

    head = content.read(1024)
    content.seek(0)
    is_page = is_html(content_type, head)
    if request.kind == "media":
        # Judged by its bytes alone, since servers send pictures as text/html too.
        if is_html("", head):
            raise BadItemError("is a web page, not a picture, sound or video")
        return Handled(request, Document(pack.add(content)))
    if request.kind == "linked":
        if not is_page:
            raise _not_a_page(content_type)
    elif not is_html("", head) and (entries := sitemap_entries(content)) is not None:
        reason = "is a sitemap" if entries else "is a sitemap that lists nothing"
        return Handled(request, Failure(reason, expected=bool(entries)), entries=entries)
    elif not is_page:
        return Handled(request, Document(pack.add(content)))
    return _page_outcome(request, download, pack, scanner)


def _page_outcome(request: Request, download: Download, pack: Pack, scanner: Scanner) -> Handled:
    charset = charset_of(download.description.content_type)
    download.content.seek(0)
    content = download.content.read(MAX_PAGE_BYTES + 1)
    scan = scanner(RawPage(content, request.url, charset, wants_digest=bool(request.family)))
    if scan.refresh_target:
        return Handled(request, Redirect(scan.refresh_target))

    rules = scan.robot_rules | robot_rules(download.description.robots_tags)
    links = [] if "nofollow" in rules else scan.links
    if "noindex" in rules:
        return Handled(request, NOINDEX, links, digest=scan.digest)
    page = Document(pack.add(download.content), is_html=True, charset=charset)
    return Handled(request, page, links, media=scan.media, digest=scan.digest)


def _not_a_page(content_type: str) -> BadItemError:
    if is_html(content_type, b""):
        return BadItemError("is not a web page, though it is sent as one")
    return BadItemError(f"is not a web page ({media_type(content_type) or 'no type given'})")
