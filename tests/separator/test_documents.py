import inspect
import io
import random
import re
import zipfile
from pathlib import Path

import anydoc
import openpyxl
import pytest
import xlsxwriter
from PIL import Image

from mediakin.collection.whole_texts import WholeText
from mediakin.errors import BadItemError, MediakinError
from mediakin.options import Options
from mediakin.sources.needed import files_needed
from mediakin_services.separator.documents import packages
from mediakin_services.separator.documents.formats import read_document
from mediakin_services.separator.sampling import MOST_PICTURES
from tests.support.ingest import write_files, zip_bytes
from tests.support.media import image_bytes, quadrants, scene
from tests.support.office import compound_file, docx, epub, opendocument, paragraph, pptx
from tests.support.site import Reply, Site, crawl

# Saved by LibreOffice 7.4. Each holds WORDS and one picture, and was written by Ann Lee.
SAVED = Path(__file__).with_name("libreoffice.zip")
WORDS = ["Tea – déjà vu 茶", "Black tea with milk", "Pots", "Cups"]
LETTER = docx(paragraph("Kites fly over the moor."))


def picture(seed):
    return image_bytes(scene(seed).resize((160, 120)))


def read(content, name="file"):
    return read_document(io.BytesIO(content), name, content[:16_384])


def facts(member):
    return {fact.name: fact.text for item in member.items for fact in item.facts}


def pages(result, object_id):
    """The text of each page that search knows, by its number."""
    key = result.objects[object_id].items[0].whole
    whole = result.job.collection.whole_texts.read_json(key, WholeText)
    ends = [start for start, _ in whole.pages[1:]] + [None]
    marks = zip(whole.pages, ends, strict=True)
    return {number: whole.text[start:end].strip() for (start, number), end in marks}


def test_what_libreoffice_saves_gives_the_same_words_in_every_format(run):
    result = run(SAVED)
    kinds = "docx doc odt fodt rtf epub pptx ppt odp xlsx xls ods"
    assert sorted(result.objects) == sorted(kinds.split())
    assert not result.skipped
    for kind, member in result.objects.items():
        assert member.text.split() == " ".join(WORDS).split(), kind
        assert result.media[kind] == (["text"] if kind == "xls" else ["text", "image"]), kind
        assert member.title == ""
    authors = {kind: facts(member).get("author") for kind, member in result.objects.items()}
    assert authors == dict.fromkeys(authors, "Ann Lee") | {"rtf": None}


def test_slides_keep_their_numbers_and_lose_their_logo(run, tmp_path):
    slides = [("One", "logo.png"), ("", "logo.png"), ("Three", "logo.png", "kite.png"), ("Four",)]
    deck = pptx(slides, {"logo.png": picture(1), "kite.png": picture(2)})
    frame = "<draw:frame><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame>"
    drawn = f'<draw:page draw:name="a">{frame}</draw:page><draw:page draw:name="b"/>'
    other = opendocument("presentation", drawn.format("One") + drawn.format("Three"))
    result = run(write_files(tmp_path, {"deck.pptx": deck, "other.odp": other}))
    assert pages(result, "deck") == {1: "One", 3: "Three", 4: "Four"}
    assert pages(result, "other") == {1: "One", 3: "Three"}
    [kite] = result.objects["deck"].items[1:]
    assert (kite.place, result.content(kite)) == ("page 3", picture(2))


@pytest.mark.parametrize(("stated", "expected"), [(2, ["One\n", "Two"]), (3, []), (1, [])])
def test_a_text_has_pages_only_if_its_breaks_agree_with_its_page_count(stated, expected):
    body = paragraph("One") + paragraph("Two", before="<w:lastRenderedPageBreak/>")
    word = docx(body, parts={"docProps/app.xml": f"<P><Pages>{stated}</Pages></P>"})
    body = "<text:p>One</text:p><text:p><text:soft-page-break/>Two</text:p>"
    writer = opendocument("text", body, parts={"meta.xml": f'<m page-count="{stated}"/>'})
    for document in map(read, (word, writer)):
        assert (document.text, document.pages) == ("One\nTwo", expected)


def test_a_long_book_is_searchable_in_the_order_of_its_chapters(run, tmp_path):
    chapters = [f"Chapter {number}. " + "The kite rose. " * 500 for number in range(20)]
    result = run(write_files(tmp_path, {"book.epub": epub("Kites", chapters)}))
    book = result.objects["book"]
    whole = result.job.collection.whole_texts.read_json(book.items[0].whole, WholeText)
    assert whole.text.split() == " ".join(chapters).split()
    assert book.title == "Kites"


