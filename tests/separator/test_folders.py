import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.errors import MediakinError
from mediakin.pipeline.input_versions import inputs_unchanged
from mediakin.result.paths import UNFINISHED
from mediakin.sources.folders import by_stem
from tests.support.ingest import write_files, zip_bytes
from tests.support.media import image_bytes, scene, sound_bytes

PICTURE = image_bytes(scene(1))
SRT = "1\n00:00:01,000 --> 00:00:02,000\nHello\n"
FILES = {
    "a.JPG": image_bytes(scene(2), "JPEG"),
    "a.txt": "a red kite",
    "birds/b.jpg": sound_bytes(),
    "birds/b.en.srt": SRT,
    "birds/v1.2": PICTURE,
    "empty.png": "",
    "labels.csv": "id,label\n",
    ".DS_Store": "x",
    "Thumbs.db": "x",
    "birds/._b.jpg": "x",
    ".git/config": "x",
    "__MACOSX/a.txt": "x",
    "out/run.json": "{}",
    "out/clusters.json": "[]",
    "out/assignments.csv": "id",
    "out/previews/0.png": PICTURE,
    f"running/{UNFINISHED}/lock": "x",
    "running/previews/0.png": PICTURE,
}
MEDIA = {"a": ["image", "text"], "birds/b": ["text", "audio"], "birds/v1.2": ["image"]}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")


@pytest.mark.parametrize("given_as", ["folder", "zip", "zipped folder", "upload", "uploaded zip"])
def test_one_stem_is_one_object_however_the_folder_arrives(run, tmp_path, given_as):
    wrapped = {f"top/{name}": content for name, content in FILES.items()}
    write_files(tmp_path, wrapped | {"a.zip": zip_bytes(FILES), "b.zip": zip_bytes(wrapped)})
    source, uploads = {
        "folder": (tmp_path / "top", None),
        "zip": (tmp_path / "a.zip", None),
        "zipped folder": (tmp_path / "b.zip", None),
        "upload": ("upload:top", wrapped),
        "uploaded zip": ("upload:", {"a.zip": zip_bytes(FILES)}),
    }[given_as]
    result = run(source, uploads=uploads)
    assert result.media == MEDIA
    assert list(result.objects) == list(MEDIA)
    assert result.content(result.objects["birds/v1.2"].items[0]) == PICTURE
    assert result.reasons.keys() == {"empty.png", "labels.csv"}


def test_isolating_the_items_gives_the_same_objects(run, tmp_path):
    write_files(tmp_path, FILES)
    assert run(tmp_path, isolate_items=True).objects == run(tmp_path).objects


def test_objects_jsonl_at_the_top_is_the_manifest(run, tmp_path):
    write_files(tmp_path, FILES | {"objects.jsonl": '{"id": "x", "images": ["a.JPG"]}'})
    assert run(tmp_path).media == {"x": ["image"]}


def test_a_subfolder_can_be_one_object(run, tmp_path):
    write_files(tmp_path, FILES | {"birds/more/c.txt": "a wren"})
    result = run(tmp_path, subfolder_objects=True)
    assert result.media == {"a": ["image", "text"], "birds": ["text", "audio", "image", "text"]}
    assert result.objects["birds"].source == str(tmp_path / "birds")


def test_files_named_one_by_one_are_grouped_like_a_folders(run, tmp_path):
    write_files(tmp_path, FILES)
    assert run(tmp_path / "a.txt", tmp_path / "a.JPG").media == {"a": ["image", "text"]}


def test_two_folders_with_the_same_names_lose_nothing(run, tmp_path, caplog):
    write_files(tmp_path, {"cats/1.txt": "a cat", "dogs/1.txt": "a dog"})
    assert run(tmp_path / "cats", tmp_path / "dogs").texts == {"1": "a cat", "dogs/1": "a dog"}
    assert "The id 1 comes twice" in caplog.text


def test_many_sources_of_one_name_lose_nothing(run, tmp_path):
    years = ["2001", "2002", "2003"]
    write_files(tmp_path, {f"{year}/photos/1.txt": year for year in years})
    write_files(tmp_path, {f"{year}/rows.csv": f"text\n{year}" for year in years})
    folders = run(*(tmp_path / year / "photos" for year in years))
    assert folders.texts == {"1": "2001", "photos/1": "2002", "2003/photos/1": "2003"}
    manifests = run(*(tmp_path / year / "rows.csv" for year in years))
    assert manifests.texts == {"rows:1": "2001", "2002/rows:1": "2002", "2003/rows:1": "2003"}


