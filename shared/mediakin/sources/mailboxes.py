"""Telling mail from other text, and a mailbox's messages as objects."""

import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import BinaryIO

from mediakin.errors import BadItemError
from mediakin.media.formats import HEAD_BYTES
from mediakin.sources.files import DOCUMENTS, PAGES, extension, named_medium, open_listed
from mediakin.sources.listing import Attachment, Listing, Record
from mediakin.tables.extensions import TABLES
from mediakin.web.packs import Pack
from mediakin.web.seeds import FileRef

# Of a file that is parsed in memory. Mail servers refuse messages long before this.
MAX_DOCUMENT_BYTES = 256 << 20
# Apple Mail's .emlx has the message's length before it, and a property list after it.
APPLE_LENGTH = re.compile(rb"(\d{1,10}) *\r?\n")

# With its time, since not every program escapes a body's line that starts with the word.
_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From \S.{0,300}? \d\d?:\d\d.{0,20} \d{4}\b")
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?[!-9;-~]{1,100}:")
_HEADERS_END = re.compile(rb"\n\n")
_NAME = re.compile(rb"^(?:\xef\xbb\xbf)?([\w-]+):", re.MULTILINE)
# A typed memo has From, To, Date and Subject too.
_BY_PROGRAM = {
    b"message-id",
    b"mime-version",
    b"received",
    b"return-path",
    b"content-type",
    b"newsgroups",
    b"lines",
}
_IDENTITY = re.compile(rb"^(?:message-id|date):\s*(.*)", re.IGNORECASE | re.MULTILINE)
# Thunderbird keeps a deleted message, with this bit set, until the folder is compacted.
_DELETED = re.compile(rb"^X-Mozilla-Status: \w{3}[89a-f]$", re.IGNORECASE | re.MULTILINE)


def is_message(name: str, head: bytes) -> bool:
    head = _with_line_feeds(head)
    if length := APPLE_LENGTH.match(head):
        head = head[length.end() :]
    if not _HEADER.match(head):
        return False
    names = set(_NAME.findall(_headers(head).lower()))
    by_program = len(names & _BY_PROGRAM)
    return by_program + (b"from" in names) > 1 or extension(name) in {"eml", "mht", "mhtml"}


def is_mailbox(head: bytes) -> bool:
    head = _with_line_feeds(head)
    return bool(_SEPARATOR.match(head) and _HEADER.match(head, head.find(b"\n") + 1))


def messages(mailbox: BinaryIO) -> Iterator[bytes]:
    """One that is too large is cut just beyond the limit, and so is refused when it is read."""
    return (it for it in _between_separators(mailbox) if it and not _DELETED.search(_headers(it)))


def holds_messages(listing: Listing, file: FileRef) -> bool:
    """Mail programs name a mailbox after its folder, with any ending or none."""
    if not named_medium(file.source) and extension(file.source) not in DOCUMENTS | PAGES | TABLES:
        # What cannot be opened is reported when it is read as an object.
        with suppress(BadItemError), open_listed(listing.task, file) as content:
            return is_mailbox(content.read(HEAD_BYTES))
    return False


def list_messages(listing: Listing, file: FileRef, name: str, spares: list[str]) -> None:
    """A message's id is the mailbox's and a key, which stays as other messages come and go."""
    found = False
    with open_listed(listing.task, file) as mailbox, Pack(listing.task.job.work) as pack:
        for message in messages(mailbox):
            found, key = True, _key(message)
            source = f"{file.source}/{key}.eml"
            if own_id := listing.claim(f"{name}/{key}", source, [f"{it}/{key}" for it in spares]):
                stored = pack.add(io.BytesIO(message)).as_file(source)
                listing.add(Record(own_id, source, attachments=[Attachment(stored)]))
    if not found:
        listing.task.skip(name, file.source, "holds only deleted messages")


def _between_separators(mailbox: BinaryIO) -> Iterator[bytes]:
    message = bytearray()
    lines = io.TextIOWrapper(mailbox, "latin-1")  # keeps the bytes, and knows every line end
    for text in iter(partial(lines.readline, 1 << 20), ""):
        line = text.encode("latin-1")
        if _SEPARATOR.match(line):
            yield bytes(message)
            message.clear()
        elif len(message) <= MAX_DOCUMENT_BYTES:
            is_escaped = line.startswith(b">") and line.lstrip(b">").startswith(b"From ")
            message += line[1:] if is_escaped else line
    yield bytes(message)


def _with_line_feeds(head: bytes) -> bytes:
    return b"\n".join(head[:HEAD_BYTES].splitlines())


def _headers(message: bytes) -> bytes:
    end = _HEADERS_END.search(message)
    return message[: end.start()] if end else message


def _key(message: bytes) -> str:
    """Not from the whole message if it has an id, since programs write their flags into it."""
    marks = _IDENTITY.findall(_headers(message))
    identity = b" ".join(marks) if len(marks) > 1 else message.strip()
    return hashlib.sha256(identity).hexdigest()[:12]
