"""The zips of Office Open XML, OpenDocument and EPUB: their limits, properties and pages.

anydoc gives a document as one run of blocks. So it gets a copy in which each page starts with a
mark, and which leaves pictures and recordings where they are until one is wanted.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from xml.etree import ElementTree

from mediakin.errors import BadItemError
from mediakin.sources.files import extension, named_medium
from mediakin_services.separator.documents.records import Properties
from mediakin_services.separator.documents.sheets import without_gaps

PAGE_MARK = "\U0010fffd"  # the last character for private use, which no font has
MAX_PARTS = 20_000  # a deck of a thousand slides has about five thousand
MAX_PART_BYTES = 128 << 20  # anydoc's own
MAX_UNPACKED_BYTES = 512 << 20  # likewise; of the parts that are read
MAX_PROPERTIES_BYTES = 4 << 20
TOO_LARGE = "is too large or too deeply nested to read as one document: split it"
NO_DOCUMENT = (
    "is a zip, or a document of a kind that is not read: name a zip as a source, "
    "save a document as PDF"
)

_MAIN_PARTS = {"[Content_Types].xml", "content.xml", "META-INF/container.xml"}
_NO_TEXT = {"emf", "wmf", "svm", "wdp", "ttf", "otf", "odttf", "fntdata", "woff", "woff2"}
_PROPERTIES = re.compile(r"docProps/(?:core|app)\.xml|meta\.xml|.*\.opf")
# What LibreOffice, Calibre and Pandoc write when they are given no title or author.
_PLACEHOLDER = re.compile(r"unknown(?: title| author)?|untitled", re.IGNORECASE)
_PICTURE_FOLDERS = ("xl/media/", "Pictures/")
_FONT_OBFUSCATION = re.compile(rb"idpf\.org/2008/embedding|ns\.adobe\.com/pdf/enc")

_MARK = PAGE_MARK.encode()
_SLIDE_START = re.compile(rb"<(\w+:|)spTree\b[^<>]*(?<!/)>")
_SLIDE_MARK = (
    rb'\g<0><\1sp xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">'
    rb"<\1txBody><a:p><a:r><a:t>%s</a:t></a:r></a:p></\1txBody></\1sp>" % _MARK
)
# As a title, since those come first.
_DRAWN_PAGE_MARK = (
    b'<draw:frame presentation:class="title"><draw:text-box><text:p>%s</text:p>'
    b"</draw:text-box></draw:frame>" % _MARK
)
_DRAWN_PAGE_START = re.compile(rb"(<draw:page\s[^<>]*?)(/?)>")
# With these, a few bytes become millions of cells, and none has a new word.
_REPEATS = re.compile(rb' table:number-(?:rows|columns)-(?:repeated|spanned)="\d++"')
_PAGE_NUMBER = re.compile(rb"<text:page-number>[^<]*+</text:page-number>")
_RUN_START = re.compile(rb"(?=<w:r\b[^<>]*+><w:rPr>)")  # of one that is formatted
_RUN_TEXT = re.compile(rb"<w:t\b[^<>]*+>[^<]*+</w:t>")
_HIDDEN = re.compile(rb'<w:vanish(?: w:val="(?:true|on|1)")? ?/>')
_HIDDEN_STYLE = re.compile(
    rb'<style:style (?>[^<>]*?style:name="([^"<>]*+)")[^<>]*+>\s*+'
    rb'<style:table-properties[^<>]*?table:display="false"'
)
_SHEET_STYLE = re.compile(rb'(?<=<table:table )[^<>]*?table:style-name="([^"<>]*+)"')


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._unpacked = 0
        self._names = dict.fromkeys(archive.namelist())
        if _MAIN_PARTS.isdisjoint(self._names):
            raise BadItemError(NO_DOCUMENT)
        if len(archive.infolist()) > MAX_PARTS:
            raise BadItemError(TOO_LARGE)
        self._check_protection()
        self._values = dict(reversed(list(self._stated_values())))

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def read(self, name: str) -> bytes:
        """The declared size can be trusted, because zipfile never gives more than that."""
        part = self._archive.getinfo(name)
        if part.file_size > min(MAX_PART_BYTES, MAX_UNPACKED_BYTES - self._unpacked):
            raise BadItemError(TOO_LARGE)
        self._unpacked += part.file_size
        with self._archive.open(part) as content:
            return content.read(part.file_size)

    def marked_copy(self) -> bytes:
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as archive:
            for name in self._names:
                # Its name keeps a picture apart from the others.
                archive.writestr(name, name if is_media(name) else _marked(name, self.read(name)))
        return copy.getvalue()

    def pictures(self) -> list[str]:
        return [
            name for name in self._names if name.startswith(_PICTURE_FOLDERS) and is_media(name)
        ]

    def recordings(self) -> list[str]:
        return [name for name in self._names if named_medium(name) in {"audio", "video"}]

    @property
    def has_slides(self) -> bool:
        return any("slides/" in name for name in self._names)

    @property
    def page_count(self) -> int:
        """As the word processor counted them when it saved the file; 0 if it did not."""
        count = self._values.get("Pages") or self._values.get("page-count", "")
        return int(count) if count.isdecimal() else 0

    @property
    def stated_title(self) -> str:
        return self._values.get("title", "")

    def properties(self, *, is_book: bool) -> Properties:
        values = {key: it for key, it in self._values.items() if not _PLACEHOLDER.fullmatch(it)}
        # An office document's title is seldom shown, so it is often that of its template.
        found = Properties(title=values.get("title", "") if is_book else "")
        found.author = values.get("initial-creator") or values.get("creator", "")
        with suppress(ValueError):
            saved = values.get("modified") or values.get("date") or values.get("creation-date", "")
            found.date = datetime.fromisoformat(saved)
        return found

    def _stated_values(self) -> Iterator[tuple[str, str]]:
        """By the names of elements and attributes, without their namespaces."""
        for name in filter(_PROPERTIES.fullmatch, self._names):
            if self._archive.getinfo(name).file_size <= MAX_PROPERTIES_BYTES:
                with suppress(ElementTree.ParseError, ValueError, LookupError):
                    for element in ElementTree.fromstring(self.read(name)).iter():
                        for key, value in [(element.tag, element.text), *element.items()]:
                            if value and value.strip():
                                yield key.rpartition("}")[2], value.strip()

    def _check_protection(self) -> None:
        for part in self._archive.infolist():
            if part.header_offset < 0:
                raise zipfile.BadZipFile
            # zipfile puts no bound on what one read of the other methods expands to.
            usual = part.compress_type in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
            if part.flag_bits & 1 or not usual:
                raise BadItemError("is packed in an unusual way: open it and save it again")
        if "META-INF/encryption.xml" in self:
            listed = self.read("META-INF/encryption.xml")
            if listed.count(b"Algorithm=") > len(_FONT_OBFUSCATION.findall(listed)):
                raise BadItemError("is a book with DRM: use a copy without it")


def is_media(name: str) -> bool:
    return named_medium(name) in {"image", "audio", "video"} or extension(name) in _NO_TEXT


def _marked(name: str, xml: bytes) -> bytes:
    if name.startswith("ppt/slides/"):
        return _SLIDE_START.sub(_SLIDE_MARK, xml, count=1)
    if name.startswith("word/document"):
        xml = b"".join(map(_unless_hidden, _RUN_START.split(xml))) if _HIDDEN.search(xml) else xml
        return xml.replace(b"<w:lastRenderedPageBreak/>", b"<w:t>%s</w:t>" % _MARK)
    if name.startswith("xl/worksheets/") and name.endswith(".xml"):
        return without_gaps(xml)
    if name == "content.xml":
        xml = _DRAWN_PAGE_START.sub(_drawn_page_start, _as_shown(_REPEATS.sub(b"", xml)))
        return xml.replace(b"<text:soft-page-break/>", b"<text:span>%s</text:span>" % _MARK)
    return xml


def _unless_hidden(run: bytes) -> bytes:
    is_hidden = _RUN_START.match(run) and _HIDDEN.search(run.partition(b"</w:rPr>")[0])
    own, end, rest = run.partition(b"</w:r>")
    return _RUN_TEXT.sub(b"", own) + end + rest if is_hidden else run


def _drawn_page_start(start: re.Match[bytes]) -> bytes:
    return start[1] + b">" + _DRAWN_PAGE_MARK + (b"</draw:page>" if start[2] else b"")


def _as_shown(xml: bytes) -> bytes:
    """Without comments, which anydoc would run into the words around them, and hidden sheets.

    The page number on a slide's notes is only a placeholder.
    """
    xml = _PAGE_NUMBER.sub(b"", xml)
    first, *commented = re.split(rb"<office:annotation(?=[\s>])", xml)
    xml = first + b"".join(it.partition(b"</office:annotation>")[2] for it in commented)
    if not (hidden := set(_HIDDEN_STYLE.findall(xml))):
        return xml
    first, *sheets = re.split(rb"(?=<table:table )", xml)
    return first + b"".join(
        sheet.partition(b"</table:table>")[2]
        if (style := _SHEET_STYLE.search(sheet)) and style[1] in hidden
        else sheet
        for sheet in sheets
    )
