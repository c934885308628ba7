import csv
import datetime
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.errors import MediakinError
from mediakin.storage.spreadsheet import write_csv
from mediakin.tables import header_key, json_objects, read_table
from tests.support.ingest import zip_bytes

CLEAN = 'id,text\n007,"Café, crème; thé"\n8,"It’s two\nlines"\n'
CELLS = [{"id": "007", "text": "Café, crème; thé"}, {"id": "8", "text": "It’s two\nlines"}]


def rows(content, name="table.csv"):
    content = content.encode() if isinstance(content, str) else content
    return list(read_table(io.BytesIO(content), name, lambda h: header_key(h) in {"id", "text"}))


def cells(content, name="table.csv"):
    return [row.cells for row in rows(content, name)]


def saved(workbook):
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


SAVED_AS = {
    "clean": CLEAN,
    "BOM": CLEAN.encode("utf-8-sig"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16": CLEAN.encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "semicolons": 'id;text\n007;"Café, crème; thé"\n8;"It’s two\nlines"',
    "tabs": 'id\ttext\n007\tCafé, crème; thé\n8\t"It’s two\nlines"\n',
    "separator line": "sep=,\n" + CLEAN,
    "title rows": "Stock; autumn; all shops\n,\nText,\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n8", "\n,\n\n8") + ",\n",
    "spaces": CLEAN.replace(',"', ', "').replace("id,text", "id , text"),
    "repeated header": CLEAN.replace("\n8", "\nid,text\n8"),
    "id kept as text": CLEAN.replace("007", '="007"'),
    "JSON Lines": "\n\n".join(map(json.dumps, CELLS)),
    "JSON array": json.dumps(CELLS),
    "indented JSON in UTF-16": json.dumps(CELLS, indent=2, ensure_ascii=False).encode("utf-16"),
    "indented JSON objects": "\n".join(json.dumps(row, indent=2) for row in CELLS),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert cells(content) == CELLS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("красная кошка сидит на окне", "cp1251"),
        ("登山队员用绳索下撤", "gbk"),
        ("猫が窓のそばに座っている", "cp932"),
        ("Zażółć gęślą jaźń, żółty samochód", "cp1250"),
        ("Größe für £5 – “günstig”", "cp1252"),
        ("déjà vu", "utf-8"),
    ],
)
@pytest.mark.parametrize("plain_rows", [0, 20_000])
def test_the_encoding_is_found_wherever_the_first_accent_lies(text, encoding, plain_rows):
    table = "id\ttext\n" + "1\tplain words\n" * plain_rows + f"2\t{text}\n"
    assert cells(table.encode(encoding))[-1]["text"] == text


def test_rows_are_numbered_as_in_a_spreadsheet():
    assert [row.number for row in rows("Title\n\n" + CLEAN + "\n9,x")] == [4, 5, 7]


def test_values_that_look_like_headers_do_not_move_the_header():
    assert cells("text,kind\nid,text\n") == [{"text": "id", "kind": "text"}]


def test_a_single_column_keeps_its_commas():
    assert cells("text\nred, green; blue\n") == [{"text": "red, green; blue"}]


def test_repeated_and_blank_headers_lose_nothing():
    assert cells("text,text,\na,b,c\n") == [{"text": "a", "text 2": "b", "column 3": "c"}]


def test_a_row_with_too_many_cells_costs_only_itself():
    long, short = rows("id,text,price\n1,red, shiny,5\n2,blue\n")
    assert "more cells" in long.problem
    assert short.cells == {"id": "2", "text": "blue", "price": ""}


def test_quotes_that_nobody_escaped_stay_in_their_row():
    table = 'id\ttext\n1\t"Hi" she said\n2\ta 5" nail\n'
    assert [row["text"] for row in cells(table)] == ["Hi she said", 'a 5" nail']


