"""One file as items, whatever its name says that it is."""

import re
from collections import deque
from dataclasses import dataclass, field
from functools import partial
from typing import BinaryIO

from msgspec.structs import replace

from mediakin.errors import BadItemError
from mediakin.isolation.pool import try_item
from mediakin.media.detect import Contents, detect
from mediakin.media.fonts import uses_fonts
from mediakin.media.formats import HEAD_BYTES, identify
from mediakin.medium import Medium
from mediakin.objects import Item
from mediakin.pipeline.job import Job
from mediakin.pipeline.unread import mark_unread
from mediakin.sources.files import is_html, named_medium
from mediakin.sources.listing import Attachment
from mediakin.sources.texts import MOST_CHARACTERS, sampled, subtitle_item, text_item, with_whole
from mediakin.storage.digests import noted_digest
from mediakin.tables.values import with_facts
from mediakin.web.seeds import FileRef
from mediakin.words.decoding import open_text
from mediakin_services.separator.documents.formats import read_document
from mediakin_services.separator.documents.items import document_items, keep_embedded
from mediakin_services.separator.documents.records import DocumentContent, Enclosure, Properties
from mediakin_services.separator.subtitles import spoken_cues, subtitle_format

MOST_ENCLOSURES = 100  # of one file, with those within them

_PDF = re.compile(rb"\s*%PDF-\d")
_NOT_READ = {
    b"!BDN": "is an Outlook data file: export its messages as mbox, .eml or .msg",
    b"BEGIN:VCALENDAR": "is a calendar, which is not read",
    b"BEGIN:VCARD": "is a contact card, which is not read",
    b"WARC/": "is a WARC, which is read only when it is named as a source",
    b"%!PS": "is PostScript: save it as PDF",
    b"version https://git-lfs": "is a Git LFS pointer: fetch the file with `git lfs pull`",
}
_UNKNOWN = "is not text, nor a picture, sound, video or document of a known format"
_NOUNS = {"image": "a picture", "audio": "a recording", "video": "a video"}


@dataclass
class FileContents:
    items: list[Item] = field(default_factory=list)
    properties: Properties | None = None
    left_out: list[tuple[str, str]] = field(default_factory=list)  # a source and the reason
    enclosed: deque[tuple[str, Enclosure]] = field(default_factory=deque)  # yet to be read

    @property
    def title(self) -> str:
        return self.properties.title if self.properties else ""


