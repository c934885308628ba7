"""Workbooks whose cells are links or hold pictures."""

import io

import pytest
import xlsxwriter

from mediakin.pipeline.job import Access
from tests.support.ingest import write_files
from tests.support.named_pictures import PICTURES, pictures
from tests.support.site import Site

ROW_PIXELS = 400


@pytest.fixture
def read(run, tmp_path):
    """`fill` adds to a sheet, not the first, with a title, a header in row 3 and two rows."""

    def read(fill, header="Photo", **options):
        write_files(tmp_path, {f"my pictures/{name}": it for name, it in PICTURES.items()})
        with xlsxwriter.Workbook(tmp_path / "items.xlsx") as book:
            book.add_worksheet().embed_image("A4", "d.png", picture("d.png"))
            sheet = book.add_worksheet()
            sheet.write("A1", "Our range")
            for row, cells in enumerate([["id", "Title", header], ["a", "Mug"], ["b", "Lamp"]], 2):
                sheet.write_row(row, 0, cells)
                sheet.set_row_pixels(row, ROW_PIXELS)
            fill(sheet)
        return run(tmp_path / "items.xlsx", **options)

    return read


def picture(name, **options):
    return {"image_data": io.BytesIO(PICTURES[name]), **options}


@pytest.mark.parametrize("header", ["Photo", "Vorschau", "Link"])
def test_a_link_gives_the_picture_that_it_points_to(read, header):
    def fill(sheet):
        sheet.write_url("C4", "external:my pictures/a.png", string="View")
        sheet.write_formula("C5", '=HYPERLINK("my pictures/"&A5&".png","View")', value="View")
        sheet.write_url("B4", "https://shop.invalid/mug", string="Mug")

    result = read(fill, header)
    assert pictures(result) == {"a": ["a.png"], "b": ["b.png"]}
    assert result.texts == {"a": "Mug", "b": "Lamp"}
    assert not result.skipped


def test_a_url_that_is_shown_outdoes_its_link_and_an_image_formula_is_fetched(read):
    def fill(sheet):
        sheet.write_url("C4", f"{site.url}/d.png", string=f"{site.url}/a.png")
        sheet.write_formula("C5", f'=_xlfn.IMAGE("{site.url}/b.png")', value="#VALUE!")

    with Site({f"/{name}": it for name, it in PICTURES.items()}) as site:
        result = read(fill, access=Access(private_hosts=(site.host,)))
    assert pictures(result) == {"a": ["a.png"], "b": ["b.png"]}


@pytest.mark.parametrize("header", ["Photo", "Vorschau"])
def test_a_picture_belongs_to_the_row_that_it_lies_in(read, header):
    def fill(sheet):
        sheet.insert_image("C1", "logo.png", picture("d.png", x_scale=0.01, y_scale=0.01))
        sheet.embed_image("C4", "a.png", picture("a.png"))
        sheet.insert_image("C4", "b.png", picture("b.png", y_offset=ROW_PIXELS - 3))
        sheet.insert_image("E5", "c.png", picture("c.png"))
        sheet.embed_image("C7", "d.png", picture("d.png"))

    result = read(fill, header)
    assert pictures(result) == {"a": ["a.png"], "b": ["b.png", "c.png"], "items:3": ["d.png"]}
    assert not result.skipped
