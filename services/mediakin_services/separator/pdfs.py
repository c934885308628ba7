"""A PDF as its text and its figures, or as pictures of its pages where it has no text."""

import hashlib
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import BinaryIO, NamedTuple, TypeVar

import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from mediakin.errors import BadItemError
from mediakin.objects import Item
from mediakin.store import Store
from mediakin_services.separator.texts import text_item

MOST_PAGES = 64
MOST_PICTURES = 12
PICTURE_SIDE = 640
SMALLEST_FIGURE_POINTS = 50  # anything smaller is an icon or a rule
SCANNED_BELOW_CHARACTERS = 20  # a scan may carry a page number or the scanner's stamp
MAX_IMAGE_PIXELS = 250_000_000

Box = tuple[float, float, float, float]  # left, bottom, right, top
T = TypeVar("T")


class Figure(NamedTuple):
    page: int
    box: Box


def pdf_items(content: BinaryIO, source: str, work: Store) -> list[Item]:
    content.seek(0)
    with closing(_opened(content)) as document:
        texts, figures = _survey(document)
        items = [text_item(text, source)] if (text := "\n".join(texts).strip()) else []
        for figure in _spread(figures, MOST_PICTURES):
            if picture := _drawn(document, figure):
                digest = hashlib.sha256(picture).hexdigest()
                key, place = f"figures/{digest}", f"page {figure.page + 1}"
                work.write(key, picture)
                items.append(Item("image", source, digest, key=key, place=place))
    if not items:
        raise BadItemError("is a PDF with nothing on its pages")
    return items


def _opened(content: BinaryIO) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        locked = error.err_code in {raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY}
        raise BadItemError("is an encrypted PDF" if locked else "is a damaged PDF") from error


def _survey(document: pdfium.PdfDocument) -> tuple[list[str], list[Figure]]:
    texts: list[str] = []
    figures: dict[Figure, tuple[Box, bytes]] = {}
    for number in _spread(range(len(document)), MOST_PAGES):
        with suppress(pdfium.PdfiumError), closing(document[number]) as page:
            # PDFium marks a hyphen at the end of a line with one of these two.
            text = page.get_textpage().get_text_bounded().translate({2: "", 0xFFFE: "", 13: ""})
            texts.append(text)
            if _has_huge_image(page):
                continue
            if len(text.strip()) < SCANNED_BELOW_CHARACTERS:
                figures[Figure(number, page.get_bbox())] = (page.get_bbox(), b"%d" % number)
            else:
                figures |= {Figure(number, box): (box, mark) for box, mark in _figures(page)}
    # The same thing at the same place on several pages is a logo or a background.
    repeats = Counter(figures.values())
    return texts, [figure for figure, identity in figures.items() if repeats[identity] == 1]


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


def _spread(values: Sequence[T], most: int) -> list[T]:
    count = min(most, len(values))
    return [values[index * (len(values) - 1) // max(1, count - 1)] for index in range(count)]
