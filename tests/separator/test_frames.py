"""Frames and lists as sources, and Parquet as a manifest."""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from mediakin.errors import MediakinError
from mediakin.sources.frames import as_sources
from mediakin.tables import read_table
from tests.support.ingest import ingest, write_files

RED, BLUE = (200, 0, 0), (0, 0, 200)
ROWS = {"id": [7, 9], "text": ["a red mug", "a blue cup"], "price": [1.5, None]}


def picture(colour):
    return Image.new("RGB", (40, 40), colour)


def png(colour):
    file = io.BytesIO()
    picture(colour).save(file, "PNG")
    return file.getvalue()


def colours(result):
    return {
        id: [
            Image.open(io.BytesIO(result.content(item))).getpixel((0, 0))
            for item in member.items
            if item.medium == "image"
        ]
        for id, member in result.objects.items()
    }


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"photos/red.png": png(RED)}))

    def read(given, **options):
        with as_sources(given) as sources:
            return ingest(tmp_path, *sources, preset="fast", **options)

    return read


@pytest.mark.parametrize(
    "make",
    [
        pd.DataFrame,
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
        pa.record_batch,
        dict,
        lambda columns: pa.table(columns).to_pylist(),
        lambda columns: iter(pa.table(columns).to_pylist()),
    ],
)
def test_every_kind_of_frame_gives_the_same_objects(read, make):
    result = read(make(ROWS))
    assert result.texts == {"7": "a red mug", "9": "a blue cup"}
    assert [each.fields for each in result.objects.values()] == [{"price": "1.5"}, {}]


def test_pictures_are_paths_bytes_or_images_and_a_bad_one_costs_only_itself(read):
    cells = ["photos/red.png", png(BLUE), picture(RED), [Path("photos/red.png"), picture(BLUE)]]
    result = read(pd.DataFrame({"image": [*cells, b"no picture", None], "text": "a mug"}))
    expected = [[RED], [BLUE], [RED], [RED, BLUE], [], []]
    assert colours(result) == {str(row): own for row, own in enumerate(expected)}
    assert result.reasons == {"DataFrame, row 5 (inline)": "is not a picture of a known format"}


def test_an_opened_picture_is_its_file_until_it_is_drawn_on(read):
    with Image.open("photos/red.png") as untouched, Image.open("photos/red.png") as painted:
        painted.putpixel((0, 0), BLUE)
    result = read([untouched, painted])
    assert colours(result) == {"0": [RED], "1": [BLUE]}
    assert result.objects["0"].items[0].source.endswith("red.png")


def test_a_data_set_gives_its_pictures_and_its_labels_names(read):
    import datasets

    features = datasets.Features(
        scan=datasets.Image(), label=datasets.ClassLabel(names=["cold", "warm"])
    )
    whole = datasets.Dataset.from_dict(
        {"scan": [picture(RED), picture(RED), picture(BLUE)], "label": [1, 1, 0]}, features
    )
    whole.select([2, 0]).to_parquet("train.parquet")
    for given in (
        whole.select([2, 0]),
        whole.select([2, 0]).to_iterable_dataset(),
        "train.parquet",
    ):
        result = read(Path(given).absolute() if isinstance(given, str) else given)
        assert list(colours(result).values()) == [[BLUE], [RED]]
        assert [each.fields["label"] for each in result.objects.values()] == ["cold", "warm"]
    with pytest.raises(MediakinError, match=r"splits, such as \['train'\]"):
        read(datasets.DatasetDict(train=whole))


@pytest.mark.parametrize(
    "texts",
    [
        ["a red mug"],
        ["photos", "of my mug", "in the sun"],
        ["https://example.org/a", "look at this", "and at this one"],
        ["mug", "cup", "pot", "pan", "jug"],
        ["红色的杯子", "蓝色的碗"],
    ],
)
def test_a_list_of_texts_is_one_object_each(read, texts):
    assert list(read(texts).texts.values()) == texts