def test_waste_bins_are_ignored_and_folders_about_waste_are_not(run, tmp_path):
    bins = ["#recycle", "@Recycle", "#snapshot", "$RECYCLE.BIN", "RECYCLER", ".Trash-1000"]
    files = {f"{folder}/a.txt": "words" for folder in [*bins, "recycle", "trash"]}
    assert list(run(write_files(tmp_path, files)).objects) == ["recycle/a", "trash/a"]


def test_what_yt_dlp_saves_of_a_video_is_one_object(run, tmp_path):
    files = {"mp3": sound_bytes(), "description": "Brewing tea", "en-orig.srt": SRT}
    write_files(tmp_path, {f"Tea no. 1 [abc123].{ending}": it for ending, it in files.items()})
    assert run(tmp_path).texts == {"Tea no. 1 [abc123]": "Brewing tea\nHello"}


def test_sidecars_join_their_file():
    files = ["a.mp4", "a.mp4.txt", "a.pt-BR.forced.srt", "cat.1.jpg", "cat.2.jpg", "b.en.srt"]
    assert by_stem(files) == {
        "a": files[:3],
        "cat.1": ["cat.1.jpg"],
        "cat.2": ["cat.2.jpg"],
        "b.en": ["b.en.srt"],
    }


@given(st.sets(st.lists(st.sampled_from(["a", "en", "1", "srt", "jpg"]), min_size=1).map(".".join)))
def test_every_file_is_in_one_group_whose_stem_starts_its_name(files):
    groups = by_stem(sorted(files))
    assert sorted(file for group in groups.values() for file in group) == sorted(files)
    assert all(stem and file.startswith(stem) for stem in groups for file in groups[stem])


@posix_only
def test_links_are_followed_once_and_pipes_never_opened(run, tmp_path):
    top = tmp_path / "top"
    write_files(tmp_path, {"top/real/a.txt": "one", "other/b.txt": "two", "beside.txt": "no"})
    for link, target in {
        "top/alias": "top/real",
        "top/real/loop": "top",
        "top/up": ".",
        "top/linked": "other",
        "top/twice": "other",
        "other/back": "other",
        "top/broken.jpg": "nowhere",
        "top/self.jpg": "top/self.jpg",
    }.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    os.mkfifo(top / "pipe")
    result = run(top)
    assert result.texts == {"linked/b": "two", "real/a": "one"}
    assert result.reasons.keys() == {"broken.jpg", "self.jpg", "pipe"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf8_are_read(run, tmp_path):
    write_files(tmp_path, {os.fsdecode(b"\xe9t\xe9/caf\xe9.png"): PICTURE})
    result = run(tmp_path)
    assert result.content(result.objects[r"\xe9t\xe9/caf\xe9"].items[0]) == PICTURE
    assert inputs_unchanged(result.job)


def test_a_new_file_forbids_resuming(run, tmp_path):
    write_files(tmp_path, FILES)
    os.utime(tmp_path / "birds", (0, 0))
    job = run(tmp_path).job
    write_files(tmp_path, {"birds/new.txt": "new"})
    assert not inputs_unchanged(job)


def test_files_that_are_not_read_say_what_to_do(run, tmp_path):
    write_files(tmp_path, {"a.docx": zip_bytes({"a": "a"}), "b.bin": bytes(range(256))})
    with pytest.raises(MediakinError, match=r"a.docx: .*as PDF; .*b.bin: is not text"):
        run(tmp_path)


def test_what_a_saved_page_uses_is_no_object_of_its_own(run, tmp_path):
    page = "<html><body><p>Kites fly high over the moor.</p><img src='../img/kite.png'></body>"
    files = {"img/kite.png": PICTURE, "img/other.png": image_bytes(scene(3)), "site.css": "a{}"}
    files |= {"p/a.html": page, "p/a_files/x.png": PICTURE, "p/b.htm": page, "p/b.txt": "A note"}
    result = run(write_files(tmp_path, files))
    assert result.media == {
        "img/other": ["image"],
        "p/b": ["text", "text", "image"],
        "p/a": ["text", "image"],
    }
    assert result.texts["p/b"] == "Kites fly high over the moor.\nA note"
