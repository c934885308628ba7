"""A table's preview tells what a run then does."""

import io

import pytest

from mediakin.errors import MediakinError
from mediakin.options import Options
from mediakin.sources.preview import preview_table
from tests.support.ingest import ingest, write_files

TABLE = "Stock list;;;;\nSKU;Title;Description;Notiz;Art\n7;Café;Strong;dark roast;drink\n"


def uses(content, **options):
    preview = preview_table(io.BytesIO(content.encode()), "items.csv", Options(**options))
    return {column.header: column.use for column in preview.columns}


def test_cells_are_those_below_the_header_in_any_encoding():
    preview = preview_table(io.BytesIO(TABLE.encode("utf-16")), "items.csv", Options())
    assert [column.cells for column in preview.columns][:2] == [["7"], ["Café"]]


@pytest.mark.parametrize(
    ("options", "expected", "text"),
    [
        ({}, "code text text other other", "Café\nStrong"),
        ({"text_columns": ("Notiz",)}, "code title other text other", "dark roast"),
        ({"ignored_columns": ("description",)}, "code text other other other", "Café"),
        ({"id_column": "Art", "label_column": "Title"}, "code label text other id", "Strong"),
    ],
)
def test_the_uses_are_those_of_a_run(tmp_path, options, expected, text):
    assert " ".join(uses(TABLE, **options).values()) == expected
    table = write_files(tmp_path, {"items.csv": TABLE}) / "items.csv"
    [read] = ingest(tmp_path, table, **options).objects.values()
    assert read.text == text
    assert ("Description" in read.fields) == (expected.split()[2] == "other")


def test_a_misspelt_column_is_not_ignored_in_silence(tmp_path):
    table = write_files(tmp_path, {"items.csv": TABLE}) / "items.csv"
    with pytest.raises(MediakinError, match="has no column 'Descripton'"):
        ingest(tmp_path, table, ignored_columns=("Descripton",))


def test_an_addition_reads_its_own_headers_where_it_lacks_those_of_its_base():
    options = Options(text_columns=("Notiz",))
    preview = preview_table(io.BytesIO(b"text\nA comet\n"), "more.csv", options, adds=True)
    assert preview.columns[0].use == "text"


def test_what_only_the_cells_tell_counts_too():
    assert uses("caption,url\nA cat,https://example.org/1.jpg\n")["url"] == "image"
    assert uses("image,image_url\na.jpg,https://example.org/1.jpg\n")["image_url"] == "other"


def test_only_the_start_of_a_long_table_is_read():
    content = io.BytesIO(b"id,text\n1,a,b\n" + b"2,fine\n" * 500 + b'3,"never closed\n4,x\n')
    preview = preview_table(content, "items.csv", Options())
    assert preview.columns[1].cells == ["fine"] * 5
    assert [problem[:20] for problem in preview.problems] == ["Row 2 has more cells"]
