"""A PDF as its text and its figures, or as pictures of its pages where it has no text."""

import hashlib
import io
import logging
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from itertools import islice
from typing import BinaryIO, NamedTuple

import pypdfium2 as pdfium
from msgspec.structs import replace
from PIL import Image
from pypdfium2 import raw

from mediakin.errors import BadItemError
from mediakin.objects import Item
from mediakin.pipeline.scanned_pages import FIGURES, leave_pages, page_place
from mediakin.pipeline.unread import COMMENTS
from mediakin.sources.texts import text_item, with_pages
from mediakin.storage.store import Store
from mediakin_services.separator.documents.records import DocumentContent, Properties
from mediakin_services.separator.pdf_attachments import attached_files
from mediakin_services.separator.pdf_forms import has_comments, typed_texts
from mediakin_services.separator.sampling import MOST_PICTURES, MOST_SEARCHED_PAGES, spread

MOST_PAGES = 64  # for clustering
PICTURE_SIDE = 640
SMALLEST_FIGURE_POINTS = 50  # anything smaller is an icon or a rule
SCANNED_BELOW_CHARACTERS = 20  # a scan may carry a page number or the scanner's stamp
STAMPED_BELOW_CHARACTERS = 300  # room for a court's header or a scanning app's name
COVERED_SHARE = 0.7  # of a page, by its picture; a scan may have margins
MAX_IMAGE_PIXELS = 250_000_000

# It advises another build for forms that also have an XFA version, though their fields are read.
logging.getLogger("pypdfium2").setLevel(logging.ERROR)

Box = tuple[float, float, float, float]  # left, bottom, right, top


class Figure(NamedTuple):
    page: int
    box: Box


def pdf_items(
    content: BinaryIO, source: str, work: Store, read_scans: bool
) -> tuple[list[Item], DocumentContent]:
    """Those of its pages, and what it holds besides them."""
    content.seek(0)
    with closing(_opened(content)) as document:
        besides = attached_files(document)
        texts, figures = _survey(document, besides.unread)
        pages = list(_all_pages(document, texts))
        items = []
        if text := "\n".join(texts.values()).strip():
            item = with_pages(text_item(text, source), pages, work)
            items.append(
                replace(item, truncated=True) if len(document) > MOST_SEARCHED_PAGES else item
            )
        scans = list(_scans(document, pages)) if read_scans else []
        pictures = list(_pictures(document, spread(figures, MOST_PICTURES), source, work))
        # Scanned pages are reached through a picture, which the sampled pages may not have given.
        pictures = pictures or list(islice(_pictures(document, scans, source, work), 1))
        items += [picture for _, picture in pictures]
        besides.properties = _properties(document)
    if not (items or besides.enclosures):
        raise BadItemError("is a PDF with nothing on its pages")
    if scans and pictures:
        leave_pages(work, content, dict(pictures), [scan.page for scan in scans])
    return items, besides


def _properties(document: pdfium.PdfDocument) -> Properties:
    found = Properties()
    with suppress(ValueError):  # such as text that is not UTF-16, or a month 13
        stated = document.get_metadata_dict()
        found.author = stated["Author"]
        saved = (stated["ModDate"] or stated["CreationDate"]).removeprefix("D:")
        found.date = datetime.strptime(saved[:14], "%Y%m%d%H%M%S")
    return found


def _scans(document: pdfium.PdfDocument, pages: list[str]) -> Iterator[Figure]:
    """The pages that have something on them but no text, or only a stamp on a picture of them."""
    for number, text in enumerate(pages):
        if (length := len(text.strip())) < STAMPED_BELOW_CHARACTERS:
            with suppress(pdfium.PdfiumError), closing(document[number]) as page:
                if length >= SCANNED_BELOW_CHARACTERS and not _is_covered(page):
                    continue
                kinds = {part.type for part in page.get_objects()} - {raw.FPDF_PAGEOBJ_TEXT}
                if kinds and not _has_huge_image(page):
                    yield Figure(number, page.get_bbox())


def _pictures(
    document: pdfium.PdfDocument, figures: list[Figure], source: str, work: Store
) -> Iterator[tuple[int, Item]]:
    for figure in figures:
        if picture := _drawn(document, figure):
            digest = hashlib.sha256(picture).hexdigest()
            work.write(key := FIGURES + digest, picture)
            yield figure.page, Item("image", source, digest, key=key, place=page_place(figure.page))


