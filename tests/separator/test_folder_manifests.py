import json

import openpyxl
import pytest

from mediakin.client.sources import gather
from mediakin.options import Options
from mediakin.sources.folder_manifests import ABOUT, RIVAL
from mediakin.sources.manifests import OTHER_SHEET
from tests.support.ingest import tar_bytes, write_files, zip_bytes
from tests.support.media import image_bytes, scene

A, B, C = (image_bytes(scene(seed)) for seed in range(3))
PICTURES = {"img/a.png": A, "img/b.png": B}
TABLE = "id,title,image,price\n007,Mug,img/a.png,4\n008,Lamp,img/b.png,9\n"
AS_FOLDER = {"img/a": ["image"], "img/b": ["image"]}


@pytest.fixture
def read(run, tmp_path):
    return lambda files, **options: run(write_files(tmp_path, PICTURES | files), **options)


@pytest.mark.parametrize("given_as", ["shop", "shop.zip", "shop.tar", "upload"])
def test_a_folder_whose_table_names_its_files_is_that_manifest(run, tmp_path, given_as):
    files = {f"shop/{name}": it for name, it in (PICTURES | {"items.csv": TABLE}).items()}
    write_files(tmp_path, files | {"shop.zip": zip_bytes(files), "shop.tar": tar_bytes(files)})
    if given_as == "upload":
        [source], paths = gather([str(tmp_path / "shop")], Options())
        result = run(source, uploads={name: path.read_bytes() for name, path in paths.items()})
    else:
        result = run(tmp_path / given_as)
    assert result.texts == {"007": "Mug", "008": "Lamp"}
    lamp = result.objects["008"]
    assert (lamp.title, lamp.fields, result.content(lamp.items[1])) == ("Lamp", {"price": "9"}, B)
    assert not result.skipped


def test_a_table_costs_no_file(read):
    others = {
        "img/a.txt": "Holds tea",
        "img/c.png": C,
        "README.md": "A shop",
        "labels.csv": "id\n1",
    }
    result = read(others | {"img/d.png": C, "items.csv": f"{TABLE}007,Again,img/d.png,1\n"})
    assert result.texts == {"007": "Mug\nHolds tea", "008": "Lamp", "img/c": "", "img/d": ""}
    assert result.reasons.keys() == {"README.md", "labels.csv", "items.csv, row 4"}
    assert result.reasons["README.md"] == ABOUT


def test_rows_without_ids_keep_the_ids_of_their_files(read):
    result = read({"t.csv": "filename,caption\nimg/a.png,A mug\nimg/a.png,Tea\nimg/b.png,A lamp\n"})
    assert result.texts == {"img/a": "A mug", "t:2": "Tea", "img/b": "A lamp"}


@pytest.mark.parametrize("ids", [False, True])
def test_each_split_of_a_hugging_face_folder_has_its_metadata(run, tmp_path, ids):
    row = {"file_name": "0.png", "text": "A mug", "label": 3} | ({"id": 0} if ids else {})
    files = {"test/metadata.jsonl": json.dumps(row), "test/0.png": A, "train/0.png": B}
    files["train/metadata.csv"] = f"{','.join(row)}\n0.png,A lamp,4{',0' * ids}\n"
    result = run(write_files(tmp_path, files | {"README.md": "---\nlicense: mit\n---"}))
    assert result.texts == {"0" if ids else "test/0": "A mug", "train/0": "A lamp"}
    assert result.content(result.objects["train/0"].items[1]) == B
    assert result.objects["train/0"].fields == {"label": "4"}


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ("id,label\nimg/a,mug\n", "is a table"),
        ("img/a.png,mug\nimg/b.png,lamp\nimg/a.png,cup\n", "is a table"),
        ("title,image\nMug,elsewhere/a.png\n", "is a table"),
        ("title,image\nMug,img/a.png\nx,x.png\ny,y.png\n", "is a table"),
        ("filename,xmin\nimg/a.png,1\nimg/a.png,5\nimg/b.png,2\n", "is a table"),
        ('title,image\n"Mug,img/a.png\nLamp,img/b.png\n', "has a quote in row 2"),
    ],
)
def test_any_other_table_leaves_the_folder_as_it_is(read, table, reason):
    result = read({"t.csv": table})
    assert result.media == AS_FOLDER
    assert result.reasons["t.csv"].startswith(reason)


def test_of_two_tables_for_the_same_files_only_one_with_text_wins(read):
    assert read({"items.csv": TABLE, "labels.csv": "file,label\nimg/a.png,1"}).texts["007"] == "Mug"
    result = read({"items.csv": TABLE, "older.csv": TABLE})
    assert result.media == AS_FOLDER
    assert (result.reasons["items.csv"], result.reasons["older.csv"]) == (RIVAL, RIVAL)


def test_a_folder_of_one_table_is_that_manifest(run, tmp_path):
    assert run(write_files(tmp_path, {"t.csv": "id,text\n1,A mug\n"})).texts == {"1": "A mug"}


def test_files_may_be_named_under_any_header_but_not_as_an_export_names_them(read, tmp_path):
    result = read({"t.csv": "Bild;Title\nimg/a.png;Mug\nimg/b.png;Lamp\n"})
    assert result.texts == {"img/a": "Mug", "img/b": "Lamp"}
    assert result.content(result.objects["img/b"].items[1]) == B
    rows = "".join(f"{tmp_path / name},Mug\n" for name in PICTURES)
    assert read({"t.csv": f"source,title\n{rows}"}).media == AS_FOLDER


def test_a_manifests_other_sheets_are_reported(read, tmp_path):
    book = openpyxl.Workbook()
    for row in TABLE.split():
        book.active.append(row.split(","))
    book.create_sheet("Budget").append(["Kites", 12])
    book.create_sheet("Empty")
    book.save(tmp_path / "t.xlsx")
    result = read({})
    assert list(result.objects) == ["007", "008"]
    assert result.reasons == {"t.xlsx, sheet Budget": OTHER_SHEET}