@given(
    st.lists(
        st.lists(
            st.sampled_from(["tea", '"Black tea', 'size 29"', 'a 5" nail']), min_size=2, max_size=2
        ),
        max_size=8,
    ),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_a_tsv_with_stray_quotes_gives_every_row_and_cell(texts, end):
    table = [[str(number), *pair] for number, pair in enumerate(texts)]
    found = cells(end.join(map("\t".join, [["id", "text", "note"], *table])))
    assert [[cell.lstrip('"') for cell in row.values()] for row in found] == [
        [cell.lstrip('"') for cell in row] for row in table
    ]


def test_a_stray_quote_in_a_tsv_leaves_its_quoted_cells_whole():
    table = 'id\ttext\n1\t"Black tea\n2\t"two\nlines"\n3\t"Green tea\n4\tlast\n'
    assert [row["text"] for row in cells(table)] == [
        '"Black tea',
        "two\nlines",
        '"Green tea',
        "last",
    ]


@pytest.mark.parametrize("delimiter", [",", ";", "|", ", "])
@pytest.mark.parametrize("between", [0, 5])
def test_a_csv_whose_stray_quotes_enclose_rows_is_refused(delimiter, between):
    table = 'id,text\n1,"Black tea\n' + "2,Green tea\n" * between + '3,size 29"\n4,last\n'
    with pytest.raises(MediakinError, match=f"one cell of rows 2 to {3 + between}"):
        rows(table.replace(",", delimiter))


@pytest.mark.parametrize(
    "table",
    ['text\n"Black\nsize 29"\n', 'id,text\na,"Black\nb,29"\n', '"id"\t"text"\n"1"\t"a\n2\tb"\n'],
)
def test_lines_that_may_be_a_cell_or_rows_are_a_cell_and_named(table, caplog):
    assert len(rows(table)) == 1
    assert "table.csv: row 2 is read as one cell of 2 lines" in caplog.text


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("headers", ["text", "id text", "text id", "id text price"])
@pytest.mark.parametrize(
    "text",
    [
        "Roses are red, they say\nviolets are blue, I hear\nsugar is sweet; so, there",
        "Hello\nDear Bob,\nRegards,",
        "Costs\nabout 1,000\nor 2,500",
        "def f():\n\tx = 1;\n\treturn x;",
        "a,b\nc,d\ne,f",
        'tyres\n\nsize 29"',
    ],
)
def test_a_quoted_cell_of_several_lines_stays_one_cell(delimiter, headers, text):
    table = [{name: text if name == "text" else "7" for name in headers.split()}] * 2
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([headers.split(), *map(dict.values, table)])
    assert cells(file.getvalue()) == table


@pytest.mark.parametrize("form", ["JSON Lines", "JSON array"])
def test_comments_and_fences_around_json_are_ignored(form):
    assert cells(f"```json\n// stock\n{SAVED_AS[form]}\n```", "table.json") == CELLS


def test_json_keeps_numbers_as_typed_and_survives_bad_lines():
    good, broken, bare = rows('{"id": 1.10, "text": ["a", "\\ud83d"], "n": NaN}\n{"id": \n7\n')
    assert good.cells == {"id": "1.10", "text": "a\n\ufffd", "n": ""}
    assert (broken.number, bare.number) == (2, 3)
    assert "not valid JSON" in broken.problem
    assert "not a JSON object" in bare.problem


def test_a_workbook_reads_as_its_sheet_shows():
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet()
    for row in (["Stock"], [], ["id", "text", "day"], [7, "mug", datetime.date(2020, 1, 2)], [8.0]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    assert [(row.number, *row.cells.values()) for row in rows(saved(workbook))] == [
        (4, "007", "mug", "2020-01-02"),
        (5, "8", "", ""),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('id,text\n1,"open\n2,next\n3,last\n', "quote in row 2"),
        ('[{"id": 1}, {"id": }]', "not valid JSON .* in object 2"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "save it as xlsx or CSV"),
        (zip_bytes({"a.txt": "a"}), "no xlsx workbook"),
        (zip_bytes({"xl/sharedStrings.xml": bytes(5_000_000)}), "unpacks to 5 MB"),
        (bytes(range(256)), "is not text"),
        (("id,text\n" + "1,é\n" * 50_000).encode() + b"2,\xe9\n", "mixes text encodings"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_table_that_cannot_be_read_names_the_cause(content, cause):
    with pytest.raises(MediakinError, match=cause):
        rows(content)


words = st.text("abé漢 ,;|\t\n\"'=+-@", max_size=12).map(lambda text: f"{text}z".lstrip())
tables = st.lists(st.builds(lambda id, text: {"id": id, "text": text}, words, words), max_size=6)


@given(tables)
def test_what_mediakin_writes_is_read_back(table):
    file = io.BytesIO()
    write_csv(file, ["id", "text"], [list(row.values()) for row in table])
    assert cells(file.getvalue()) == table


@given(tables, st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_separator_and_encoding_round_trips(table, delimiter, encoding):
    table = [{header: f"a{cell}" for header, cell in row.items()} for row in table]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["id", "text"], *map(dict.values, table)])
    assert cells(text.getvalue().encode(encoding)) == table


@given(tables, st.sampled_from([None, 1]), st.integers(2, 40))
def test_a_json_array_is_read_across_block_ends(table, indent, block):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_objects, "BLOCK_CHARACTERS", block)
        assert cells(json.dumps(table, indent=indent)) == table


@given(st.binary(max_size=60) | st.text('[]{}":,\n\\ idtex1\0', max_size=60))
def test_any_bytes_give_rows_or_a_message(content):
    try:
        numbers = [row.number for row in rows(content)]
    except MediakinError as error:
        numbers = []
        assert "table.csv" in str(error)  # noqa: PT017
    assert numbers == sorted(set(numbers))
