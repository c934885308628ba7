"""The further pages of a TIFF, as scanners and fax machines write them."""

import io
from typing import BinaryIO

from mediakin.errors import BadItemError
from mediakin.media.images import read_image, tiff_pages
from mediakin.objects import Item
from mediakin.pipeline.scanned_pages import leave_pages, page_place
from mediakin.storage.store import Store
from mediakin_services.separator.documents.items import keep_embedded
from mediakin_services.separator.sampling import MOST_PICTURES, MOST_SEARCHED_PAGES, spread

PAGE_SIDE = 448  # the shorter, in pixels: twice what the image encoders see


def later_pages(
    content: BinaryIO, first: Item, work: Store, read_scans: bool
) -> tuple[list[Item], list[str]]:
    """Pictures, and what was left out. `first` is the file, which stands for its first page."""
    left_out = []
    pages = tiff_pages(content, MOST_SEARCHED_PAGES + 1)
    if len(pages) > MOST_SEARCHED_PAGES:
        left_out.append(f"was read only to page {pages.pop():,}: split it")
    pictures = {0: first}
    for page in spread(pages, MOST_PICTURES)[1:]:
        try:
            read_image(content, PAGE_SIDE, page).save(file := io.BytesIO(), "JPEG", quality=90)
        except BadItemError as error:
            left_out.append(f"was read without {page_place(page)}: {error}")
        else:
            key, digest = keep_embedded(work, file.getvalue())
            pictures[page] = Item("image", first.source, digest, key=key, place=page_place(page))
    if read_scans and len(pages) > 1:
        leave_pages(work, content, pictures, pages)
    return list(pictures.values())[1:], left_out
