"""Outlook's .msg files."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from oxmsg import Message
from oxmsg.recipient import Recipient

from mediakin.errors import BadItemError
from mediakin_services.separator.documents import mail
from mediakin_services.separator.documents.records import (
    DocumentContent,
    Enclosure,
    Picture,
    Properties,
)

_CONTENT_ID = 0x3712  # of a picture that the body shows
_SMTP_ADDRESS = 0x39FE  # within a company, the other address is a path in its directory


def read_outlook(content: bytes) -> DocumentContent:
    message = Message.load(content)
    if message.message_class.upper() == "IPM.NOTE.SMIME":
        raise BadItemError(mail.ENCRYPTED)
    subject = _trimmed(message.subject)
    recipients = ", ".join(map(_address, message.recipients))
    properties = Properties(
        subject,
        sender=mail.addresses(_trimmed(message.sender)),
        recipients=recipients,
        date=message.sent_date,
    )
    for attachment in message.attachments:
        # A signed message is kept whole, as it came.
        if _trimmed(attachment.mime_type) == "multipart/signed" and attachment.file_bytes:
            signed = mail.read_mail(attachment.file_bytes)
            return replace(
                signed, text=mail.with_subject(subject, signed.text), properties=properties
            )
    body = mail.fullest(_bodies(message))
    document = DocumentContent(mail.with_subject(subject, body), properties=properties)
    if not body and not message.attachments:
        document.left_out.append("was read without a body: if it has one, save it as .eml")
    for attachment in message.attachments:
        name = _trimmed(attachment.file_name) or "attachment"
        is_picture = _trimmed(attachment.mime_type).startswith("image/")
        if not (attached := attachment.file_bytes):
            document.left_out.append("was read without an attached Outlook item: save that apart")
        elif is_picture and attachment.properties.str_prop_value(_CONTENT_ID):
            document.pictures.append(Picture(attached))
        else:
            document.enclosures.append(Enclosure(name, attached))
    return document


def _address(recipient: Recipient) -> str:
    address = _trimmed(
        recipient.properties.str_prop_value(_SMTP_ADDRESS) or recipient.email_address
    )
    return address.lower() if "@" in address else _trimmed(recipient.name)


def _bodies(message: Message) -> Iterator[str]:
    with suppress(UnicodeError):
        yield mail.html_text(message.html_body or "")
    with suppress(UnicodeError):
        yield mail.plain_text(_trimmed(message.body))


def _trimmed(text: str | None) -> str:
    return (text or "").replace("\0", "").strip()
