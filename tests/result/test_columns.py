"""Typed columns, from a table to arrays and exports."""

import datetime as dt
import io
import json
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import mediakin
from mediakin.objects import Item, MediaObject
from mediakin.result.columns import read_typed_columns, write_typed_columns
from mediakin.sources.frames import as_sources
from mediakin.tables.values import with_facts
from tests.support.camera import taken_exif
from tests.support.collections import picture, read_rows, topic_rows
from tests.support.ingest import ingest, write_files
from tests.support.media import image_bytes

TYPED = {
    "small": pa.array([1, None, -3], pa.int8()),
    "huge": pa.array([2**64 - 1, 0, None], pa.uint64()),
    "ratio": pa.array([0.1, None, 1e20], pa.float32()),
    "exact": pa.array([0.1 + 0.2, float("inf"), None]),
    "money": pa.array([Decimal("1.50"), None, Decimal("-0.05")], pa.decimal128(10, 2)),
    "sold": pa.array([True, None, False]),
    "day": pa.array([dt.date(1815, 6, 18), None, dt.date(2024, 2, 1)]),
    "seen": pa.array([1, None, 10**18], pa.timestamp("ns")),
    "paid": pa.array([0, None, 10**15], pa.timestamp("us", "Europe/Paris")),
    "opens": pa.array([dt.time(9, 30), None, dt.time(0, 0, 0, 1)]),
    "took": pa.array([1500, None, 0], pa.duration("ms")),
    "zip": pa.array(["12345", None, " 7"]),
    "size": pa.array(["S", None, "L"]).dictionary_encode(),
    "tags": pa.array([["a", "b"], None, ["c"]]),
}


@pytest.fixture
def columns_of(tmp_path):
    """As they are stored and read back."""

    def columns_of(*given, **files):
        write_files(tmp_path, {name.replace("_", "."): it for name, it in files.items()})
        named = [*given, *(tmp_path / name.replace("_", ".") for name in files)]
        with as_sources(named) as sources:
            read = ingest(tmp_path, *sources, preset="fast")
        slots = np.arange(len(read.objects))
        write_typed_columns(read.job.collection, slots)
        return read_typed_columns(read.job.collection, slots)

    return columns_of


def values(stored):
    return {name: it.to_arrow().to_pylist() for name, it in stored.by_name.items()}


def test_every_type_comes_back_as_it_was(columns_of):
    columns = columns_of(pa.table({"text": ["a", "b", "c"], **TYPED})).by_name
    assert list(columns) == list(TYPED)
    for name, given in TYPED.items():
        back = pa.array(columns[name].to_arrow())
        assert (back.type, back.to_pylist()) == (given.type, given.to_pylist())


def test_arrays_are_numbers_dates_or_codes(columns_of):
    columns = columns_of(pa.table({"text": ["a", "b", "c"], **TYPED})).by_name
    np.testing.assert_array_equal(columns["money"].values, [1.5, np.nan, -0.05])
    np.testing.assert_array_equal(columns["took"].values, [1.5, np.nan, 0])
    paid = np.array([0, "NaT", 10**15], "M8[us]")
    np.testing.assert_array_equal(columns["paid"].values, paid, strict=True)
    size = columns["size"]
    assert (size.kind, size.texts, size.values.tolist()) == ("category", ["L", "S"], [1, -1, 0])
    assert columns["huge"].kind == "category"  # since a float would round it


def test_a_csv_file_is_typed_only_where_nothing_changes(columns_of):
    stored = columns_of(
        a_csv="text,price,code,weight,day,card,name\n"
        "a,9.5,007,1.234,01/02/2024,4111111111111111,x\nb,,12,2.500,03/04/2024,1,y\n"
    )
    assert values(stored) == {
        "price": [9.5, None],
        "code": ["007", "12"],
        "weight": ["1.234", "2.500"],
        "day": ["01/02/2024", "03/04/2024"],
        "card": ["4111111111111111", "1"],
        "input_name": ["x", "y"],
    }
    assert [note.split("'")[1] for note in stored.summary.notes] == ["weight", "day"]


def test_semicolons_show_that_a_comma_is_a_decimal_point(columns_of):
    assert values(columns_of(a_csv="text;rating\na;4,5\nb;3\n")) == {"rating": [4.5, 3]}
    assert values(columns_of(a_csv='text,sizes\na,"4,5"\nb,3\n')) == {"sizes": ["4,5", "3"]}


def test_a_folder_of_parquet_files_is_one_table(columns_of, tmp_path):
    table = pa.table({"text": ["a", "b"], "price": [1.5, 2], "year": [2023, 2024]})
    pq.write_to_dataset(table, tmp_path / "table", partition_cols=["year"])
    (tmp_path / "table" / "_SUCCESS").touch()
    assert values(columns_of(tmp_path / "table")) == {"year": [2023, 2024], "price": [1.5, 2]}


def test_json_and_workbooks_are_believed_about_their_numbers(columns_of):
    row = {"text": "a", "weight": 1.234, "zip": "12345", "day": dt.datetime(2024, 2, 1)}
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(list(row))
    book.active.append(list(row.values()))
    book.save(file)
    expected = {"weight": [1.234], "zip": ["12345"], "day": [dt.date(2024, 2, 1)]}
    assert values(columns_of(a_xlsx=file.getvalue())) == expected
    assert values(columns_of(a_jsonl=json.dumps(row | {"day": "2024-02-01"}))) == expected


def test_each_manifest_has_its_own_order_of_day_and_month(columns_of):
    stored = columns_of(
        eu_csv="text,day,size\na,01/02/2024,1\nb,13/02/2024,NA\n",
        us_csv="text,day,size\nc,01/02/2024,large\nd,02/13/2024,\n",
    )
    assert [day.month for day in values(stored)["day"]] == [2, 2, 1, 2]
    assert values(stored)["size"] == ["1", "NA", "large", None]


