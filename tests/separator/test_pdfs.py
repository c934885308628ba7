import io

import pypdfium2 as pdfium
import pytest
from PIL import Image

from mediakin.pipeline.unread import unread_notes
from mediakin_services.separator.pdfs import MOST_PICTURES
from tests.support.documents import text_pdf
from tests.support.ingest import write_files
from tests.support.media import image_bytes, quadrants, scene, shows_quadrants
from tests.support.office import docx, paragraph


def illustrated(lines, figures, rotation=0):
    """`figures` are (page, picture, left, bottom), each drawn 160 by 120 points."""
    document = pdfium.PdfDocument(text_pdf(lines))
    for number, picture, left, bottom in figures:
        image, page = pdfium.PdfImage.new(document), document[number]
        image.set_bitmap(pdfium.PdfBitmap.from_pil(picture))
        image.set_matrix(pdfium.PdfMatrix().scale(160, 120).translate(left, bottom))
        page.insert_obj(image)
        page.gen_content()
        page.set_rotation(rotation)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


@pytest.fixture
def read(run, tmp_path):
    def read(content):
        result = run(write_files(tmp_path, {"doc.pdf": content, "other.txt": "words"}))
        items = result.objects["doc"].items if "doc" in result.objects else ()
        images = [item for item in items if item.medium == "image"]
        return result, {item.place: Image.open(io.BytesIO(result.content(item))) for item in images}

    return read


def test_a_document_is_its_text_and_figures_without_its_logo(read):
    lines = [f"Page {number} tells of kites on the moor." for number in (1, 2, 3)]
    logos = [(page, scene(1), 400, 20) for page in range(3)]
    result, pictures = read(illustrated(lines, [*logos, (1, quadrants(), 100, 300)]))
    assert result.texts["doc"] == "\n".join(lines)
    assert result.media["doc"] == ["text", "image"]
    assert shows_quadrants(pictures["page 2"])


def test_a_figure_on_a_turned_page_is_upright(read):
    lying = quadrants().rotate(90, expand=True)
    _, pictures = read(illustrated(["A sideways page with a figure."], [(0, lying, 99, 300)], 90))
    assert shows_quadrants(pictures["page 1"])


def test_a_scan_is_its_pages_from_first_to_last(read):
    pages = [scene(seed) for seed in range(30)]
    result, pictures = read(image_bytes(quadrants(), "PDF", save_all=True, append_images=pages))
    assert result.media["doc"] == ["image"] * MOST_PICTURES
    assert shows_quadrants(pictures["page 1"])
    assert "page 31" in pictures


def test_a_long_document_is_read_to_its_end(read):
    result, _ = read(text_pdf([f"These are the words of page {n}." for n in range(1, 201)]))
    assert result.texts["doc"].endswith("page 200.")


def test_a_form_gives_what_was_filled_in_and_who_wrote_it(read):
    fields = [
        b"/FT/Tx/V<FEFF0054006800E9>",
        b"/FT/Ch/Ff 131072/Opt[[(a)(Pots)][(b)(Cups)]]/V(b)",
        b"/FT/Btn/TU(With milk)/V/Yes/AS/Yes/AP<</N<</Yes 11 0 R>>>>",
        b"/FT/Btn/TU(With sugar)/V/Off/AS/Off/AP<</N<</Yes 11 0 R>>>>",
        b"/FT/Tx/V(hidden)/F 2",
        b"/FT/Tx/V(password)/Ff 8192",
    ]
    bodies = [b"/Subtype/Widget/T(f%d)%s" % pair for pair in enumerate(fields)]
    bodies.append(b"/Subtype/FreeText/Contents(Typed on top)")
    objects = b"".join(
        b"%d 0 obj<</Type/Annot/Rect[9 9 99 29]%s>>endobj\n" % it for it in enumerate(bodies, 20)
    )
    objects += b"3 0 obj<</Author(Ann Lee)/CreationDate(D:20240102030405+01'00')>>endobj\n"
    listed = b"[%s]" % b" ".join(b"%d 0 R" % (20 + at) for at in range(len(bodies)))
    form = (
        text_pdf(["Say what you would like to order:"], b"/Info 3 0 R")
        .replace(b"/Type/Catalog", b"/Type/Catalog/AcroForm<</Fields%s>>" % listed)
        .replace(b"/Type/Page/", b"/Type/Page/Annots%s/" % listed)
        .replace(b"trailer", objects + b"trailer")
    )
    [item] = read(form)[0].objects["doc"].items
    assert item.text.splitlines()[1:] == ["Thé", "Cups", "With milk", "Typed on top"]
    assert [fact.text for fact in item.facts] == ["Ann Lee", "2024-01-02T03:04:05"]
    dynamic = form.replace(b"/AcroForm<<", b"/NeedsRendering true/AcroForm<</XFA 11 0 R")
    assert read(dynamic)[0].reasons["doc.pdf"].endswith("print it to a PDF")


LOCK = b"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -1/O(%s)/U(%s)>>" % (b"o" * 32, b"u" * 32)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (text_pdf(["secret"], LOCK), "is an encrypted PDF"),
        (b"%PDF-1.4\ncut short", "is a damaged PDF"),
        (text_pdf([""]), "is a PDF with nothing on its pages"),
    ],
    ids=["encrypted", "damaged", "blank"],
)
def test_an_unreadable_pdf_is_skipped_with_its_reason(read, content, reason):
    assert read(content)[0].reasons == {"doc.pdf": reason}


def test_attached_documents_are_read_and_what_is_not_is_noted(read):
    document = pdfium.PdfDocument(text_pdf(["The offer for the kites is attached."]))
    letter = docx(paragraph("Kites cost 12."), parts={"meta.xml": "<creator>Bo</creator>"})
    for name, content in {"offer.docx": letter, "factur-x.xml": b"<sum>12</sum>"}.items():
        document.new_attachment(name).set_data(content)
    page = document[0]
    pdfium.raw.FPDFPage_CloseAnnot(
        pdfium.raw.FPDFPage_CreateAnnot(page, pdfium.raw.FPDF_ANNOT_TEXT)
    )
    document.save(file := io.BytesIO())
    result, _ = read(file.getvalue())
    own, attached = result.objects["doc"].items
    assert (attached.text, attached.source) == ("Kites cost 12.", f"{own.source}/offer.docx")
    assert not result.objects["doc"].facts
    assert not result.skipped
    assert "attached data files, comments" in next(unread_notes(result.job.work))
    assert not list(unread_notes(read(text_pdf(["A page with nothing besides it."]))[0].job.work))
