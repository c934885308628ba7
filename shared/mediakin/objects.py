"""Objects and their items, as the separator hands them to the other services."""

import hashlib
import io
from typing import BinaryIO, cast

import msgspec

from mediakin.medium import Medium

WAITS_FOR_REFIT = "has only media that the clusters were not fitted on; --refit takes it in"


class Fact(msgspec.Struct, frozen=True, array_like=True):
    """What a file states about itself, such as its date. `tables.values.with_facts` makes them."""

    name: str
    text: str
    type: str


class TableRow(msgspec.Struct, frozen=True, array_like=True):
    """Where in a manifest an object came from."""

    schema: str  # the name under which the collection keeps the manifest's `Schema`
    label: str = ""  # in a frame's index


class Item(msgspec.Struct, frozen=True, omit_defaults=True):
    """One text, picture, recording or video. Its content is one of `text`, `path` and `key`."""

    medium: Medium
    source: str  # the path or URL as the user knows it
    digest: str  # SHA-256 of the content, in hexadecimal
    text: str = ""
    path: str = ""  # a file that is read where it lies
    key: str = ""  # a file in the job's `work` store
    extent: tuple[int, int] | None = None  # offset and length, when `key` packs many files
    place: str = ""  # where it sits in its page or document
    caption: str = ""  # its alt text and caption, which are also in the object's text
    # Not the object's own: a video's sound track, which may well be silent, or a picture that many
    # pages share, which is not shown.
    incidental: bool = False
    # For a text that was heard or read in another item of its object, that item's position.
    origin: int | None = None
    # For spoken words: the character at which each segment starts, and its first and last second.
    times: tuple[tuple[int, float, float], ...] = ()
    whole: str = ""  # the digest of its `WholeText`, if it has one
    truncated: bool = False  # whether even that lacks the text's end
    # A recording's own genre, artist, album and title. For names, and never features.
    tags: tuple[tuple[str, str], ...] = ()
    emphasis: int = 1  # above 1 for a page's outline, which repeats its headings to count more
    facts: tuple[Fact, ...] = ()  # columns of its object, and never features
    uses_fonts: bool = False  # an SVG with text, which looks different on another machine
    document: "Item | None" = None  # where the PDF, Office file or mail lies that it came out of

    @property
    def is_transcript(self) -> bool:
        return self.origin is not None and bool(self.times)

    @property
    def is_read(self) -> bool:
        """Whether it is the text of a scan."""
        return self.origin is not None and not self.times


class MediaObject(msgspec.Struct, frozen=True, omit_defaults=True):
    """A page, listing, post or clip. Only its items become features."""

    id: str
    source: str
    items: tuple[Item, ...] = ()
    title: str = ""
    fields: dict[str, str] = {}  # a manifest's other columns
    links: tuple[str, ...] = ()
    table_row: TableRow | None = None

    @property
    def facts(self) -> list[Fact]:
        """Where several items state one, the first counts."""
        first: dict[str, Fact] = {}
        for item in self.items:
            for fact in item.facts:
                first.setdefault(fact.name, fact)
        return list(first.values())

    @property
    def documents(self) -> list[Item]:
        return list(dict.fromkeys(item.document for item in self.items if item.document))

    @property
    def text(self) -> str:
        said_once = (item for item in self.items if item.emphasis == 1)
        return "\n".join(item.text for item in said_once if item.medium == "text")


class Skipped(msgspec.Struct, frozen=True):
    """An input that was left out: a row of skipped.csv."""

    id: str
    source: str
    reason: str


def content_digest(file: BinaryIO) -> str:
    """`Item.digest` for a file that stands at its start."""
    return hashlib.file_digest(cast(io.BufferedReader, file), "sha256").hexdigest()
