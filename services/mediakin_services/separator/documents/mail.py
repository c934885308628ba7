"""An email as its reader sees it: subject, body, pictures and attachments, and no headers."""

import codecs
import io
import mimetypes
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email.headerregistry import HeaderRegistry
from email.message import Message
from email.parser import BytesParser
from email.policy import EmailPolicy
from email.utils import getaddresses, parsedate_to_datetime
from itertools import count, islice
from typing import Any, cast

from w3lib.encoding import resolve_encoding

from mediakin.errors import BadItemError
from mediakin.sources.mailboxes import APPLE_LENGTH, is_mailbox, messages
from mediakin.words.decoding import open_text
from mediakin_services.separator.blocks import page_text
from mediakin_services.separator.documents.records import (
    DocumentContent,
    Enclosure,
    Picture,
    Properties,
)

MAX_PARTS = 2000
MAX_HEADER_CHARACTERS = 8000  # decoding a header takes time with the square of its length
UNSPLIT = "is a mailbox, read as one object: for one per message, name it as a source, as .mbox"
ENCRYPTED = "is an encrypted message: save it decrypted from your mail program"

_ENCRYPTED_TYPES = {"multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"}
# What a mail program acts on and does not show.
_UNSHOWN_TYPES = re.compile(
    r"application/(?:(?:x-)?pkcs7-signature|pgp-(?:signature|keys)|applefile)"
    r"|message/(?:global-)?(?:delivery-status|disposition-notification)"
    r"|text/(?:rfc822-headers|css)"
)
_BODY_SUBTYPES = {"plain", "html", "related", "mixed", "alternative"}
_PGP_MESSAGE = "-----BEGIN PGP MESSAGE-----"
_REPLY_PREFIX = re.compile(r"\A(?:(?:re|fwd?|aw|wg|sv|tr|rv)\s?:\s*)+", re.IGNORECASE)
# How the plain version of an HTML message spells its links and pictures.
_PLAIN_MARKUP = re.compile(r"<(?:https?|mailto):[^\s<>]*+>|\[(?:cid:|image: )[^\[\]\n]*+\]")
_URL = re.compile(r"https?://\S+")


class _Policy(EmailPolicy):
    """Headers as plain text, since the parsers of structured ones fail on real mail."""

    header_factory = HeaderRegistry(use_default_map=False)

    def header_fetch_parse(self, name: str, value: str) -> Any:
        return super().header_fetch_parse(name, value[:MAX_HEADER_CHARACTERS].strip())


def read_mail(content: bytes) -> DocumentContent:
    if is_mailbox(content):
        # Only a mailbox that is one object, as in a manifest's cell, comes here unsplit.
        first = list(islice(messages(io.BytesIO(content)), MAX_PARTS))
        if len(first) != 1:
            enclosures = [Enclosure(f"{number}.eml", it) for number, it in enumerate(first, 1)]
            return DocumentContent(enclosures=enclosures, left_out=[UNSPLIT])
        content = first[0]
    if length := APPLE_LENGTH.match(content):
        content = content[length.end() :][: int(length[1])]
    try:
        message = _parsed(content.removeprefix(codecs.BOM_UTF8))
        document = DocumentContent(properties=_properties(message))
        document.text = _message_text(message, document)
    except RecursionError as error:
        raise BadItemError("is a message whose parts are nested too deeply") from error
    return document


def with_subject(subject: str, body: str) -> str:
    return f"{_REPLY_PREFIX.sub('', subject)}\n{body}"


def html_text(html: str) -> str:
    # The byte order mark overrules a `<meta charset>` from before the mail program recoded it.
    return page_text(html.encode("utf-8-sig", "replace"))


def plain_text(text: str) -> str:
    if text.lstrip().startswith(_PGP_MESSAGE):
        raise BadItemError(ENCRYPTED)
    return _PLAIN_MARKUP.sub("", text.replace("\r\n", "\n"))