def test_a_files_fact_never_fills_the_users_column(columns_of):
    photo = image_bytes(format="JPEG", exif=taken_exif())
    rows = pd.DataFrame({"image": [photo, photo], "date": ["spring", None]})
    stored = columns_of(rows)
    found = values(stored)
    dated = with_facts(Item("image", "", ""), {"date": dt.date(2019, 7, 14)})
    assert stored.cells_of(MediaObject("", "", (dated,))) == {"file_date": "2019-07-14"}
    assert found["date"] == ["spring", None]
    assert found["file_date"] == [dt.datetime(2019, 7, 14, 18, 30, 5)] * 2


def test_a_page_takes_no_facts_from_its_illustration(columns_of, tmp_path):
    page = "<h1>Sydney</h1><p>We went to the opera by ferry.</p><img src='a.jpg'>"
    photo = image_bytes(format="JPEG", exif=taken_exif())
    site = write_files(tmp_path / "site", {"trip.html": page, "a.jpg": photo, "b.jpg": photo})
    assert values(columns_of(site))["camera"] == ["NIKON D750", None]


@pytest.fixture(scope="module")
def frame():
    rows = pd.DataFrame(topic_rows(per_topic=3))
    count = len(rows)
    photos = [
        image_bytes(picture(topic, at), "JPEG", exif=taken_exif(), comment="Quill's secret")
        for at, topic in enumerate(rows.topic)
    ]
    typed = pd.DataFrame(
        {
            "listing": np.arange(count, dtype="int32") + 100,
            "text": [None, *rows.text[1:]],
            "image": [None, *photos[1:]],
            "price": np.linspace(-1, 4242.42, count, dtype="float32"),
            "stock": pd.array([None, None, *range(count - 2)], "Int64"),
            "zip": "01234",
            "source": "Wholesaler Quoll",
            "sold": np.arange(count) % 2 == 0,
            "grade": pd.Categorical(["low"] * count, ["low", "mid", "high"], ordered=True),
            "seen": pd.date_range("2024-03-30", periods=count, tz="Europe/Paris", unit="ms"),
            "took": pd.to_timedelta(range(count), unit="ns"),
            "box": [[1, 2.5]] * count,
            "maker": [{"town": "Lyon", "staff": 3}] * count,
        }
    )
    return typed.set_axis(range(3 * count, 0, -3))


@pytest.fixture(scope="module")
def result(frame):
    asked = ["Grade", "colour"]
    return mediakin.run(
        frame, id_column="listing", report_columns=asked, preset="classic", k=3, workers=1
    )


def test_a_frame_comes_back_with_its_types_and_its_index(frame, result):
    kept = frame.drop(columns=["text", "image"])[1:]  # the first row is empty, and so skipped
    back = result.to_pandas()
    pd.testing.assert_frame_equal(back[kept.columns], kept, check_freq=False)
    assert back.id.equals(kept.listing)
    assert frame.join(back.cluster).cluster[1:].tolist() == result.labels.tolist()
    assert back.file_source.iloc[0] == "DataFrame, row 2"
    assert result.info.sources == ("DataFrame",)


def test_exports_hold_types_facts_and_sources(result, tmp_path):
    for name in ("a.parquet", "a.jsonl", "a.csv"):
        result.export(tmp_path / name)
    wanted = ["id", "price", "zip", "sold", "camera", "latitude", "file_source"]
    table = pq.read_table(tmp_path / "a.parquet", columns=wanted)
    assert list(map(str, table.schema.types[:4])) == ["int32", "float", "string", "bool"]
    line = json.loads((tmp_path / "a.jsonl").read_text().splitlines()[-1])
    last = [108, 4242.42, "01234", True, "NIKON D750", -33.856789, "DataFrame, row 9"]
    assert [line[name] for name in wanted] == last
    row = read_rows(tmp_path / "a.csv")[-1]
    assert [row[name].lower() for name in wanted] == [str(it).lower() for it in last]


def test_only_values_that_were_asked_for_reach_the_report(result):
    previews = b"".join(it.read_bytes() for it in result.store.folder.glob("data/thumbnails/*/*"))
    shown = result.store.read("report.html") + result._repr_html_().encode() + previews
    assert previews
    assert b'"fields":[["grade","low"]]' in shown
    assert "There is no column 'colour' for the report to show." in result.info.notes
    for value in ("Quoll", "4242.4", "01234", "Lyon", "NIKON", "Quill", "33.85678", "2019-07"):
        assert value.encode() not in shown


def test_columns_follow_an_addition_and_its_undoing(frame, result, tmp_path):
    more = pd.DataFrame({"text": ["Bake the bread."], "price": [7], "shelf": ["top"]})
    added = mediakin.add(result.save(tmp_path / "copy"), more, workers=1)
    assert added.ids[-1] == "0+1"
    assert added.info.options.report_columns == result.info.options.report_columns
    assert (added.columns["price"].values[-1], added.columns["shelf"].present.sum()) == (7, 1)
    assert list(added.undo().columns) == list(result.columns)


def test_the_bands_of_a_cut_stay_ordered_categories(columns_of):
    frame = pd.DataFrame({"text": ["a", "b", "c"], "band": pd.cut([50, 1, -1], [0, 5, 10, 100])})
    band = columns_of(frame).by_name["band"]
    assert (band.type, band.heading.ordered) == ("category", True)
    assert (list(band.texts), band.codes.tolist()) == (
        ["(0, 5]", "(5, 10]", "(10, 100]"],
        [2, 0, -1],
    )
