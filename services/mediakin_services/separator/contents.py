"""One file as items, whatever its name says that it is."""

import re
from typing import BinaryIO

from msgspec.structs import replace

from mediakin.errors import BadItemError
from mediakin.media.detect import Contents, detect
from mediakin.media.formats import HEAD_BYTES
from mediakin.medium import Medium
from mediakin.objects import Item
from mediakin.pipeline.job import Job
from mediakin.sources.files import is_html
from mediakin.sources.listing import Attachment
from mediakin.sources.texts import MOST_CHARACTERS, sampled, subtitle_item, text_item, with_whole
from mediakin.storage.digests import noted_digest
from mediakin.web.seeds import FileRef
from mediakin.words.decoding import open_text
from mediakin_services.separator.subtitles import spoken_cues, subtitle_format

_PDF = re.compile(rb"\s*%PDF-\d")
_NOT_READ = {
    b"PK\x03\x04": "is a zip or an office document: name a zip as a source, save a document as PDF",
    b"\xd0\xcf\x11\xe0": "is an office document: save it as PDF",
    b"{\\rtf": "is an office document: save it as PDF",
    b"WARC/": "is a WARC, which is read only when it is named as a source",
    b"%!PS": "is PostScript: save it as PDF",
    b"version https://git-lfs": "is a Git LFS pointer: fetch the file with `git lfs pull`",
}
_UNKNOWN = "is not text, nor a picture, sound, video or PDF of a known format"
_NOUNS = {"image": "a picture", "audio": "a recording", "video": "a video"}


class ContentReader:
    def __init__(self, job: Job) -> None:
        self._work = job.work
        self._copy_inputs = job.spec.access.copy_inputs
        self._read_scans = job.spec.options.derives_text_from("image")

    def __call__(self, attachment: Attachment) -> list[Item]:
        return self.read(attachment.file, attachment.expected)

    def read(self, file: FileRef, expected: Medium | None = None) -> list[Item]:
        """`expected` keeps an error page that was saved as `photo.jpg` from passing for text."""
        with file.open(self._work) as content:
            head = content.read(HEAD_BYTES)
            if not head:
                raise BadItemError("is empty")
            if _PDF.match(head):
                # Imported here so that only collections with PDFs pay for loading PDFium.
                from mediakin_services.separator.pdfs import pdf_items

                return pdf_items(content, file.source, self._work, self._read_scans)
            if (contents := detect(content)).media:
                if expected == "audio" and "video" in contents.media and "audio" in contents.media:
                    contents = Contents(("audio",), contents.subtitles, contents.tags)
                return self._media_items(file, content, contents)
            for signature, reason in _NOT_READ.items():
                if head.startswith(signature):
                    raise BadItemError(reason)
            if expected in _NOUNS:
                raise BadItemError(f"is not {_NOUNS[expected]} of a known format")
            item = self._text_item(content, file.source, head)
        if not item.text:
            raise BadItemError("holds no text")
        return [item]

    def _media_items(self, file: FileRef, content: BinaryIO, contents: Contents) -> list[Item]:
        digest = noted_digest(content, self._work)
        if file.path and self._copy_inputs:
            file = FileRef(file.source, key=f"copies/{digest}")
            content.seek(0)
            self._work.write(file.key, content)
        main, *others = contents.media
        item = Item(main, file.source, digest, path=file.path, key=file.key, extent=file.extent)
        items = [
            replace(item, tags=contents.tags),
            *(replace(item, medium=medium, incidental=True) for medium in others),
        ]
        if contents.subtitles:
            items.append(subtitle_item(contents.subtitles, file.source, self._work))
        return items

    def _text_item(self, content: BinaryIO, source: str, head: bytes) -> Item:
        if is_html(source, head):
            from mediakin.web.markup import MAX_PAGE_BYTES
            from mediakin_services.separator.blocks import page_text

            content.seek(0)
            words = page_text(content.read(MAX_PAGE_BYTES))
            return with_whole(text_item(words, source), words, self._work)
        with open_text(content, errors="replace", refusal=_UNKNOWN) as text:
            demuxer = subtitle_format(text.read(HEAD_BYTES))
            text.seek(0)
            if demuxer:
                return subtitle_item(spoken_cues(text, demuxer), source, self._work)
            item = text_item(sampled(text), source)
            text.seek(0)
            return with_whole(item, text.read(MOST_CHARACTERS + 1), self._work)
