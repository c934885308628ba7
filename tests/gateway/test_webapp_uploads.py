"""Files and folders of one name, chosen in the upload form."""

import os

import pytest
from playwright.sync_api import expect

from tests.support.app import open_app as open_app
from tests.support.app import press
from tests.support.browser import browser as browser


@pytest.fixture
def cameras(tmp_path):
    """Two folders whose files differ in nothing but content."""
    folders = [tmp_path / owner / "DCIM" for owner in "ab"]
    for folder, word in zip(folders, ["comet", "sauce"], strict=True):
        folder.mkdir(parents=True)
        files = {"1.txt": f"One {word}", "1.md": f"More {word}", "2.txt": f"Two {word}"}
        for name, text in (files | {"../rows.csv": f"text\nA row on {word}\n"}).items():
            (folder / name).write_text(text, encoding="utf-8")
            os.utime(folder / name, (1e9, 1e9))
    return folders


def submitted_texts(page, gateway):
    """The words of each object."""
    press(page, "Find clusters")
    page.wait_for_url("**/?job=*")
    job = gateway.client.wait(page.url.rpartition("=")[2]).id
    objects = gateway.get(f"/api/jobs/{job}/objects").json()["items"]
    return sorted(each["excerpt"].replace("\n", " ") for each in objects)


def test_two_folders_of_one_name_are_both_kept(open_app, gateway, cameras):
    with open_app() as page:
        for folder in (*cameras, *cameras):
            page.locator("input[webkitdirectory]").set_input_files(folder)
        expect(page.locator(".chosen")).to_contain_text("6 files")
        expect(page.locator(".chosen")).to_contain_text("DCIM and DCIM (2)")
        texts = submitted_texts(page, gateway)
    assert texts == ["More comet One comet", "More sauce One sauce", "Two comet", "Two sauce"]


def test_loose_files_of_one_name_are_both_kept_with_their_partners(open_app, gateway, cameras):
    first, second = ([folder / "1.txt", folder / "1.md"] for folder in cameras)
    with open_app() as page:
        for files in (first, second, second[:1], [folder / "2.txt" for folder in cameras]):
            page.locator("input[type=file]").first.set_input_files(files)
        texts = submitted_texts(page, gateway)
    assert texts == ["More comet One comet", "More sauce One sauce", "Two comet", "Two sauce"]


def test_two_manifests_of_one_name_are_both_read(open_app, gateway, cameras):
    with open_app() as page:
        for folder in cameras:
            page.locator("input[type=file]").first.set_input_files(folder.parent / "rows.csv")
        assert submitted_texts(page, gateway) == ["A row on comet", "A row on sauce"]


def test_two_folders_of_one_name_may_be_dropped_at_once(open_app, gateway, cameras):
    (cameras[0] / "deeper").mkdir()
    (cameras[0] / "deeper" / "3.txt").write_text("Three", encoding="utf-8")
    with open_app() as page:
        zone, devtools = (
            page.locator(".dropzone").bounding_box(),
            page.context.new_cdp_session(page),
        )
        data = {"items": [], "files": list(map(str, cameras)), "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            event = {"type": step, "x": zone["x"] + 20, "y": zone["y"] + 20, "data": data}
            devtools.send("Input.dispatchDragEvent", event)
        expect(page.locator(".chosen")).to_contain_text("7 files")
        assert len(submitted_texts(page, gateway)) == 5
