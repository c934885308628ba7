"""What the listing knows of an object before any of its files has been read."""

import msgspec

from mediakin.medium import Medium
from mediakin.web.seeds import FileRef


class Attachment(msgspec.Struct, frozen=True, omit_defaults=True):
    file: FileRef  # with neither path nor key, its source is a URL that the crawler fetches
    expected: Medium | None = None  # what its column or extension promises

    @property
    def is_remote(self) -> bool:
        return not (self.file.path or self.file.key)


class Record(msgspec.Struct, omit_defaults=True):
    id: str
    source: str
    text: str = ""
    attachments: list[Attachment] = []
    title: str = ""
    fields: dict[str, str] = {}
