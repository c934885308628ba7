"""A document's own text and pictures as items."""

import hashlib
import io

from msgspec.structs import replace

from mediakin.media.fonts import uses_fonts
from mediakin.media.formats import IMAGE_SIGNATURES, identify
from mediakin.objects import Item
from mediakin.pipeline.scanned_pages import page_place
from mediakin.sources.texts import text_item, with_pages, with_whole
from mediakin.storage.store import Store
from mediakin_services.separator.documents.records import DocumentContent, Picture
from mediakin_services.separator.pictures import sides_of
from mediakin_services.separator.sampling import MOST_PICTURES, spread

SMALLEST_SIDE = 100  # pixels; less is a bullet, a rule or a signature's logo


def document_items(document: DocumentContent, source: str, work: Store) -> list[Item]:
    items = []
    if (text := text_item(document.text, source)).text:
        items.append(
            with_pages(text, document.pages, work)
            if document.pages
            else with_whole(text, document.text, work)
        )
    pictures = list({it.content: it for it in document.pictures if it.content}.values())
    known = [it for it in pictures if identify(io.BytesIO(it.content)) in IMAGE_SIGNATURES]
    if others := len(pictures) - len(known):
        document.left_out.append(
            f"was read without {others} of its pictures, in a format such as EMF or WMF: "
            "save it as PDF to have them"
        )
    for picture in spread([it for it in known if not _is_icon(it)], MOST_PICTURES):
        key, digest = keep_embedded(work, picture.content)
        place = "" if picture.page is None else page_place(picture.page)
        item = Item("image", source, digest, key=key, place=place, caption=picture.caption)
        items.append(replace(item, uses_fonts=uses_fonts(io.BytesIO(picture.content))))
    return items


def keep_embedded(work: Store, content: bytes) -> tuple[str, str]:
    """Returns its key and digest."""
    digest = hashlib.sha256(content).hexdigest()
    work.write(key := f"embedded/{digest}", content)
    return key, digest


def _is_icon(picture: Picture) -> bool:
    sides = sides_of(io.BytesIO(picture.content))
    return sides is not None and min(sides) < SMALLEST_SIDE
