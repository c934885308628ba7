import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.collection import SHARD_OBJECTS
from mediakin.errors import MediakinError
from mediakin.pipeline.input_versions import inputs_unchanged
from mediakin.pipeline.job import Access
from mediakin.sources.references import files_in, split_names
from mediakin.sources.trees import StoredTree
from tests.support.ingest import write_files
from tests.support.media import image_bytes, scene, sound_bytes, tone, video_bytes
from tests.support.site import Site, page

A, B = image_bytes(scene(1)), image_bytes(scene(2))


@pytest.fixture
def read(run, tmp_path):
    """Ingest a manifest that lies beside two pictures."""

    def read(manifest, files=None, name="items.csv", **options):
        write_files(tmp_path, {name: manifest, "img/a.png": A, "img/b.png": B} | (files or {}))
        return run(tmp_path / name, **options)

    return read


def test_usual_headers_are_understood_and_others_only_carried(read):
    result = read("ID;Description;Title;Image URL;Category\n007;Holds tea;Mug;img/a.png;kitchen\n")
    mug = result.objects["007"]
    assert (mug.title, mug.text, mug.fields) == ("Mug", "Mug\nHolds tea", {"Category": "kitchen"})
    assert result.content(mug.items[1]) == A
    assert not result.skipped


def test_named_columns_replace_the_recognised_ones(read):
    result = read(
        "id,title,text,blurb,shot\n1,Mug,ignored,Holds tea,img/a.png\n",
        id_column="shot",
        text_columns=("Blurb",),
        image_columns=("shot",),
    )
    assert result.media == {"img/a.png": ["text", "image"]}
    mug = result.objects["img/a.png"]
    assert (mug.title, mug.text, mug.fields) == ("Mug", "Holds tea", {"id": "1", "text": "ignored"})


@pytest.mark.parametrize(
    ("manifest", "options", "message"),
    [
        ("id,blurb\n1,x\n", {}, "no column called text.*'blurb'.*--text-column"),
        ("id,text\n1,x\n", {"image_columns": ("shot",)}, "no column 'shot', only 'id', 'text'"),
        (
            "id,image\n1,x.png\n2,y.png\n",
            {},
            r"Nothing usable.*x.png: was not found \(and 1 more\)",
        ),
        ("id,text\n", {}, "Nothing to cluster"),
    ],
)
def test_a_manifest_that_gives_nothing_says_why(read, manifest, options, message):
    with pytest.raises(MediakinError, match=message):
        read(manifest, **options)


@pytest.mark.parametrize(
    "cell",
    [
        "img/a.png;img/b.png",
        "img/a.png | img/b.png",
        "img/a.png, img/b.png,",
        "img/a.png img/b.png",
        "img/a.png\nimg/b.png",
        "['img/a.png', 'img/b.png']",
        r"img\a.png;.\img\b.png",
    ],
)
def test_a_cell_may_name_several_files(read, cell):
    result = read(f'id,images\n1,"{cell}"\n')
    assert [result.content(item) for item in result.objects["1"].items] == [A, B]
    assert not result.skipped


@pytest.mark.parametrize("name", ["shop.com photo, 1.png", "a;b.png", "[1].png", "café.png"])
def test_a_name_is_not_split_or_lost_for_its_spelling(read, name):
    row = json.dumps({"id": 1, "images": [name]})
    result = read(row, {unicodedata.normalize("NFD", name): A}, name="items.jsonl")
    assert result.media == {"1": ["image"]}


def test_absolute_paths_and_file_urls_are_read(read, tmp_path):
    cell = f"{tmp_path / 'img/a.png'};{(tmp_path / 'img/b.png').as_uri()}"
    assert read(f"id,images\n1,{cell}\n").media == {"1": ["image", "image"]}


@given(
    st.lists(st.from_regex(r"[a-z]([a-z0-9 ,/]{0,8}[a-z])?\.(jpg|mp3|webp)", fullmatch=True)),
    st.sampled_from([";", "|", ",", ", ", " ; ", " "]),
)
def test_names_are_split_at_any_separator(names, separator):
    assert split_names(separator.join(names)) == names