def test_a_footnote_follows_its_paragraph_and_a_link_is_its_words():
    note = "<text:note><text:note-body><text:p>Assam</text:p></text:note-body></text:note>"
    link = '<text:a xlink:href="https://example.org/">milk</text:a>'
    body = f"<text:p>Tea{note} with {link}</text:p><text:p>Cups</text:p>"
    assert read(opendocument("text", body)).text == "Tea with milk\nAssam\nCups"


def test_what_a_reader_does_not_see_is_left_out():
    deleted = "<w:p><w:del><w:r><w:delText>Gone</w:delText></w:r></w:del></w:p>"
    assert read(docx(deleted + paragraph("Tea"))).text == "Tea"
    for mark in ("<w:vanish/>", "<w:vanish />", '<w:vanish w:val="true"/>'):
        unseen = paragraph("Secret", before=f"<w:rPr>{mark}</w:rPr>")
        seen = paragraph("Tea", before='<w:rPr><w:vanish w:val="0"/></w:rPr>')
        assert read(docx(unseen + seen)).text == "Tea"
    comment = "<office:annotation><text:p>Is it?</text:p></office:annotation>"
    assert read(opendocument("text", f"<text:p>Black t{comment}ea</text:p>")).text == "Black tea"
    sheet = (
        '<table:table table:name="{0}" table:style-name="{0}"><table:table-row><table:table-cell>'
        "<text:p>{0}</text:p></table:table-cell></table:table-row></table:table>"
    )
    hidden = '<style:table-properties table:display="false"/>'
    style = f'<style:style style:name="Pay">{hidden}</style:style>'
    book = opendocument("spreadsheet", sheet.format("Pay") + sheet.format("Tea"), style)
    assert read(book).text == "Tea"


def test_pictures_are_sampled_without_icons_and_those_not_read_are_reported(run, tmp_path):
    pictures = {f"{seed}.png": (picture(seed), f"IMG_{seed}.png") for seed in range(20)}
    pictures |= {"icon.png": (image_bytes(scene(1).resize((40, 40))), "Picture 3")}
    pictures |= {"chart.emf": (b"\1\0\0\0 EMF", ""), "last.png": (picture(20), "A red kite")}
    result = run(write_files(tmp_path, {"a.docx": docx(paragraph("Kites"), pictures)}))
    _, *kept = result.objects["a"].items
    assert len(kept) == MOST_PICTURES
    assert [result.content(item) for item in (kept[0], kept[-1])] == [picture(0), picture(20)]
    assert result.texts["a"].split() == ["Kites", "A", "red", "kite"]
    assert kept[-1].caption == "A red kite"
    assert result.reasons["a.docx"].startswith("was read without 1 of its pictures")


def test_documents_are_read_from_cells_zips_uploads_and_urls(run, tmp_path):
    files = {"a.docx": LETTER, "list.csv": "id,file\nrow,a.docx", "b.zip": zip_bytes({"b": LETTER})}
    write_files(tmp_path, files)
    sources = tmp_path / "list.csv", tmp_path / "b.zip", "upload:c.pdf"
    texts = run(*sources, uploads={"c.pdf": LETTER}, isolate_items=True).texts
    assert texts == dict.fromkeys(["row", "b", "c"], "Kites fly over the moor.")
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
    with Site({"/get": Reply(LETTER, headers={"Content-Type": kind})}) as site:
        fetched = crawl(tmp_path, url := f"{site.url}/get", allow=[site])
    assert fetched.texts == {url: "Kites fly over the moor."}


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_workbook_in_a_folder_is_one_object(run, tmp_path):
    files = {"budget.xlsx": workbook(["Cost", "May"], ["Kites", 12]), "a.docx": LETTER}
    assert run(write_files(tmp_path, files)).texts["budget"] == "Cost\tMay\nKites\t12"


def test_a_named_workbook_is_a_document_only_among_documents_and_if_it_lists_nothing(run, tmp_path):
    files = {"budget.xlsx": workbook(["Cost", "May"], ["Kites", 12]), "a.docx": LETTER, "b": LETTER}
    write_files(tmp_path, files | {"list.xlsx": workbook(["id", "text"], ["row", "Tea"])})
    assert sorted(run(*tmp_path.iterdir()).objects) == ["a", "b", "budget", "row"]
    budget = tmp_path / "budget.xlsx"
    assert files_needed(str(budget), Options()).relative == [budget]
    with pytest.raises(MediakinError, match="--text-column"):
        run(budget, tmp_path / "list.xlsx")


def test_a_workbook_that_is_alone_in_its_folder_is_rows_if_it_lists_objects(run, tmp_path):
    write_files(tmp_path, {"a/list.xlsx": workbook(["id", "text"], ["row", "Tea"])})
    write_files(tmp_path, {"b/budget.xlsx": workbook(["Cost", "May"])})
    assert run(tmp_path / "a", tmp_path / "b").texts == {"row": "Tea", "budget": "Cost\tMay"}


