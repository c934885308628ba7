"""Outlook's .msg files."""

from collections.abc import Iterator
from contextlib import suppress

from oxmsg import Message

from mediakin.errors import BadItemError
from mediakin_services.separator.documents import mail
from mediakin_services.separator.documents.records import Document, Enclosure, Picture, Properties

_CONTENT_ID = 0x3712  # of a picture that the body shows


def read_outlook(content: bytes) -> Document:
    message = Message.load(content)
    if message.message_class.upper() == "IPM.NOTE.SMIME":
        raise BadItemError(mail.ENCRYPTED)
    subject = _trimmed(message.subject)
    recipients = ", ".join(_trimmed(it.email_address) for it in message.recipients)
    properties = Properties(
        subject,
        sender=mail.addresses(_trimmed(message.sender)),
        recipients=mail.addresses(recipients),
        date=message.sent_date,
    )
    body = mail.fullest(_bodies(message))
    document = Document(mail.with_subject(subject, body), properties=properties)
    if not body and not message.attachments:
        document.left_out.append("was read without a body: if it has one, save it as .eml")
    for attachment in message.attachments:
        name = _trimmed(attachment.file_name) or "attachment"
        if not (attached := attachment.file_bytes):
            document.left_out.append("was read without an attached Outlook item: save that apart")
        elif attachment.properties.str_prop_value(_CONTENT_ID) and _trimmed(
            attachment.mime_type
        ).startswith("image/"):
            document.pictures.append(Picture(attached))
        else:
            document.enclosures.append(Enclosure(name, attached))
    return document


def _bodies(message: Message) -> Iterator[str]:
    with suppress(UnicodeError):
        yield mail.html_text(message.html_body or "")
    with suppress(UnicodeError):
        yield mail.plain_text(_trimmed(message.body))


def _trimmed(text: str | None) -> str:
    return (text or "").replace("\0", "").strip()
