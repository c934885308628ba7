"""The web app in a real browser, against a real gateway."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from mediakin_services.gateway.token import login_link
from tests.support.app import answer, press, visit
from tests.support.app import open_app as open_app
from tests.support.browser import browser as browser
from tests.support.collections import read_rows, topic_rows
from tests.support.gateway import HeldManifest

MARKUP = "<img src=x onerror=alert(1)>"
SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="160" height="160" onload="alert(2)">
<script>alert(3)</script><rect width="160" height="160"/><circle cx="60" cy="50" r="9" fill="#fff"/>
</svg>"""
JOB_MILLISECONDS = 240_000


@pytest.fixture
def folder(tmp_path):
    """Three topics of eight, in which a text and a picture with one stem are an object."""
    folder = tmp_path / "things"
    for row in topic_rows(folder, per_topic=8):
        text = f"{MARKUP} {row['text']}" if row["id"] == "000" else row["text"]
        (folder / f"{row['id']}.txt").write_text(text, encoding="utf-8")
    (folder / "023.png").unlink()
    (folder / "023.svg").write_text(SVG, encoding="utf-8")
    (folder / "broken & 'odd'.png").write_bytes(b"\x89PNG\r\n\x1a\nnothing more")
    return folder


def download(page, name, path):
    with page.expect_download() as pending:
        page.get_by_role("link", name=name).click()
    pending.value.save_as(path)
    return path


def test_from_upload_to_export(open_app, folder, tmp_path):
    with open_app() as page:
        press(page, "Find clusters")
        expect(page.locator(".submit .problem")).to_contain_text("Paste a URL")
        page.locator("input[webkitdirectory]").set_input_files(folder)
        page.locator("input[name=k]").fill("3")
        page.get_by_label("Stop words").fill("simmer, tomato  bread")
        press(page, "Find clusters")
        heading = page.locator("h1")
        expect(heading).to_have_text("24 objects in 3 clusters", timeout=JOB_MILLISECONDS)
        expect(page.locator(".map-names span")).to_have_count(3)
        assert not re.search("simmer|tomato|bread", page.inner_text(".map-names"), re.IGNORECASE)
        visit(page, "Review")
        visit(page, "Skipped")
        expect(page.locator("tbody")).to_contain_text("broken & 'odd'.png")

        visit(page, "Search")
        page.get_by_role("searchbox").fill("a galaxy in the telescope")
        press(page, "Search")
        first = page.locator(".tile").first
        expect(first).to_contain_text("galaxy", timeout=JOB_MILLISECONDS)
        first.get_by_role("checkbox").press("Enter")
        expect(page.get_by_role("button", name="More like this")).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.locator(".examples")).to_contain_text("galaxy")
        expect(page.locator(".tile")).to_have_count(23)
        page.locator(".examples button").click()
        page.locator("input[type=file]").set_input_files(folder / "000.png")
        expect(first).to_contain_text(MARKUP, timeout=JOB_MILLISECONDS)

        first.locator(".caption").click()
        page.locator(".memberships a").first.click()
        press(page, "Rename")
        answer(page, "Rename", name=MARKUP)
        expect(heading).to_have_text(MARKUP)
        press(page, "Merge")
        answer(page, "Merge")
        expect(page.locator(".tile")).to_have_count(16)
        press(page, "Split")
        answer(page, "Split")
        expect(page.locator(".tile")).to_have_count(8)
        for size in (16, 8):
            page.locator(".top").get_by_role("button", name="Undo").click()
            expect(page.locator(".tile")).to_have_count(size)
            expect(page.locator(".top [aria-disabled=true]")).to_have_count(0)

        visit(page, "Labels")
        press(page, "Label each cluster's typical objects")
        expect(heading).to_have_text("12 objects with 3 labels")
        press(page, "Train")
        expect(page.locator(".lead")).to_contain_text("Predicted 12", timeout=JOB_MILLISECONDS)
        expect(page.get_by_role("button", name="Train")).to_be_focused()
        assert len(read_rows(download(page, "predictions", tmp_path / "predictions.csv"))) == 12
        page.get_by_role("link", name=MARKUP).click()
        expect(heading).to_have_text(MARKUP)
        expect(page.locator(".tile")).to_have_count(4)

        moved = first.get_by_role("checkbox").get_attribute("value")
        first.get_by_role("checkbox").check()
        press(page, "Move")
        page.locator(".question select").select_option("new")
        answer(page, "Move", name="Odd one")
        visit(page, "Export")
        rows = read_rows(download(page, "Download: CSV", tmp_path / "clusters.csv"), "utf-8-sig")
        assert [row["id"] for row in rows if row["name"] == "Odd one"] == [moved]
        assert [row["name"] for row in rows].count(MARKUP) == 7
        with zipfile.ZipFile(download(page, "folder per cluster", tmp_path / "all.zip")) as archive:
            assert any(re.search(f"Odd one/.*{moved}", name) for name in archive.namelist())