def test_a_bad_item_costs_its_object_nothing_else(read):
    files = {"error.png": "<html><body>Not found</body></html>", "empty.png": ""}
    result = read(
        "id,text,images\n1,mug,no.png;error.png;empty.png;img/a.png\n2,,gone.png\n", files
    )
    assert result.media == {"1": ["text", "image"]}
    assert result.reasons == {
        "no.png": "was not found",
        "gone.png": "was not found",
        "error.png": "is not a picture of a known format",
        "empty.png": "is empty",
        "items.csv, row 3": "has no usable text, picture, sound or video",
    }


def test_a_repeated_id_is_reported_by_row_across_shards(read, tmp_path):
    rows = "".join(f"{n},text {n}\n" for n in range(SHARD_OBJECTS + 5))
    result = read(f"id,text\n{rows}3,again\n")
    assert [shard["objects"] for shard in result.survey.shards] == [SHARD_OBJECTS, 5]
    assert result.texts["3"] == "text 3"
    assert result.reasons == {
        f"items.csv, row {SHARD_OBJECTS + 7}": f"repeats the id of {tmp_path / 'items.csv'}, row 5"
    }


def test_rows_without_ids_are_numbered_and_a_repeated_product_code_loses_no_row(read):
    result = read("SKU,text\nM1,good mug\nM1,it broke\n,no code\n")
    assert result.texts == {"M1": "good mug", "items:2": "it broke", "items:3": "no code"}


def test_a_url_beside_other_content_is_only_carried(read):
    result = read("id,text,url\n1,mug,http://shop.invalid/1\n")
    assert result.objects["1"].fields == {"url": "http://shop.invalid/1"}
    assert {unit.service for unit in result.job.receipts()} == {"separator"}


def test_a_files_origin_is_carried_and_not_fetched(read):
    header = "id,Image 1,Image 2,image_url,filename\n"
    result = read(f"{header}1,img/a.png,img/b.png,http://shop.invalid/a,x.png\n2,,,,img/b.png\n")
    assert result.media == {"1": ["image", "image"], "2": ["image"]}
    assert result.objects["1"].fields == {"image_url": "http://shop.invalid/a", "filename": "x.png"}
    assert not result.skipped


def test_urls_are_fetched_as_media_or_as_pages(read):
    with Site({"/a.png": A, "/kites": page("Kites")}) as site:
        rows = f"1,mug,{site.url}/a.png {site.url}/gone.png,\n2,,,{site.url}/kites\n"
        result = read(f"id,text,image,url\n{rows}", access=Access(private_hosts=(site.host,)))
    assert result.media == {"1": ["text", "image"], "2": ["text"]}
    assert result.content(result.objects["1"].items[1]) == A
    assert "404" in result.reasons["gone.png"]


def test_recordings_are_split_by_medium(read):
    files = {
        "clip.mkv": video_bytes(format="matroska", sound=tone(), subtitles=["Hello there"]),
        "song.mp3": sound_bytes(format="mp3", cover=scene()),
    }
    result = read("id,video,audio\nclip,clip.mkv,\nsong,,song.mp3\ntrack,,clip.mkv\n", files)
    assert result.media == {
        "clip": ["video", "audio", "text"],
        "song": ["audio", "image"],
        "track": ["audio", "text"],
    }
    assert [item.incidental for item in result.objects["clip"].items] == [False, True, False]
    assert result.texts["clip"] == "Hello there"


def test_excels_unicode_text_is_a_manifest(read):
    table = "id\ttext\r\n1\tcafé\r\n".encode("utf-16")
    assert read(table, name="items.txt").texts == {"1": "café"}


@pytest.mark.parametrize("changed", ["items.csv", "img/a.png", "img/missing.png"])
def test_a_change_to_anything_read_or_missed_forbids_resuming(read, tmp_path, changed):
    job = read("id,images\n1,img/a.png;img/missing.png\n").job
    assert inputs_unchanged(job)
    (tmp_path / changed).write_bytes(b"other")
    assert not inputs_unchanged(job)


def test_a_password_in_a_media_url_is_not_kept():
    [file] = files_in("https://me:secret@example.org/a.jpg", StoredTree("", {}), "")
    assert file.source == "https://example.org/a.jpg"