def fullest(versions: Iterable[str]) -> str:
    """Of a body's versions, one may only say to look at the other."""
    return max(versions, key=lambda text: sum(map(str.isalpha, _URL.sub("", text))), default="")


def addresses(header: str) -> str:
    """Without names, which each mail program spells in its own way."""
    found = [address.lower() for _, address in getaddresses([header]) if "@" in address]
    return ", ".join(found) or header


def _parsed(content: bytes) -> Message:
    parts = count()

    def part(policy: Any = None) -> Message:
        if next(parts) > MAX_PARTS:
            raise BadItemError(f"is a message of more than {MAX_PARTS:,} parts")
        return Message(policy)

    return cast(Message, BytesParser(part, policy=cast(Any, _Policy())).parsebytes(content))


def _properties(message: Message) -> Properties:
    # Still encoded, since a comma in a decoded name would part it in two.
    raw = {name.lower(): value for name, value in message.raw_items()}
    sender, recipients = (
        addresses(raw[name][:MAX_HEADER_CHARACTERS])
        if "@" in raw.get(name, "") and raw[name].isascii()
        else addresses(_header(message, name))
        for name in ("from", "to")
    )
    found = Properties(_header(message, "subject"), sender=sender, recipients=recipients)
    with suppress(ValueError, OverflowError):
        found.date = parsedate_to_datetime(_header(message, "date"))
    return found


def _header(message: Message, name: str) -> str:
    return " ".join(str(message.get(name, "")).split())


def _message_text(message: Message, document: DocumentContent) -> str:
    return with_subject(_header(message, "subject"), _text(message, document))


def _text(part: Message, document: DocumentContent) -> str:
    """The part's words. Its pictures and attachments go to the document."""
    kind, name = part.get_content_type(), part.get_filename() or ""
    if kind in _ENCRYPTED_TYPES:
        raise BadItemError(ENCRYPTED)
    if _UNSHOWN_TYPES.fullmatch(kind):
        return ""
    if part.is_multipart():
        texts = _texts(part, document)
        return fullest(texts) if kind == "multipart/alternative" else "\n".join(texts)
    content = cast(bytes, part.get_payload(decode=True))
    is_attached = part.get_content_disposition() == "attachment"
    # A multipart whose boundary is missing is shown as text.
    is_text = kind in {"text/plain", "text/html"} or part.get_content_maintype() == "multipart"
    if is_text and not (is_attached or name):
        text = _decoded(content, part.get_content_charset())
        return html_text(text) if kind == "text/html" else plain_text(_unflowed(text, part))
    if kind.startswith("image/") and not is_attached and ("content-id" in part or not name):
        document.pictures.append(Picture(content))
    elif content:
        name = name or f"attachment{mimetypes.guess_extension(kind) or ''}"
        document.enclosures.append(Enclosure(name, content))
    return ""


def _texts(part: Message, document: DocumentContent) -> Iterator[str]:
    is_forwarded = part.get_content_maintype() == "message"
    is_alternative = part.get_content_subtype() == "alternative"
    for inner in cast(list[Message], part.get_payload()):
        if is_alternative and inner.get_content_subtype() not in _BODY_SUBTYPES:
            continue  # the same again, for a calendar or a watch
        try:
            yield (_message_text if is_forwarded else _text)(inner, document)
        except BadItemError as error:
            document.left_out.append(f"was read without a part that {error}")


def _decoded(content: bytes, charset: str | None) -> str:
    with suppress(UnicodeError, LookupError):
        # As browsers read the names. Mail that claims to be ASCII often is not.
        if charset and "ascii" not in charset and (encoding := resolve_encoding(charset)):
            return content.decode(encoding)
    with open_text(io.BytesIO(content), errors="replace") as text:
        return text.read()


def _unflowed(text: str, part: Message) -> str:
    """RFC 3676: with DelSp, a line may break within a word."""
    return re.sub(r" \r?\n", "", text) if str(part.get_param("delsp")).lower() == "yes" else text