def _opened(content: BinaryIO) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(content)
        document.init_forms()
    except pdfium.PdfiumError as error:
        locked = error.err_code in {raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY}
        raise BadItemError("is an encrypted PDF" if locked else "is a damaged PDF") from error
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:  # its one page says "Please wait"
        document.close()
        raise BadItemError("is an XFA form, which only Adobe's reader shows: print it to a PDF")
    return document


def _survey(document: pdfium.PdfDocument, unread: set[str]) -> tuple[dict[int, str], list[Figure]]:
    texts: dict[int, str] = {}
    figures: dict[Figure, tuple[Box, bytes]] = {}
    for number in spread(range(len(document)), MOST_PAGES):
        with suppress(pdfium.PdfiumError), closing(document[number]) as page:
            texts[number] = text = _page_text(page)
            if has_comments(page):
                unread.add(COMMENTS)
            if _has_huge_image(page):
                continue
            if len(text.strip()) < SCANNED_BELOW_CHARACTERS:
                figures[Figure(number, page.get_bbox())] = (page.get_bbox(), b"%d" % number)
            else:
                figures |= {Figure(number, box): (box, mark) for box, mark in _figures(page)}
    # The same thing at the same place on several pages is a logo or a background.
    repeats = Counter(figures.values())
    return texts, [figure for figure, identity in figures.items() if repeats[identity] == 1]


def _all_pages(document: pdfium.PdfDocument, read: dict[int, str]) -> Iterator[str]:
    for number in range(min(len(document), MOST_SEARCHED_PAGES)):
        text = read.get(number)
        if text is None:
            with suppress(pdfium.PdfiumError), closing(document[number]) as page:
                text = _page_text(page)
        yield text or ""


def _page_text(page: pdfium.PdfPage) -> str:
    text = "\n".join(filter(None, [page.get_textpage().get_text_bounded(), *typed_texts(page)]))
    # PDFium marks a hyphen at the end of a line with one of these two.
    return text.translate({2: "", 0xFFFE: "", 13: ""})


def _is_covered(page: pdfium.PdfPage) -> bool:
    frame = page.get_bbox()
    images = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=1)
    areas = (math.prod(_size(_clipped(image.get_bounds(), frame))) for image in images)
    return any(area >= COVERED_SHARE * math.prod(_size(frame)) for area in areas)


def _has_huge_image(page: pdfium.PdfPage) -> bool:
    sizes = (image.get_px_size() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return any(width * height > MAX_IMAGE_PIXELS for width, height in sizes)


def _figures(page: pdfium.PdfPage) -> Iterator[tuple[Box, bytes]]:
    """Photographs, and drawings that were placed as a whole, each with a mark of its content."""
    page_box = page.get_bbox()
    for part in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM], max_depth=1):
        box = _clipped(part.get_bounds(), page_box)
        if min(_size(box)) < SMALLEST_FIGURE_POINTS:
            continue
        if isinstance(part, pdfium.PdfImage):
            yield box, hashlib.sha256(part.get_data()).digest()
        elif _size(box)[1] < 0.7 * _size(page_box)[1]:  # a taller one wraps the page's own text
            yield box, b"%d" % raw.FPDFFormObj_CountObjects(part)


def _drawn(document: pdfium.PdfDocument, figure: Figure) -> bytes | None:
    """As a viewer shows it, with its masks, colours and rotation. None if it is blank."""
    with closing(document[figure.page]) as page:
        page.set_cropbox(*figure.box)
    with closing(document[figure.page]) as page:  # loaded anew, it is no larger than the figure
        scale = PICTURE_SIDE / max(page.get_size())
        picture: Image.Image = page.render(scale).to_pil().convert("RGB")
    return None if len(picture.getcolors(1) or ()) == 1 else _jpeg(picture)


def _jpeg(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=90)
    return file.getvalue()


def _clipped(box: Box, frame: Box) -> Box:
    left, bottom = max(box[0], frame[0]), max(box[1], frame[1])
    return left, bottom, min(box[2], frame[2]), min(box[3], frame[3])


def _size(box: Box) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]
