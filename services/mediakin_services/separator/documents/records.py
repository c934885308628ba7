"""What a reader finds in a document, whatever its format."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple


class Picture(NamedTuple):
    content: bytes
    page: int | None = None  # from 0
    caption: str = ""


class Enclosure(NamedTuple):
    """A file within a document: an attachment, or a recording on a slide."""

    name: str
    content: bytes

    @property
    def plain_name(self) -> str:
        """The sender chose the name, and it may be a path or hold anything."""
        name = self.name.replace("\\", "/").rpartition("/")[2]
        return "".join(filter(str.isprintable, name))[-200:].strip(". ") or "attachment"


@dataclass
class Properties:
    title: str = ""
    author: str = ""
    sender: str = ""
    recipients: str = ""
    date: datetime | None = None

    @property
    def facts(self) -> dict[str, str | datetime | None]:
        return {name: value for name, value in vars(self).items() if name != "title"}


@dataclass
class DocumentContent:
    text: str = ""
    pages: list[str] = field(default_factory=list)  # or slides; empty if the file does not tell
    pictures: list[Picture] = field(default_factory=list)
    enclosures: list[Enclosure] = field(default_factory=list)
    properties: Properties = field(default_factory=Properties)
    left_out: list[str] = field(default_factory=list)  # reasons for skipped.csv
    unread: set[str] = field(default_factory=set)  # of `pipeline.unread`, those that it may have
