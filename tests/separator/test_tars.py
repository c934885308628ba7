import json
import random
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.errors import MediakinError
from mediakin.pipeline.job import Access
from mediakin.sources.tars import CUT_SHORT, MAX_READ_BYTES
from tests.support.ingest import ingest, tar_bytes, write_files
from tests.support.media import image_bytes, scene

A, B = image_bytes(scene(1)), image_bytes(scene(2))
TEXTS = {"a.txt": "first words", "sub/b.txt": "other words"}


@pytest.fixture
def untar(run):
    return lambda content, **more: run("upload:", uploads={"a.tar": content}, **more)


@pytest.mark.parametrize(
    ("name", "compression"),
    [("a.tar", ""), ("a.TGZ", "gz"), ("a.tar.bz2", "bz2"), ("a.tar.xz", "xz"), ("download", "")],
)
@pytest.mark.parametrize("top", ["./", "top/"])
def test_a_tar_is_the_folder_that_it_holds(run, tmp_path, name, compression, top):
    files = {top: {"type": tarfile.DIRTYPE}} | {top + name: it for name, it in TEXTS.items()}
    result = run(write_files(tmp_path, {name: tar_bytes(files, compression)}) / name)
    assert result.texts == {"a": "first words", "sub/b": "other words"}
    assert not result.skipped


def test_a_hard_link_is_a_copy_and_nothing_leads_out(untar):
    result = untar(
        tar_bytes(
            {
                "a.txt": "words",
                "copy.txt": {"type": tarfile.LNKTYPE, "linkname": "a.txt"},
                "hard.txt": {"type": tarfile.LNKTYPE, "linkname": "../spec.json"},
                "soft.txt": {"type": tarfile.SYMTYPE, "linkname": "a.txt"},
                "pipe": {"type": tarfile.FIFOTYPE},
                "../up.txt": "words",
            }
        )
    )
    assert result.texts == {"a": "words", "copy": "words"}
    assert result.reasons.keys() == {"hard.txt", "soft.txt", "pipe", "up.txt"}


def test_names_in_a_code_page_are_decoded(untar):
    content = tar_bytes({"Отчёт за май.txt": "words"}, format=tarfile.GNU_FORMAT, encoding="cp1251")
    assert list(untar(content).objects) == ["Отчёт за май"]


@pytest.mark.parametrize(
    ("compression", "length"), [("", 1024), ("", 1100), ("", 9000), ("gz", 60_000)]
)
def test_a_download_that_broke_off_gives_its_whole_files_and_says_so(untar, compression, length):
    files = {"a.txt": "words", "b.txt": random.Random(0).randbytes(100_000).hex()}
    result = untar(tar_bytes(files, compression)[:length])
    assert (result.texts, result.reasons) == ({"a": "words"}, {"upload:a.tar": CUT_SHORT})


@pytest.mark.parametrize(
    ("content", "access", "message"),
    [
        (tar_bytes({"a.txt": "a" * 9000}, "xz"), Access(max_zip_bytes=8000), "limit of 8,000"),
        (tar_bytes(TEXTS), Access(max_zip_files=1), "more than 1 files"),
        (tar_bytes({"a" * (MAX_READ_BYTES + 1): "a"}, "gz"), Access(), "damaged tar"),
        (b"\x28\xb5\x2f\xfd", Access(), "Zstandard; unpack it first"),
        (b"<html>Not found</html>", Access(), "damaged tar"),
        (tar_bytes({"inner.tar": tar_bytes(TEXTS)}), Access(), "inner.tar: is a tar"),
    ],
    ids=range(6),
)
def test_what_is_not_unpacked_says_why(untar, content, access, message):
    with pytest.raises(MediakinError, match=message):
        untar(content, access=access)


def test_the_tars_of_an_upload_share_one_limit(run):
    tars = {f"{name}.tgz": tar_bytes({f"{name}.txt": "tea " * 5000}, "gz") for name in "ab"}
    result = run("upload:", uploads=tars, access=Access(max_zip_bytes=35_000))
    assert list(result.objects) == ["a"]
    assert "above its limit of 15,000" in result.reasons["upload:b.tgz"]


PACKED = tar_bytes(TEXTS, "xz")


@given(st.integers(0, len(PACKED) - 1), st.binary(min_size=1, max_size=3))
def test_damage_anywhere_gives_true_content_or_a_message(tmp_path_factory, position, damage):
    content = PACKED[:position] + damage + PACKED[position + len(damage) :]
    try:
        result = ingest(tmp_path_factory.getbasetemp(), "upload:", uploads={"a.tar": content})
    except MediakinError:
        return
    assert set(result.texts.values()) <= set(TEXTS.values())
    assert len(result.texts) == len(TEXTS) or result.skipped


def sample(key, caption):
    about = {"key": key, "caption": caption, "width": 64}
    parts = {"left.png": A, "right.png": B, "txt": caption, "cls": "7", "json": json.dumps(about)}
    return {f"{key}.{part}": content for part, content in parts.items()}


def test_a_sample_is_one_object_whose_label_and_metadata_are_no_text(untar):
    files = sample("001", "a mug") | sample("002", "a lamp") | sample("003", "a kite")
    del files["002.txt"]
    result = untar(tar_bytes(files | {"003.json": "{broken"}))
    assert result.texts == {"001": "a mug", "002": "a lamp", "003": "a kite"}
    assert [media.count("image") for media in result.media.values()] == [2, 2, 2]
    assert result.objects["001"].fields == {"cls": "7", "key": "001", "width": "64"}
    assert list(result.reasons) == ["003.json"]
    assert result.reasons["003.json"].startswith("is not valid JSON")


def test_a_sample_of_text_lies_in_its_json_and_its_label_is_no_text(untar):
    files = {"a.json": '{"text": "a mug"}', "b.json": '[{"text": "a lamp"}, {"text": "lit"}]'}
    result = untar(tar_bytes(files | {"a.cls": "1", "b.cls": "2"}))
    assert result.texts == {"a": "a mug", "b": "a lamp\nlit"}
    assert result.objects["b"].fields == {"cls": "2"}
    assert not result.skipped


def test_json_that_repeats_a_files_name_or_text_adds_no_text(untar):
    about = {"title": "IMG_1.png", "description": "A mug"}
    files = {"IMG_1.png": A, "IMG_1.png.json": json.dumps(about)}
    files |= {"IMG_2.png": B, "IMG_2.png.json": '{"description": "A kite"}'}
    result = untar(tar_bytes(files | {"IMG_2.description": "A kite"}))
    assert result.texts == {"IMG_1": "A mug", "IMG_2": "A kite"}


def test_numbered_pictures_are_no_parts_of_a_sample(untar):
    names = [f"{animal}.{number}" for animal in ("cat", "dog") for number in range(3)]
    assert list(untar(tar_bytes({f"{name}.png": A for name in names})).objects) == names


def test_a_folder_of_shards_is_all_of_them(run, tmp_path):
    shards = {f"{split}/0.tar": tar_bytes(sample(split, "a mug")) for split in ("test", "train")}
    result = run(write_files(tmp_path, shards | {"README.md": "Mugs", "train/0_stats.json": "{}"}))
    assert result.texts == {"test": "a mug", "train": "a mug"}
    assert result.reasons.keys() == {"README.md", "0_stats.json"}
