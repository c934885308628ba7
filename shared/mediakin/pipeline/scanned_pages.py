"""What the separator leaves for the image service of a TIFF's pages, and a PDF's without text.

Only a few of them become pictures. Each of those stands for itself and its neighbours, which are
drawn when they are read, so that workers share the drawing and the result does not grow.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import BinaryIO

import msgspec

from mediakin.encoders.declaration import fingerprint
from mediakin.objects import Item, content_digest
from mediakin.storage.store import Store

FIGURES = "figures/"  # in a job's `work` store, the pictures that were taken out of PDFs


class ScannedPage(msgspec.Struct, frozen=True):
    document: str  # the file's digest
    index: int  # from 0

    @property
    def key(self) -> str:
        return f"scanned/{self.document}"


def page_place(index: int) -> str:
    return f"page {index + 1}"


def leave_pages(
    work: Store, content: BinaryIO, pictures: dict[int, Item], indices: Iterable[int]
) -> None:
    """`pictures` are by the index of their page."""
    content.seek(0)
    digest = content_digest(content)
    content.seek(0)
    work.write(ScannedPage(digest, 0).key, content)
    notes: dict[str, list[ScannedPage]] = {}
    for index in indices:
        nearest = pictures[min(pictures, key=lambda other: abs(other - index))]
        notes.setdefault(_note_key(nearest), []).append(ScannedPage(digest, index))
    for key, pages in notes.items():
        work.write_json(key, pages)


def pages_left(work: Store, picture: Item) -> list[ScannedPage]:
    with suppress(FileNotFoundError):
        return work.read_json(_note_key(picture), list[ScannedPage])
    return []


def _note_key(picture: Item) -> str:
    return f"scanned/{fingerprint(picture.source, picture.digest)}.json"
