"""A page on its way to becoming an object."""

import msgspec

from mediakin.objects import TableRow
from mediakin.web.seeds import FileRef
from mediakin_services.separator.blocks import Block


class ListedPage(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    file: FileRef  # its source is the URL at which it was found, or a saved page's path
    is_html: bool = True  # a listed URL may as well be a picture or a PDF
    charset: str = ""
    named: bool = False  # the id is the user's, so the page stays even if it is a copy
    title: str = ""
    fields: dict[str, str] = {}
    saved_files: dict[str, FileRef] | None = None  # None unless the page is a saved one
    table_row: TableRow | None = None


class Reading(msgspec.Struct, frozen=True, omit_defaults=True):
    page: ListedPage
    title: str = ""
    canonical: str = ""
    blocks: list[Block] = []
    outline: str = ""