class ContentReader:
    def __init__(self, job: Job) -> None:
        self._work = job.work
        self._copy_inputs = job.spec.access.copy_inputs
        self._read_scans = job.spec.options.derives_text_from("image")
        self._unread: set[str] = set()

    def __call__(self, attachment: Attachment) -> FileContents:
        found = FileContents()
        found.items = self._items(attachment.file, attachment.expected, found)
        for _ in range(MOST_ENCLOSURES):
            if not found.enclosed:
                break
            self._read_enclosure(*found.enclosed.popleft(), found)
        if found.enclosed:
            reason = f"was read without the files in it after the first {MOST_ENCLOSURES}"
            found.left_out.append((attachment.file.source, reason))
            found.enclosed.clear()
        if found.items and found.properties:
            found.items[0] = with_facts(found.items[0], found.properties.facts)
        return found

    def read(self, file: FileRef) -> list[Item]:
        return self(Attachment(file)).items

    def _read_enclosure(self, holder: str, enclosure: Enclosure, found: FileContents) -> None:
        source = f"{holder}/{enclosure.plain_name}"
        file = FileRef(source, key=keep_embedded(self._work, enclosure.content)[0])
        items = try_item(partial(self._items, file, named_medium(source)), found)
        if isinstance(items, BadItemError):
            found.left_out.append((source, str(items)))
        else:
            # A message's date is not that of a photo in it.
            found.items += [replace(item, facts=()) for item in items]

    def _items(self, file: FileRef, expected: Medium | None, found: FileContents) -> list[Item]:
        """`expected` keeps an error page that was saved as `photo.jpg` from passing for text."""
        with file.open(self._work) as content:
            head = content.read(HEAD_BYTES)
            if not head:
                raise BadItemError("is empty")
            if _PDF.match(head):
                # Imported here so that only collections with PDFs pay for loading PDFium.
                from mediakin_services.separator.pdfs import pdf_items

                items, besides = pdf_items(content, file.source, self._work, self._read_scans)
                self._take_rest(besides, file.source, found)
                return self._noting_document(items, file, content)
            if (contents := detect(content)).media:
                if expected == "audio" and "video" in contents.media and "audio" in contents.media:
                    contents = Contents(
                        ("audio",), contents.subtitles, contents.tags, contents.facts
                    )
                items = self._media_items(file, content, contents)
                return items + self._later_pages(content, items[0], found)
            if document := read_document(content, file.source, head):
                items = self._document_items(document, file.source, found)
                return self._noting_document(items, file, content)
            for signature, reason in _NOT_READ.items():
                if head.startswith(signature):
                    raise BadItemError(reason)
            if expected in _NOUNS:
                raise BadItemError(f"is not {_NOUNS[expected]} of a known format")
            item = self._text_item(content, file.source, head)
        if not item.text:
            raise BadItemError("holds no text")
        return [item]

    def _document_items(
        self, document: DocumentContent, source: str, found: FileContents
    ) -> list[Item]:
        items = document_items(document, source, self._work)
        if not (items or document.enclosures):
            raise BadItemError([*document.left_out, "holds no text or pictures"][0])
        self._take_rest(document, source, found)
        return items

    def _noting_document(self, items: list[Item], file: FileRef, content: BinaryIO) -> list[Item]:
        digest = noted_digest(content, self._work)
        where = Item("text", file.source, digest, path=file.path, key=file.key, extent=file.extent)
        return [replace(item, document=where) for item in items]

    def _take_rest(self, document: DocumentContent, source: str, found: FileContents) -> None:
        found.properties = found.properties or document.properties
        found.left_out += [(source, reason) for reason in dict.fromkeys(document.left_out)]
        found.enclosed += [(source, enclosure) for enclosure in document.enclosures]
        mark_unread(self._work, document.unread - self._unread)
        self._unread |= document.unread

    def _later_pages(self, content: BinaryIO, first: Item, found: FileContents) -> list[Item]:
        if identify(content) != "TIFF":
            return []
        from mediakin_services.separator.tiffs import later_pages

        pictures, reasons = later_pages(content, first, self._work, self._read_scans)
        found.left_out += [(first.source, reason) for reason in reasons]
        return pictures

    def _media_items(self, file: FileRef, content: BinaryIO, contents: Contents) -> list[Item]:
        digest = noted_digest(content, self._work)
        if file.path and self._copy_inputs:
            file = FileRef(file.source, key=f"copies/{digest}")
            content.seek(0)
            self._work.write(file.key, content)
        main, *others = contents.media
        item = Item(main, file.source, digest, path=file.path, key=file.key, extent=file.extent)
        items = [
            with_facts(
                replace(item, tags=contents.tags, uses_fonts=uses_fonts(content)), contents.facts
            ),
            *(replace(item, medium=medium, incidental=True) for medium in others),
        ]
        if contents.subtitles:
            items.append(subtitle_item(contents.subtitles, file.source, self._work))
        return items

    def _text_item(self, content: BinaryIO, source: str, head: bytes) -> Item:
        if is_html(source, head):
            from mediakin.web.markup import MAX_PAGE_BYTES
            from mediakin_services.separator.main_content import main_text

            content.seek(0)
            words = main_text(content.read(MAX_PAGE_BYTES))
            return with_whole(text_item(words, source), words, self._work)
        with open_text(content, errors="replace", refusal=_UNKNOWN) as text:
            demuxer = subtitle_format(text.read(HEAD_BYTES))
            text.seek(0)
            if demuxer:
                return subtitle_item(spoken_cues(text, demuxer), source, self._work)
            item = text_item(sampled(text), source)
            text.seek(0)
            return with_whole(item, text.read(MOST_CHARACTERS + 1), self._work)
