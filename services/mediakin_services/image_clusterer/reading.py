"""Reading in pieces of a few pages, with each page's text kept by its content."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import partial
from typing import BinaryIO

import msgspec
from PIL import Image

from mediakin.encoders.base import Encoded
from mediakin.encoders.declaration import fingerprint
from mediakin.errors import BadItemError
from mediakin.media.fonts import content_key
from mediakin.media.formats import identify
from mediakin.media.images import read_image
from mediakin.objects import Item
from mediakin.pipeline.deriving import Derived, cached
from mediakin.pipeline.job import Job
from mediakin.pipeline.scanned_pages import FIGURES, ScannedPage, page_place, pages_left
from mediakin.pipeline.task import Task
from mediakin.storage.digests import open_as_listed
from mediakin.storage.store import Store
from mediakin_services.image_clusterer.choosing import may_be_text

# Raise this with any change in this service, or of RapidOCR's models, that changes a text.
TEXTS_VERSION = 1
PIECE_PAGES = 4  # a few seconds of work
PAGE_SIDE = 1400  # the shorter, in pixels: 170 dots an inch for A4, enough for footnotes
MOST_PAGE_PIXELS = 16_000_000
FEWEST_WORDS = 6  # less is a label, a sign or a watermark, and would outweigh the picture
# Chinese and Japanese have no spaces, and about two characters to a word.
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d_]{2,}")


class ScanToRead(msgspec.Struct, frozen=True):
    """A picture to read, or a page of the PDF or TIFF that the picture was taken from."""

    slot: int
    position: int
    object_id: str
    item: Item
    page: ScannedPage | None = None

    @property
    def place(self) -> str:
        return page_place(self.page.index) if self.page else ""


def lay_out(task: Task, usable: Mapping[Item, Encoded]) -> list[list[ScanToRead]]:
    collection = task.job.collection
    encoder = collection.survey.encoders["image"]
    scans: list[ScanToRead] = []
    for slot, position, member, item in collection.batch("image", task.unit.key):
        scan = partial(ScanToRead, slot, position, member.id, item)
        if item.key.startswith(FIGURES):  # a figure's page has its text already
            scans += map(scan, pages_left(task.job.work, item))
        elif item in usable and not item.incidental and may_be_text(encoder, usable[item]):
            scans += [*map(scan, pages_left(task.job.work, item))] or [scan()]
    return [scans[start : start + PIECE_PAGES] for start in range(0, len(scans), PIECE_PAGES)]


def read_scans(task: Task, scans: list[ScanToRead]) -> Iterator[Derived]:
    for scan, text in zip(scans, task.each(partial(_cached_text, task.job), scans), strict=True):
        if isinstance(text, BadItemError):
            task.skip(
                scan.object_id, scan.item.source, f"{scan.place} was not read: {text}".strip()
            )
        elif len(_WORD.findall(text)) >= FEWEST_WORDS:
            yield Derived(scan.slot, scan.position, text, place=scan.place)


def _cached_text(job: Job, scan: ScanToRead) -> str:
    thorough = job.spec.options.preset == "best"
    how = fingerprint("scan", TEXTS_VERSION, thorough, scan.place)
    digest = scan.page.document if scan.page else content_key(scan.item)
    return cached(job, f"{how}:{digest}", str, partial(_text, job.work, thorough, scan))


def _text(work: Store, thorough: bool, scan: ScanToRead) -> str:
    # Imported here, so that photos do not pay for loading OpenCV.
    from mediakin_services.image_clusterer.ocr import QUICK, THOROUGH, read_text

    if scan.page:
        picture = _drawn(work, scan.page)
    else:
        with open_as_listed(scan.item, work) as content:
            picture = read_image(content, PAGE_SIDE)
    return read_text(picture, THOROUGH if thorough else QUICK)


def _drawn(work: Store, scanned: ScannedPage) -> Image.Image:
    with work.open(scanned.key) as file:
        if identify(file) == "TIFF":
            return read_image(file, PAGE_SIDE, scanned.index)
        return _pdf_page(file, scanned.index)


def _pdf_page(file: BinaryIO, index: int) -> Image.Image:
    import pypdfium2 as pdfium

    try:
        with closing(pdfium.PdfDocument(file)) as document:
            page = document[index]
            width, height = page.get_size()
            scale = min(PAGE_SIDE / min(width, height), (MOST_PAGE_PIXELS / width / height) ** 0.5)
            picture: Image.Image = page.render(scale).to_pil().convert("RGB")
    except pdfium.PdfiumError as error:
        raise BadItemError("it is damaged") from error
    return picture
