"""Copies in real runs, from the result's files to its report."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageEnhance
from playwright.sync_api import expect

import mediakin
from tests.support.browser import browser, watched_page  # noqa: F401
from tests.support.collections import read_rows, write_manifest
from tests.support.media import (
    image_bytes,
    knocks,
    moving_ball,
    scene,
    sound_bytes,
    tone,
    video_bytes,
)

STORY = (
    "The harbour master closed the northern quay on Tuesday after a crane toppled in the storm, "
    "and ferries were sent to the old fishing port until divers had searched the basin."
)
EDITED = STORY.replace("Tuesday", "Wednesday").upper()
MARKUP = "<img src=x onerror=alert(1)>"
COPIES = {
    ("relisted", "image", MARKUP),
    ("relisted", "text", MARKUP),
    ("reworded", "image", MARKUP),
    ("mp3", "audio", "knocks"),
    ("webm", "video", "across"),
}


def crossing():
    return moving_ball(lambda time: (time, 0.5), background=scene(5))


def write_collection(folder):
    photo = scene(0, (320, 240))
    files = {
        "photo.png": image_bytes(photo),
        "small.jpg": image_bytes(photo.resize((160, 120)), "JPEG", quality=40),
        "cropped.png": image_bytes(
            ImageEnhance.Brightness(photo.crop((16, 12, 304, 228))).enhance(1.2)
        ),
        "other.png": image_bytes(scene(1)),
        "knocks.wav": sound_bytes(knocks(0)),
        "knocks.mp3": sound_bytes(knocks(0), "mp3"),
        "slower.wav": sound_bytes(knocks(1)),
        "low.wav": sound_bytes(tone(440)),
        "high.wav": sound_bytes(tone(520)),
        "across.mp4": video_bytes(crossing()),
        "across.webm": video_bytes(crossing(), "webm", "libvpx-vp9"),
        "back.mp4": video_bytes(moving_ball(lambda time: (1 - time, 0.5), background=scene(5))),
    }
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    rows = [
        {"id": MARKUP, "text": STORY, "images": ["photo.png"], "image_copy_of": "the user's"},
        {"id": "relisted", "text": EDITED, "images": ["small.jpg"]},
        {
            "id": "reworded",
            "text": "A storm felled a crane.",
            "images": ["other.png", "cropped.png"],
        },
        *({"id": name, "audio": [f"{name}.wav"]} for name in ("knocks", "slower", "low", "high")),
        {"id": "mp3", "audio": ["knocks.mp3"]},
        *({"id": name, "video": [f"{name}.mp4"]} for name in ("across", "back")),
        {"id": "webm", "video": ["across.webm"]},
    ]
    return write_manifest(folder / "objects.jsonl", rows)


def links(result):
    return {(copy.id, copy.medium, copy.copy_of) for copy in result.copies}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copies")
    manifest = write_collection(folder / "in")
    found = mediakin.run(manifest, folder / "out", preset="fast", k=2, workers=1)
    shutil.rmtree(folder / "in")
    return found


def test_each_medium_says_what_it_copies(result):
    assert links(result) == COPIES
    assert all(0.8 < copy.similarity < 1 for copy in result.copies)


def test_a_near_duplicate_matches_in_every_medium(result):
    found = {row.id: row.duplicate_of for row in result.assignments if row.duplicate_of}
    assert found == {"relisted": MARKUP, "mp3": "knocks", "webm": "across"}


def test_the_classic_preset_finds_the_same(tmp_path):
    manifest = write_collection(tmp_path / "in")
    assert links(mediakin.run(manifest, tmp_path / "out", preset="classic", workers=1)) == COPIES


def test_the_table_and_its_exports_hold_copies(result, tmp_path):
    table = read_rows(result.store.folder / "assignments.csv")
    assert (table[0]["input_image_copy_of"], table[2]["image_copy_of"]) == ("the user's", MARKUP)
    result.export(tmp_path / "rows.jsonl")
    row = json.loads((tmp_path / "rows.jsonl").read_text(encoding="utf-8").splitlines()[2])
    assert row["image_copy_similarity"] == result.assignments[2].copies[0].similarity
    assert row["text_copy_of"] is row["text_copy_similarity"] is None


def test_the_review_leads_from_a_copy_to_its_original(result, browser):  # noqa: F811
    address = (result.store.folder / "report.html").as_uri() + "#review/copies"
    with watched_page(browser, address) as page:
        expect(page.locator(".tile")).to_have_count(2)
        expect(page.locator(".tile").first).to_contain_text("Copied by 2 objects")
        expect(page.locator(".tile").last).to_contain_text(f"% like {MARKUP}")
        page.locator(".tile .caption").last.click()
        page.locator(".originals button").click()
        expect(page.locator("#object-heading")).to_contain_text("The harbour master")


def test_an_addition_finds_copies_of_files_that_have_gone_and_forgets_the_replaced(
    result, tmp_path
):
    out = shutil.copytree(result.store.folder, tmp_path / "out")
    (tmp_path / "low.mp3").write_bytes(sound_bytes(tone(440), "mp3"))
    rows = [{"id": "hum", "audio": ["low.mp3"]}, {"id": MARKUP, "text": "Nothing of the kind."}]

    added = mediakin.add(out, write_manifest(tmp_path / "more.jsonl", rows), workers=1)

    kept = {link for link in COPIES if MARKUP not in link}
    assert links(added) == kept | {("hum", "audio", "low"), ("reworded", "image", "relisted")}


def test_an_addition_finds_copies_in_a_result_of_format_1(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "stored/format-1.zip") as archive:
        archive.extractall(tmp_path / "out")
    earlier = mediakin.load(tmp_path / "out")
    assert earlier.copies == []
    page = next(earlier.collection.objects(earlier.slots.tolist()))
    with zipfile.ZipFile(tmp_path / "out/data/thumbnails/image/00000-000.zip") as thumbnails:
        name = thumbnails.namelist()[0]
        (tmp_path / "a.jpg").write_bytes(thumbnails.read(name))
    pictured = earlier.ids[np.searchsorted(earlier.slots, int(name.partition("-")[0]))]
    rows = [{"id": "new", "text": f"{page.text} Updated.", "images": ["a.jpg"]}]

    added = mediakin.add(tmp_path / "out", write_manifest(tmp_path / "a.jsonl", rows), workers=1)

    assert {("new", "text", page.id), ("new", "image", pictured)} <= links(added)