@pytest.mark.parametrize(
    "locations",
    [["photos", "vidoes"], ["fotos"], ["my listings.csv"], ["/data/My Fotos", "https://a.org"]],
)
def test_mistyped_paths_are_not_taken_for_texts(locations):
    with as_sources(locations) as sources:
        assert list(sources) == locations


def test_a_list_of_pictures_a_series_and_one_row(read):
    assert colours(read([picture(RED), png(BLUE)])) == {"0": [RED], "1": [BLUE]}
    assert colours(read(pd.Series(["photos/red.png"], index=["a"]))) == {"a": [RED]}
    assert read({"text": "a mug", "images": [picture(RED)]}).media == {"0": ["text", "image"]}


def test_an_index_that_names_the_rows_gives_the_ids(read):
    frame = pd.DataFrame({"listing": [5, 6], "sku": ["x", "y"], "text": ["a mug", "a cup"]})
    assert list(read(frame.set_index("listing")).objects) == ["5", "6"]
    assert list(read(frame).objects) == ["x", "y"]
    assert len(read(pd.concat([frame[["text"]]] * 2)).objects) == 4


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (pd.DataFrame({"text": []}), "The DataFrame has no rows"),
        (pd.DataFrame({"remark": ["a mug"]}), "^DataFrame has no column called text.*'remark'"),
        (pd.DataFrame([["a", "b"]], columns=["text", "text"]), "two columns called 'text'"),
        ({"text": ["a", "b"], "id": [1]}, "text has 2, id has 1"),
        (7, "not int"),
    ],
)
def test_a_frame_that_cannot_be_used_says_why(read, given, message):
    with pytest.raises(MediakinError, match=message):
        read(given)


@pytest.mark.parametrize("kind", [pa.list_(pa.float32()), pa.list_(pa.float32(), 20)])
def test_vectors_stay_arrays(tmp_path, kind):
    vectors = np.random.default_rng(0).random((1500, 20), np.float32)
    table = pa.table({"vector": pa.array([None, *vectors], kind)})
    for given in (table, table.to_pandas()):
        with as_sources(given) as (source,), Path(source).open("rb") as file:
            missing, *cells = (row.cells["vector"] for row in read_table(file, "", bool))
        assert missing == ""
        np.testing.assert_array_equal([cell.array for cell in cells], vectors, strict=True)


@pytest.mark.parametrize("damage", [lambda it: it[:-9], lambda it: it[:4] + bytes(60) + it[64:]])
def test_a_damaged_parquet_file_is_named(damage):
    file = io.BytesIO()
    pq.write_table(pa.table(ROWS), file)
    with pytest.raises(MediakinError, match=r"a\.parquet as a table: it is a damaged"):
        list(read_table(io.BytesIO(damage(file.getvalue())), "a.parquet", bool))


def test_a_small_parquet_file_may_not_unpack_without_end():
    file = io.BytesIO()
    cells = pa.DictionaryArray.from_arrays(np.zeros(3000, np.int8), ["a" * 300_000])
    pq.write_table(pa.table({"text": cells}), file, compression="zstd")
    with pytest.raises(MediakinError, match="unpacks to over"):
        next(read_table(file, "a.parquet", bool))


def test_pandas_needs_no_pyarrow_and_a_list_no_library():
    script = """
import sys
from mediakin.sources.frames import as_sources
sys.modules["pyarrow"] = None
with as_sources(["a red mug", "a blue cup"]):
    assert not {"pandas", "polars", "datasets"} & set(sys.modules)
import pandas
with as_sources(pandas.DataFrame({"text": ["a mug"], "day": pandas.to_datetime(["2024-01-02"])})):
    pass
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_short_series_of_single_words_holds_texts(read):
    assert read(pd.Series(["kettle", "mug"])).media == {"0": ["text"], "1": ["text"]}