def test_a_job_is_watched_cancelled_retried_and_deleted(open_app, gateway):
    held = HeldManifest(gateway.inputs / "watched")
    job = gateway.client.submit(f"server:{held.path}", k=2).id
    held.holder()
    with open_app(job) as page:
        expect(page.locator(".service.busy")).to_contain_text(re.compile("Separator.*2 workers"))
        press(page, "Cancel")
        expect(page.locator(".state")).to_have_text("cancelled")
        held.release()
        press(page, "Retry")
        expect(page.locator("h1")).to_have_text(
            "12 objects in 2 clusters", timeout=JOB_MILLISECONDS
        )
        page.get_by_role("link", name="mediakin").click()
        entry = page.locator(f".jobs li:has(div > [href*='{job}'])")
        entry.get_by_role("button", name="Delete").click()
        answer(page, "Delete")
        expect(entry).to_have_count(0)
    assert gateway.get(f"/api/jobs/{job}").status_code == 404


def test_a_dropped_file_that_cannot_be_used_fails_with_its_reason(open_app):
    with open_app() as page:
        dropped = page.evaluate_handle("new DataTransfer()")
        dropped.evaluate("(data, name) => data.items.add(new File(['PK'], name))", "notes.zip")
        page.locator(".dropzone").dispatch_event("drop", {"dataTransfer": dropped})
        expect(page.locator(".chosen")).to_contain_text("1 file")
        press(page, "Find clusters")
        expect(page.locator(".tools .state")).to_have_text("failed", timeout=JOB_MILLISECONDS)
        expect(page.locator(".lead")).to_contain_text("notes.zip")
        expect(page.locator(".service").last).to_contain_text("Not reached")
        expect(page.get_by_role("button", name="Retry")).to_be_visible()


def test_a_site_may_be_typed_without_its_scheme(open_app):
    with open_app(provoked="422") as page:  # the preview of a table that is not there
        # Answered in the browser, so that nothing is crawled.
        page.route("**/api/jobs", lambda route: route.fulfill(body="null"))
        page.locator("[name=urls]").fill("example.org/a.html\nhttp://example.org\nserver:a.csv")
        with page.expect_response("**/api/jobs") as answered:
            press(page, "Find clusters")
        sources = answered.value.request.post_data_json["sources"]
        assert sources == ["https://example.org/a.html", "http://example.org", "server:a.csv"]


def test_every_page_fits_a_phone(open_app, finished):
    with open_app(finished.rpartition("/")[2], viewport={"width": 360, "height": 640}) as page:
        for tab in ("Hierarchy", "Clusters", "Review", "Search", "Labels", "Export", "Map"):
            heading = page.locator("main[aria-busy] h1").inner_text()
            visit(page, tab)
            expect(page.locator("h1")).not_to_have_text(heading)
            expect(page.locator("html")).to_have_js_property("scrollWidth", 360)
        expect(page.get_by_role("link", name="Add objects")).to_be_in_viewport()
        page.get_by_role("link", name="mediakin").click()
        expect(page.locator(".jobs li").first).to_be_visible()
        expect(page.locator("html")).to_have_js_property("scrollWidth", 360)


def test_a_browser_without_the_token_is_told_how_to_sign_in(browser, gateway):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(gateway.url)
        expect(page.locator(".lead")).to_contain_text("Open the link that mediakin serve")
        page.goto(login_link(gateway.url, gateway.token))
        expect(page.get_by_role("button", name="Find clusters")).to_be_visible()


@pytest.mark.parametrize(("preset", "derives"), [("default", True), ("fast", False)])
def test_the_form_sends_the_preset_and_what_to_read(open_app, gateway, tmp_path, preset, derives):
    (note := tmp_path / "note.txt").write_text("The harbour froze.", encoding="utf-8")
    with open_app() as page:
        page.locator("input[type=file]").first.set_input_files(note)
        page.get_by_label("Transcribe speech").uncheck()
        page.get_by_label("Preset").select_option(preset)
        expect(page.get_by_label("Read scans")).to_be_enabled(enabled=derives)
        press(page, "Find clusters")
        page.wait_for_url(re.compile("job="))
    options = gateway.client.jobs()[0].options
    asked = (options.preset, *map(options.derives_text_from, ("audio", "image")))
    assert asked == (preset, False, derives)
