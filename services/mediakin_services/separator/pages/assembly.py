"""From the blocks of pages to their objects."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from mediakin.errors import BadItemError
from mediakin.objects import Item, MediaObject
from mediakin.pipeline.task import Task
from mediakin.sources.files import named_medium
from mediakin.sources.listing import Attachment
from mediakin.sources.texts import text_item, with_whole
from mediakin.web.seeds import FileRef
from mediakin.web.urls import WEB_SCHEMES
from mediakin_services.separator.blocks import Block
from mediakin_services.separator.contents import ContentReader, FileContents
from mediakin_services.separator.objects import NOTHING_USABLE, distinct_items
from mediakin_services.separator.pages.boilerplate import Repeats, site_of
from mediakin_services.separator.pages.records import ListedPage, Reading
from mediakin_services.separator.pages.sections import OUTLINE_EMPHASIS, outline, sections


class SiteFindings(msgspec.Struct, frozen=True):
    """What was learnt from all pages together."""

    repeats: dict[str, Repeats]  # by site
    originals: dict[str, str]  # for each copy's id, that of the page to keep
    ids: dict[str, str]  # the object that a link leads to


class Assembler:
    def __init__(self, task: Task, findings: SiteFindings) -> None:
        self._task = task
        self._findings = findings
        self._items: dict[Attachment, FileContents | BadItemError] = {}

    def objects(self, readings: list[Reading]) -> Iterator[MediaObject]:
        own = [self._own_part(reading) for reading in readings if not self._is_copy(reading.page)]
        wanted = list(dict.fromkeys(part for reading in own for part in _attachments(reading)))
        results = self._task.each(ContentReader(self._task.job), wanted)
        self._items = dict(zip(wanted, results, strict=True))
        for reading in own:
            page = reading.page
            if items := self._page_items(reading) if page.is_html else self._read(page, page.file):
                title = page.title or reading.title or self._file_title(page)
                links = self._links(reading)
                yield MediaObject(
                    page.id,
                    page.file.source,
                    tuple(items),
                    title,
                    page.fields,
                    links,
                    page.table_row,
                )
            elif page.is_html:
                self._task.skip(page.id, page.file.source, NOTHING_USABLE)

    def _file_title(self, page: ListedPage) -> str:
        found = None if page.is_html else self._items[_attachment(page, page.file)]
        return found.title if isinstance(found, FileContents) else ""

    def _is_copy(self, page: ListedPage) -> bool:
        if original := self._findings.originals.get(page.id):
            self._task.skip(page.id, page.file.source, f"is the same page as {original}")
        return bool(original)

    def _own_part(self, reading: Reading) -> Reading:
        repeats = self._findings.repeats.get(site_of(reading), Repeats())
        content = repeats.without_frame(reading.blocks)
        blocks = [
            replace(block, is_stock=True) if block.content and repeats.is_stock(block) else block
            for block in repeats.without_template(content)
        ]
        title = repeats.own_title(reading.title, blocks)
        # A template's headings stay in the outline, since they tell what kind of page this is.
        return replace(reading, title=title, blocks=blocks, outline=outline(title, content))

    def _page_items(self, reading: Reading) -> list[Item]:
        page = reading.page
        blocks = sorted(reading.blocks, key=lambda block: block.is_stock)
        media = distinct_items(item for block in blocks for item in self._media_items(page, block))
        texts = [
            with_whole(text_item(it.text, page.file.source, it.place), it.text, self._task.job.work)
            for it in sections(reading.title, reading.blocks)
        ]
        if reading.outline:
            item = text_item(reading.outline, page.file.source)
            texts.append(replace(item, emphasis=OUTLINE_EMPHASIS))
        return [*texts, *media]

    def _media_items(self, page: ListedPage, block: Block) -> list[Item]:
        if block.content is None:
            return []
        if block.content.failure:
            self._task.skip(page.id, block.content.file.source, block.content.failure)
            return []
        items = self._read(page, block.content.file)
        # A placeholder counts among the features, but a report must not show a page by it.
        if block.is_stock and all(item.medium == "image" for item in items):
            items = [replace(item, incidental=True) for item in items]
        # A page's date is not that of a photo on it.
        return [
            replace(it, place=block.place, caption=block.full_caption, facts=()) for it in items
        ]

    def _read(self, page: ListedPage, file: FileRef) -> list[Item]:
        found = self._items[_attachment(page, file)]
        if isinstance(found, BadItemError):
            self._task.skip(page.id, file.source, str(found))
            return []
        for source, reason in found.left_out:
            self._task.skip(page.id, source, reason)
        return found.items

    def _links(self, reading: Reading) -> tuple[str, ...]:
        """The ids of the objects that the content links to, and its other web links."""
        ids = self._findings.ids
        targets = (
            ids.get(link, link)
            for block in reading.blocks
            for link in block.links
            if link in ids or link.startswith(WEB_SCHEMES)
        )
        return tuple(dict.fromkeys(target for target in targets if target != reading.page.id))


def _attachments(reading: Reading) -> Iterator[Attachment]:
    if not reading.page.is_html:
        yield _attachment(reading.page, reading.page.file)
    for block in reading.blocks:
        if block.content and not block.content.failure:
            yield _attachment(reading.page, block.content.file)


def _attachment(page: ListedPage, file: FileRef) -> Attachment:
    # Expecting a medium keeps an error message that was served in its place from becoming text.
    return Attachment(file, (named_medium(file.source) or "image") if page.is_html else None)
