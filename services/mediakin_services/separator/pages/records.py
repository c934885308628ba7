"""A page on its way to becoming an object."""

import msgspec

from mediakin.web.seeds import FileRef


class Page(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    file: FileRef  # its source is the URL at which it was found, or a saved page's path
    is_html: bool = True  # a listed URL may as well be a picture or a PDF
    charset: str = ""
    named: bool = False  # the id is the user's, so the page stays even if it is a copy
    title: str = ""
    fields: dict[str, str] = {}
    saved_files: dict[str, FileRef] | None = None  # None unless the page is a saved one


class Content(msgspec.Struct, frozen=True, omit_defaults=True):
    """A picture's or recording's file, or the reason why there is none."""

    file: FileRef
    digest: str = ""
    sides: tuple[int, int] | None = None  # in pixels
    failure: str = ""


class Block(msgspec.Struct, frozen=True, omit_defaults=True):
    """A paragraph, heading or table row; or a picture or recording, whose text is its alt text."""

    place: str
    text: str
    links: tuple[str, ...] = ()
    is_link: bool = False  # all or nearly all of it leads to other pages
    is_heading: bool = False
    caption: str = ""
    urls: tuple[str, ...] = ()  # a medium's versions, until one has become its `content`
    content: Content | None = None
    is_stock: bool = False  # many pages show this picture or recording


class Reading(msgspec.Struct, frozen=True, omit_defaults=True):
    page: Page
    title: str = ""
    canonical: str = ""
    blocks: list[Block] = []
    outline: str = ""