def test_a_sheet_gives_its_visible_cells_however_far_apart():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["Green\r\ntea", None, "Hidden", "Hidden", "_x000D_"])
        sheet.set_column("C:D", options={"hidden": True})
        sheet.write("A2", "Hidden")
        sheet.set_row(1, options={"hidden": True})
        sheet.merge_range("A3:B4", "Pots", book.add_format())
        sheet.write("E4", 12.5, book.add_format({"num_format": "0.00"}))
        sheet.write("XFD1000000", "Cups")
    assert read(file.getvalue()).text == "Green tea\t_x000D_\nPots\n12.50\nCups"


def test_no_document_is_sent_to_the_parsers_hosted_service():
    """Only anydoc's functions in Python can reach it. Its compiled ones link to no socket."""
    source = "".join(it.read_text() for it in Path(packages.__file__).parents[2].rglob("*.py"))
    used = set(re.findall(r"\banydoc\.(\w+)", source))
    assert "to_document" in used
    assert not [name for name in used if inspect.isfunction(getattr(anydoc, name))]
    assert "from anydoc" not in source


LOCKED = (
    '<manifest xmlns="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">'
    "<file-entry><encryption-data/></file-entry></manifest>"
)
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (compound_file({"EncryptedPackage": b"x"}), "without one"),
        (opendocument("text", "", parts={"META-INF/manifest.xml": LOCKED}), "without one"),
        (zip_bytes({"encrypted-package": "x"}), "without one"),
        (epub("A", ["a"], {"META-INF/encryption.xml": '<m Algorithm="aes128-cbc"/>'}), "DRM"),
        (LETTER[:-40], "damaged"),
        (compound_file({"VisioDocument": b"x"}), "save it as PDF"),
        (zip_bytes({"Index/Document.iwa": "x"}), "as PDF"),
        (b'<?xml version="1.0"?>\n<?mso-application progid="Word.Document"?><a/>', "as docx"),
        (pptx([]), "no slides"),
        (docx("<w:sdt>" * 1000 + "</w:sdt>" * 1000), "too deeply nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(content, reason):
    with pytest.raises(BadItemError, match=reason):
        read(content)


def test_a_part_beyond_the_limit_is_never_unpacked(monkeypatch):
    monkeypatch.setattr(packages, "MAX_PART_BYTES", 5000)
    with pytest.raises(BadItemError, match="too large"):
        read(docx(" " * 5001))
    document = read(docx(paragraph("Tea"), {"huge.png": (bytes(5001), "")}))
    assert document.text.strip() == "Tea"
    assert document.left_out == ["was read without word/media/huge.png, which is too large"]


def test_a_repeated_cell_is_read_once():
    table = (
        '<table:table><table:table-row table:number-rows-repeated="99">'
        '<table:table-cell table:number-columns-repeated="999"><text:p>Tea</text:p>'
        "</table:table-cell></table:table-row></table:table>"
    )
    assert read(opendocument("spreadsheet", table)).text == "Tea"


def test_entities_are_not_expanded():
    bomb = f'<!DOCTYPE a [<!ENTITY e0 "ha">{ENTITIES}]><a><creator>&e12;</creator></a>'
    document = read(docx(paragraph("Tea"), parts={"docProps/core.xml": bomb}))
    assert (document.text, document.properties.author) == ("Tea", "")


def test_a_damaged_file_is_read_or_refused_with_a_reason():
    generator = random.Random(0)
    with zipfile.ZipFile(SAVED) as saved:
        contents = [saved.read(name) for name in saved.namelist()]
    outcomes = set()
    for content in map(bytearray, contents * 10):
        for _ in range(3):
            content[generator.randrange(8, len(content))] = generator.randrange(256)
        try:
            outcomes.add(type(read(bytes(content))).__name__)
        except BadItemError as error:
            outcomes.add(str(error).partition(":")[0])
    assert {"DocumentContent", "is a damaged or incomplete document"} <= outcomes


def test_a_tiff_gives_its_pages_but_not_its_thumbnail(run, tmp_path):
    later = [scene(seed).resize((80, 60)) for seed in range(20)]
    small = quadrants().resize((16, 12))
    small.encoderinfo = {"tiffinfo": {254: 1}}
    files = {
        "fax.tif": image_bytes(quadrants(), "TIFF", save_all=True, append_images=later),
        "photo.tif": image_bytes(quadrants(), "TIFF", save_all=True, append_images=[small]),
    }
    result = run(write_files(tmp_path, files))
    assert result.media == {"fax": ["image"] * MOST_PICTURES, "photo": ["image"]}
    last = result.objects["fax"].items[-1]
    assert last.place == "page 21"
    assert Image.open(io.BytesIO(result.content(last))).size == (80, 60)
