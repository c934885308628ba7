"""The files that are attached to a PDF, as those of a portfolio are."""

import pypdfium2 as pdfium

from mediakin.pipeline.unread import ATTACHED_DATA
from mediakin.sources.files import DOCUMENTS, extension, named_medium
from mediakin.sources.mailboxes import MAX_DOCUMENT_BYTES
from mediakin.tables.extensions import WORKBOOKS
from mediakin_services.separator.documents.records import DocumentContent, Enclosure

TOO_LARGE = f"was read without its attachments beyond {MAX_DOCUMENT_BYTES >> 20} MB"
DAMAGED = "was read without an attachment that is damaged"


def attached_files(document: pdfium.PdfDocument) -> DocumentContent:
    found, size = DocumentContent(), 0
    for index in range(document.count_attachments()):
        try:
            attachment = document.get_attachment(index)
            name = attachment.get_name()
            # An invoice's XML or a printer's settings would group documents by their maker.
            if not named_medium(name) and extension(name) not in DOCUMENTS | WORKBOOKS:
                found.unread.add(ATTACHED_DATA)
                continue
            content = attachment.get_data()
        except (pdfium.PdfiumError, UnicodeError):
            found.left_out.append(DAMAGED)
            continue
        if (size := size + len(content)) > MAX_DOCUMENT_BYTES:
            found.left_out.append(TOO_LARGE)
            break
        found.enclosures.append(Enclosure(name, bytes(content)))
    return found
