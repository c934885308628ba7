import pytest
from PIL import Image

from mediakin_services.image_clusterer.ocr import QUICK, THOROUGH, read_text
from tests.support.pages import page_of

NOTE = """The harbour master closed the quay on Friday,
since a gale had broken two of the moorings.
Order AX-4471 is late."""


@pytest.mark.parametrize("degrees", [0, 7, -30, 90, 180, 270])
def test_a_page_is_read_whichever_way_it_is_turned(degrees):
    page = page_of(NOTE).rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor="white")
    assert read_text(page, QUICK) == NOTE


@pytest.mark.parametrize(
    ("block", "look"),
    [
        (NOTE, {"paper": "#111", "ink": "#ddd"}),
        (NOTE, {"size": (1920, 1080), "type_size": 13}),
        ((40, 1245, NOTE), {"size": (500, 2600), "type_size": 14}),
    ],
    ids=["dark", "small print", "across two tiles"],
)
def test_screenshots_are_read(block, look):
    assert read_text(page_of(block, **look), QUICK) == NOTE


def test_large_print_is_read_as_whole_lines():
    line = "The ferry number 11 leaves the north pier"
    assert read_text(page_of((10, 10, line), size=(400, 90)).resize((3200, 720)), QUICK) == line


def test_columns_are_read_one_after_the_other_and_broken_words_are_joined():
    title = "A long title that runs across both columns of the page"
    left = "The first column starts here\nand goes on to an exam-\nple of a broken word."
    right = "The second column is next\nand has nothing more to say\nuntil its very last line."
    page = page_of((60, 30, title), (30, 90, left), (340, 90, right))
    assert read_text(page, THOROUGH) == "\n".join([title, left.replace("-\n", ""), right])


@pytest.mark.parametrize("size", [(1, 1), (3000, 1), (200, 200)])
def test_a_blank_picture_of_any_shape_has_no_text(size):
    assert read_text(Image.new("RGB", size), QUICK) == ""
