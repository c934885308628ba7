import openpyxl
import pytest

from mediakin import MediakinError
from mediakin.options import Category
from mediakin.tables.categories import read_categories

MEANT = [Category("Baby care", "nappies, toys"), Category("Watches")]


def parsed(path):
    return list(map(Category.parse, read_categories(path)))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Baby care: nappies, toys\n\nWatches\n"),
        ("a.txt", "Baby care\tnappies, toys\r\nWatches\t\r\n"),
        ("a.txt", '"Baby care: nappies, toys"\nWatches\n'),
        ("a.md", "- Baby care: nappies, toys\n- Watches\n"),
        ("a.csv", '"Baby care: nappies, toys"\nWatches\n'),
        ("a.csv", "Baby care: nappies, toys\nWatches\n"),
        ("a.csv", 'Category\n"Baby care: nappies, toys"\nWatches\n'),
        ("a.CSV", "Ours;\n;\nName;Description\nBaby care;nappies, toys\nWatches;\n;\n"),
        ("a.txt", "```text\nBaby care: nappies, toys\nWatches\n```\n"),
        ("a.csv", '```csv\nname,description\nBaby care,"nappies, toys"\nWatches,\n```\n'),
        ("a.tsv", "Baby care\tnappies, toys\nWatches\n"),
        ("a.tab", "name\tdescription\nBaby care\tnappies, toys\nWatches\t\n"),
        ("a.ndjson", '{"name": "Baby care", "description": "nappies, toys"}\n{"name": "Watches"}'),
        ("a.json", '[{"name": "Baby care", "description": "nappies, toys"}, {"name": "Watches"}]'),
    ],
)
def test_a_list_or_a_table_gives_the_same_categories(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode("utf-8-sig"))
    assert parsed(path) == MEANT


@pytest.mark.parametrize("name", ["a.xlsx", "a.xlsm"])
def test_a_workbook_needs_its_header(tmp_path, name):
    book, path = openpyxl.Workbook(), tmp_path / name
    for row in (["name", "description"], ["Baby care", "nappies, toys"], ["Watches"]):
        book.active.append(row)
    book.save(path)
    assert parsed(path) == MEANT
    book.active.delete_rows(1)
    book.save(path)
    with pytest.raises(MediakinError, match="needs a column headed `name`"):
        read_categories(path)


def test_quotes_and_commas_within_a_name_stay(tmp_path):
    (path := tmp_path / "a.txt").write_text('"Smart" or "dumb"\nSalt, pepper\n', encoding="utf-8")
    assert read_categories(path) == ['"Smart" or "dumb"', "Salt, pepper"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Watches,wrist watches\nToys,\n", "needs a column headed `name`"),
        ("a.csv", "name,description\nToys,\n,steel\n", "row 3, has no name"),
        ("a.csv", "name,description\nWatches,,steel\nToys,\n", "row 2, has more cells"),
        ("a.csv", "name,description\nBooks: fiction,novels\n", "has a colon"),
        ("a.json", '["Watches", "Toys"]', "needs a column headed `name`"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, name, content, message):
    (path := tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(MediakinError, match=message):
        read_categories(path)
