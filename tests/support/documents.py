"""PDFs of plain text."""

import re


def text_pdf(texts, trailer=b""):
    """A page per text. Readers rebuild the table of offsets, which is left out."""
    pages = [
        b"%d 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents %d 0 R"
        b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        b"%d 0 obj<<>>stream\nBT/F 10 Tf 14 TL 30 764 Td%s ET\nendstream endobj\n"
        % (10 + 2 * page, 11 + 2 * page, 11 + 2 * page, _shown(text))
        for page, text in enumerate(texts)
    ]
    kids = b" ".join(b"%d 0 R" % (10 + 2 * page) for page in range(len(texts)))
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Count %d/Kids[%s]>>endobj\n%strailer<</Root 1 0 R%s>>\n%%%%EOF"
        % (len(texts), kids, b"".join(pages), trailer)
    )


def _shown(text):
    lines = re.sub(r"[\\()]", r"\\\g<0>", text).encode("ascii", "replace").split(b"\n")
    return b"".join(b"(%s)'" % line for line in lines)
