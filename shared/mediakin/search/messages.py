"""The JSON of the gateway's search routes."""

from typing import Annotated

import msgspec

from mediakin.search.query import Hit, Scope

MOST_HITS = 1000
MAX_QUERY_MEGABYTES = 64  # of a request, in which files are a third larger than on disk
TOO_LARGE = (
    f"A query may have {MAX_QUERY_MEGABYTES} MB as JSON, which holds "
    f"{MAX_QUERY_MEGABYTES * 3 // 4} MB of files. Send a shorter recording or a smaller picture."
)


class SentFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A picture, sound or video. `content` is in base64."""

    content: bytes
    name: Annotated[str, msgspec.Meta(max_length=1000)] = "a file"


class SearchRequest(Scope, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Examples, at least one, and which hits are wanted."""

    text: str | tuple[str, ...] = ()
    files: tuple[SentFile, ...] = ()
    like: str | tuple[str, ...] = ()


class SearchReply(msgspec.Struct, frozen=True):
    """The hits, the best first. `query` stands for the examples in feedback."""

    query: str
    hits: list[Hit]


class Feedback(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The ids of the objects that were opened or saved for a query, or are saved no longer."""

    query: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{32}$")]
    opened: tuple[str, ...] = ()
    saved: tuple[str, ...] = ()
    unsaved: tuple[str, ...] = ()
    words: str = ""  # the query's, to list the saved hits by


class SavedHit(msgspec.Struct, frozen=True):
    """An object that was saved as an answer. `words` is empty if the query had none."""

    id: str
    query: str
    words: str


class ImportedLists(msgspec.Struct, frozen=True):
    lists: int
    entries: int
    unknown_ids: int  # entries that wait for their objects to be added
