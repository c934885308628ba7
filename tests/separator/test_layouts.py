"""Tables as shops and data sets lay them out."""

import json

import pytest

from mediakin.errors import MediakinError
from mediakin.pipeline.job import Access
from tests.support.ingest import write_files
from tests.support.media import sound_bytes
from tests.support.named_pictures import PICTURES, pictures
from tests.support.site import Site


@pytest.fixture
def read(run, tmp_path):
    def read(table, files=PICTURES, name="items.csv", **options):
        return run(write_files(tmp_path, files | {name: table}) / name, **options)

    return read


@pytest.mark.parametrize(
    "header",
    [
        "Handle,Title,Body (HTML),Variant SKU,Image Src,Variant Image",
        "URL handle,Title,Description,SKU,Product image URL,Variant image URL",
    ],
)
def test_a_shopify_product_is_one_object_wherever_its_rows_lie(read, header):
    rows = "mug,,,m-l,b.png,c.png\nlamp,Lamp,<p>Bright</p>,l,d.png,\n"
    result = read(f"{header}\n{rows}mug,Cup &amp; mug,<p>Holds <b>tea</b></p>,m-s,a.png,a.png\n")
    assert result.texts == {"mug": "Cup & mug\nHolds tea", "lamp": "Lamp\nBright"}
    assert result.objects["mug"].title == "Cup & mug"
    assert pictures(result) == {"mug": ["b.png", "a.png", "c.png"], "lamp": ["d.png"]}
    assert not result.skipped


def test_another_id_column_keeps_the_variants_apart(read):
    table = "Handle,Title,Variant SKU,Image Src\nmug,Mug,s,a.png\nmug,,l,b.png\n"
    assert pictures(read(table, id_column="Variant SKU")) == {"s": ["a.png"], "l": ["b.png"]}


def test_an_authors_handle_joins_no_posts(read):
    assert len(read("handle,title\nann,First post\nann,Second post\n").objects) == 2


def test_woocommerce_variations_join_their_product(read):
    result = read(
        "ID,Type,SKU,Name,Short description,Description,Regular price,Images,Parent\n"
        "2,variation,mug-l,Mug - Large,,,7,b.png,mug\n"
        "1,variable,mug,Mug,A mug,Holds tea.\\nKeeps it warm.,,a.png,\n"
        "3,variation,,Mug - Red,,,7,c.png,id:1\n"
        "4,simple,,Lamp,,Bright,9,d.png,\n"
    )
    assert result.texts == {"1": "A mug\nHolds tea.\nKeeps it warm.", "4": "Bright"}
    assert pictures(result) == {"1": ["a.png", "b.png", "c.png"], "4": ["d.png"]}


@pytest.mark.parametrize(
    ("header", "paths"),
    [("URL,TEXT", ["/a.png?w=9", "/b.png", "/7"]), ("url,caption", ["/5", "/6", "/7"])],
)
def test_urls_of_pictures_beside_captions_are_fetched(read, header, paths):
    with Site(dict(zip(paths, PICTURES.values(), strict=False))) as site:
        rows = "".join(f"{site.url}{path},a mug\n" for path in paths)
        result = read(f"{header}\n{rows}", access=Access(private_hosts=(site.host,)))
    assert list(pictures(result).values()) == [["a.png"], ["b.png"], ["c.png"]]
    assert set(result.texts.values()) == {"a mug"}


def test_common_voice_has_its_sound_in_clips(read):
    table = "client_id\tpath\tsentence_id\tsentence\nu1\tc1.mp3\ts1\tTea, she said\n"
    table += "u1\tgone.mp3\ts2\tMilk\n"
    result = read(table, {"clips/c1.mp3": sound_bytes(format="mp3")}, "validated.tsv")
    assert result.media == {"validated:1": ["text", "audio"], "validated:2": ["text"]}
    assert result.texts["validated:1"] == "Tea, she said"
    assert result.reasons == {"gone.mp3": "was not found"}


def test_columns_that_end_in_file_name_name_files(read):
    row = json.dumps({"input_file_name": "a.png", "output_file_names": ["b.png", "c.png"]})
    assert pictures(read(row, name="metadata.jsonl")) == {"metadata:1": ["a.png", "b.png", "c.png"]}


def coco(annotations):
    images = [{"id": 9, "file_name": "a.png", "width": 64}, {"id": 4, "file_name": "b.png"}]
    return {"info": {"year": 2017}, "images": images, "annotations": annotations}


CAPTIONS = [{"image_id": 9, "id": n, "caption": text} for n, text in enumerate(["A mug", "Tea"])]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("folder", ["val2017", "images/val2017", "images"])
def test_coco_captions_give_an_object_for_each_picture(run, read, tmp_path, indent, folder):
    files = {f"{folder}/{name}": PICTURES[name] for name in ("a.png", "b.png")}
    result = read(
        json.dumps(coco(CAPTIONS), indent=indent), files, "annotations/captions_val2017.json"
    )
    assert result.texts == {"9": "A mug\nTea", "4": ""}
    assert pictures(result) == {"9": ["a.png"], "4": ["b.png"]}
    assert result.objects["9"].fields == {"width": "64"}
    assert run(tmp_path).objects == result.objects


def test_coco_captions_may_have_gaps_and_come_from_a_frame(read):
    gaps = [{"image_id": 4.0, "caption": it} for it in (None, float("nan"), "A lamp")]
    table = f"// exported\n{json.dumps(coco(CAPTIONS + gaps))}"
    assert read(table, name="captions.json").texts == {"9": "A mug\nTea", "4": "A lamp"}


def test_coco_boxes_are_no_manifest(read):
    with pytest.raises(MediakinError, match="no captions; name the folder of its pictures"):
        read(json.dumps(coco([{"image_id": 9, "bbox": [0, 0, 1, 1]}])), name="instances.json")
