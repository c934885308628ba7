import io
import itertools

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image
from sklearn.metrics import adjusted_rand_score

import mediakin
from mediakin.encoders import catalogue
from mediakin.encoders.base import Encoded
from mediakin.media.previews import thumbnail
from mediakin_services.image_clusterer import choosing
from mediakin_services.separator.pdfs import MOST_PAGES, MOST_PICTURES
from tests.support.documents import text_pdf
from tests.support.drawings import SUBJECTS, drawing
from tests.support.media import image_bytes
from tests.support.pages import page_of

SENTENCES = {
    "football": [
        "The striker scored twice in the second half.",
        "The referee sent the goalkeeper off the pitch.",
        "Fans filled the stadium for the cup final.",
        "A late penalty won the team the league.",
    ],
    "baking": [
        "Whisk the eggs and sugar in a large bowl.",
        "Bake the cake in a hot oven for an hour.",
        "Knead the dough, and leave it to rise.",
        "Rub the cold butter into the flour.",
    ],
}


def read_texts(result):
    members = result.collection.objects()
    return {(it.id, item.place): item.text for it in members for item in it.items if item.is_read}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Twelve pages that differ only by their words, and eight drawings."""
    folder = tmp_path_factory.mktemp("scans")
    for topic, sentences in SENTENCES.items():
        for number, pair in enumerate(itertools.combinations(sentences, 2)):
            page_of("\n".join(pair)).save(folder / f"{topic}-{number}.jpg", quality=50)
    for subject, seed in itertools.product(SUBJECTS[:2], range(4)):
        drawing(subject, seed).save(folder / f"{subject}-{seed}.png")
    return folder


def test_pages_group_by_their_words_and_drawings_by_their_look(folder, tmp_path):
    result = mediakin.run(folder, tmp_path / "result", k=4, workers=1)
    assert adjusted_rand_score([it.partition("-")[0] for it in result.ids], result.labels) == 1
    assert "Text was read on 12 pages." in result.info.notes
    assert read_texts(result)["baking-0", ""] == "\n".join(SENTENCES["baking"][:2])
    assert result.search("goalkeeper", n=1)[0].id.startswith("football")

    page_of("Sift the flour, and fold it into the cake batter.").save(added := tmp_path / "new.png")
    grown = mediakin.add(tmp_path / "result", added, workers=1)
    clusters = dict(zip(grown.ids, grown.labels, strict=True))
    assert clusters["new"] == clusters["baking-0"]


def test_nothing_is_read_when_the_user_says_so(folder, tmp_path):
    result = mediakin.run(folder, tmp_path, read_scans=False, workers=1)
    assert list(result.info.media) == ["image"]


def test_every_scanned_page_of_a_pdf_is_read_and_found_with_its_number(tmp_path):
    lines = [
        f"The ferry number {number} leaves the north pier" for number in range(MOST_PICTURES + 2)
    ]
    pages = [page_of((10, 10, line), size=(400, 300)) for line in lines]
    pages[0].save(tmp_path / "scan.pdf", save_all=True, append_images=pages[1:])
    # Its one scanned page is not among those that are sampled for clustering.
    typed = pdfium.PdfDocument(text_pdf(["A page that has a text layer."] * 2 * MOST_PAGES))
    page_of("Quinces ripen late in the walled garden").save(leaf := io.BytesIO(), "PDF")
    typed.import_pages(pdfium.PdfDocument(leaf.getvalue()), index=1)
    typed.save(tmp_path / "typed.pdf")
    page_of("Chapter one").save(tmp_path / "few words.png")

    result = mediakin.run(sorted(tmp_path.iterdir()), tmp_path / "result", workers=1)
    assert read_texts(result) == {
        **{("scan", f"page {number + 1}"): line for number, line in enumerate(lines)},
        ("typed", "page 2"): "Quinces ripen late in the walled garden",
    }
    hit = result.search("walled garden", n=1)[0]
    assert (hit.id, hit.page) == ("typed", 2)


def test_every_page_of_a_tiff_is_read(tmp_path):
    texts = [*SENTENCES["baking"][:2], SENTENCES["football"][1]]
    first, *later = (page_of(f"{text}\n{text}").convert("L") for text in texts)
    first.save(tmp_path / "fax.tif", save_all=True, append_images=later)
    result = mediakin.run(tmp_path / "fax.tif", tmp_path / "result", workers=1)
    assert read_texts(result) == {
        ("fax", f"page {number}"): f"{text}\n{text}" for number, text in enumerate(texts, 1)
    }
    assert result.search("goalkeeper", n=1)[0].page == 3


def test_a_failed_reading_is_reported_and_a_cached_text_needs_none(folder, tmp_path, monkeypatch):
    files = [folder / "baking-0.jpg", folder / "a house-0.png"]
    texts = read_texts(mediakin.run(files, tmp_path / "first", workers=1))
    fault = "import cv2; cv2.findContours = None"
    (tmp_path / "sitecustomize.py").write_text(fault, "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert read_texts(mediakin.run(files, tmp_path / "cached", workers=1)) == texts != {}

    result = mediakin.run(files, tmp_path / "failed", cache=False, workers=1)
    assert [(row.id, row.reason[:12]) for row in result.skipped] == [("baking-0", "was not read")]
    assert len(result.ids) == 2


@pytest.mark.parametrize("name", ["siglip-160", "siglip"])
def test_the_vector_tells_pages_from_other_pictures(name):
    def is_chosen(picture):
        encoded = catalogue.load(name).encode(io.BytesIO(image_bytes(picture)))
        return choosing.may_be_text(name, encoded)

    text = "\n".join(SENTENCES["baking"] * 3)
    assert is_chosen(page_of(text))
    assert is_chosen(page_of(text, paper="#111", ink="#ddd").rotate(90, expand=True))
    assert not any(is_chosen(drawing(subject)) for subject in SUBJECTS)


def test_with_another_encoder_a_plain_background_chooses():
    def is_chosen(picture):
        encoded = Encoded(np.ones((1, 4)), np.zeros((1, 2)), thumbnail(picture))
        return choosing.may_be_text("a folder of the user's", encoded)

    assert is_chosen(page_of("\n".join(SENTENCES["baking"] * 3)))
    assert not is_chosen(Image.radial_gradient("L").convert("RGB"))


def test_the_shipped_vectors_are_those_of_the_phrases():
    cosines = np.sum(np.load(choosing.VECTORS) * choosing.embed_phrases(), axis=1, dtype=float)
    assert cosines.min() > 0.98


def test_a_scan_with_a_stamp_is_read_too(tmp_path):
    document = pdfium.PdfDocument(text_pdf(["Scanned with a telephone on the first of May"]))
    page, image = document[0], pdfium.PdfImage.new(document)
    image.set_bitmap(
        pdfium.PdfBitmap.from_pil(page_of(4 * "Ocelots hunt by night in the forest.\n"))
    )
    image.set_matrix(pdfium.PdfMatrix().scale(*page.get_size()))
    page.insert_obj(image)
    page.gen_content()
    document.save(tmp_path / "stamped.pdf")

    result = mediakin.run(tmp_path / "stamped.pdf", tmp_path / "out", workers=1)

    [hit] = result.search('"ocelots hunt"')
    assert (hit.weak, hit.page) == (False, 1)
