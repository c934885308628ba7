"""Finding the content of a page's media: fetched, archived, saved beside it or inline."""

import io

from msgspec.structs import replace
from w3lib.url import parse_data_uri

from mediakin.errors import BadItemError
from mediakin.storage.digests import noted_digest
from mediakin.storage.store import Store
from mediakin.web.fetched import Answer, Failure, follow
from mediakin.web.packs import Pack
from mediakin.web.references import MAX_MEDIA_PER_PAGE
from mediakin.web.saved import relative_paths
from mediakin.web.seeds import FileRef
from mediakin_services.separator.blocks import Block, Content
from mediakin_services.separator.pages.records import ListedPage, Reading
from mediakin_services.separator.pictures import sides_of


class MediaFinder:
    def __init__(self, work: Store, answers: dict[str, Answer], pack: Pack) -> None:
        self._work = work
        self._answers = answers
        self._pack = pack
        self._known: dict[FileRef, Content] = {}

    def with_contents(self, reading: Reading) -> Reading:
        blocks: list[Block] = []
        media_count = 0
        for block in reading.blocks:
            if block.urls:
                media_count += 1
                content = self._first_found(reading.page, block.urls, media_count)
                block = replace(block, urls=(), content=content)
            blocks.append(block)
        return replace(reading, blocks=blocks)

    def _first_found(self, page: ListedPage, urls: tuple[str, ...], number: int) -> Content:
        reasons = []
        for url in urls:
            try:
                if number > MAX_MEDIA_PER_PAGE:
                    raise BadItemError(f"its page has more than {MAX_MEDIA_PER_PAGE} media")
                return self._content(page, url)
            except BadItemError as error:
                reasons.append(str(error))
        return Content(FileRef(_shown(page, urls[0])), failure=reasons[0])

    def _content(self, page: ListedPage, url: str) -> Content:
        if url.startswith("data:"):
            return self._inline(_shown(page, url), url)
        if page.saved_files is not None:
            for path in relative_paths(url):
                if file := page.saved_files.get(path):
                    return self._stored(file, digest="")
            raise BadItemError("was not saved with its page")
        _, answer = follow(self._answers, url)
        if isinstance(answer, Failure):
            raise BadItemError(answer.reason)
        return self._stored(answer.body.as_file(url), answer.body.digest)

    def _inline(self, source: str, url: str) -> Content:
        try:
            file = io.BytesIO(parse_data_uri(url).data)
        except ValueError as error:
            raise BadItemError("is a damaged data: URL") from error
        body = self._pack.add(file)
        return Content(body.as_file(source), body.digest, sides_of(file))

    def _stored(self, file: FileRef, digest: str) -> Content:
        if file not in self._known:
            with file.open(self._work) as opened:
                digest = digest or noted_digest(opened, self._work)
                self._known[file] = Content(file, digest, sides_of(opened))
        return self._known[file]


def _shown(page: ListedPage, url: str) -> str:
    if url.startswith("data:"):
        return f"{page.file.source} (inline)"
    return next(iter(relative_paths(url)), url)
