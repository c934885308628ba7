"""What the separator's listing leaves to the crawler and to the readers of pages."""

from typing import BinaryIO

import msgspec

from mediakin.objects import Item, TableRow
from mediakin.storage.items import open_item
from mediakin.storage.store import Store

KEY = "web/seeds.json"


class FileRef(msgspec.Struct, frozen=True, omit_defaults=True):
    """A file that is read where it lies (`path`), or from the job's `work` store (`key`)."""

    source: str
    path: str = ""
    key: str = ""
    extent: tuple[int, int] | None = None

    def open(self, work: Store) -> BinaryIO:
        item = Item("text", self.source, "", path=self.path, key=self.key, extent=self.extent)
        return open_item(item, work)


class PageSeed(msgspec.Struct, frozen=True, omit_defaults=True):
    """A line of a URL list, or a manifest's row that has nothing but a URL."""

    url: str
    id: str = ""  # empty for the page's URL
    title: str = ""
    fields: dict[str, str] = {}
    table_row: TableRow | None = None


class SavedPage(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    file: FileRef
    files: dict[str, FileRef] = {}  # those that it uses and may read, by their path from the page


class Seeds(msgspec.Struct):
    sites: list[str] = []  # start pages and sitemaps, which only their content tells apart
    sitemaps: list[FileRef] = []
    pages: list[PageSeed] = []
    media: list[str] = []
    saved: list[SavedPage] = []
    warcs: list[FileRef] = []

    @property
    def has_urls(self) -> bool:
        return bool(self.sites or self.sitemaps or self.pages or self.media)

    @property
    def has_pages(self) -> bool:
        return bool(self.sites or self.sitemaps or self.pages or self.saved or self.warcs)

    def write(self, work: Store) -> None:
        if self.has_urls or self.has_pages:
            work.write_json(KEY, self)

    @classmethod
    def read(cls, work: Store) -> "Seeds":
        return work.read_json(KEY, cls)
