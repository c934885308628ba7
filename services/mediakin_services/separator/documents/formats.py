"""Which reader a document needs, by its first bytes. Each is imported only when it is needed."""

import re
from typing import BinaryIO

from mediakin.errors import BadItemError
from mediakin.sources.mailboxes import MAX_DOCUMENT_BYTES, is_mailbox, is_message
from mediakin.tables import ZIP
from mediakin_services.separator.documents.records import DocumentContent

_OLE = b"\xd0\xcf\x11\xe0"
_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=\{\\rtf)")
_XML = rb"(?:\xef\xbb\xbf)?\s*<\?xml[^>]*>\s*"
_FLAT_OPENDOCUMENT = re.compile(_XML + rb"<office:document\s")
_OFFICE_XML = re.compile(_XML + rb"<\?mso-application\s")


def read_document(content: BinaryIO, name: str, head: bytes) -> DocumentContent | None:
    """None if the file is no document."""
    if is_mailbox(head) or is_message(name, head):
        from mediakin_services.separator.documents.mail import read_mail

        return read_mail(_whole(content))
    if _OFFICE_XML.match(head):
        raise BadItemError("is an Office document in XML: save it as docx, xlsx or pptx")
    rtf = _RTF.match(head)
    if not (rtf or head.startswith((ZIP, _OLE)) or _FLAT_OPENDOCUMENT.match(head)):
        return None
    from mediakin_services.separator.documents import office

    if rtf:
        return office.read_rtf(_whole(content)[rtf.end() :])
    if head.startswith(ZIP):
        return office.read_package(content)
    if head.startswith(_OLE):
        return office.read_compound_file(_whole(content))
    return office.read_flat(_whole(content))


def _whole(content: BinaryIO) -> bytes:
    if content.seek(0, 2) > MAX_DOCUMENT_BYTES:
        raise BadItemError(f"is larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MB: split it")
    content.seek(0)
    return content.read()
