"""The parts of documents that are never read. Nothing failed, so a note tells of them."""

from collections.abc import Iterable, Iterator

from mediakin.storage.store import Store

COMMENTS = "comments"
MARGINS = "page headers and footers"
ATTACHED_DATA = "attached data files"

_FOLDER = "unread"


def mark_unread(work: Store, parts: Iterable[str]) -> None:
    for part in parts:
        (work / _FOLDER).write(part, b"")


def unread_notes(work: Store) -> Iterator[str]:
    if parts := sorted((work / _FOLDER).keys()):
        yield f"These parts of documents are neither clustered nor searched: {', '.join(parts)}."
