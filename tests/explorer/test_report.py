"""The report of a real run, opened from disk in a real browser."""

import numpy as np
import pytest
from playwright.sync_api import expect

import mediakin
from mediakin.explorer.report import render_report
from tests.support.browser import browser, watched_page  # noqa: F401
from tests.support.collections import picture, topic_rows, write_manifest
from tests.support.media import image_bytes, moving_ball, sound_bytes, tone, video_bytes
from tests.support.results import crisp_memberships, made_up_result

MARKUP = "</script><!--<script>alert(1)</script><img src=x onerror=alert(2)> $title"


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("collection")
    rows = topic_rows(folder, per_topic=8)
    (folder / "tone.wav").write_bytes(sound_bytes(tone(seconds=3)))
    frames = moving_ball(lambda time: (time, 0.5), background=picture("football", 0))
    (folder / "ball.mp4").write_bytes(video_bytes(frames))
    (folder / "broken.png").write_bytes(b"\x89PNG\r\n\x1a\nnothing more")
    rows[0] |= {"id": MARKUP, "text": f"{MARKUP}\n{rows[0]['text']}", "note": MARKUP}
    rows[0]["images"].append("broken.png")
    rows[1]["audio"] = ["tone.wav"]
    rows[8]["video"] = ["ball.mp4"]
    manifest = write_manifest(folder / "objects.jsonl", rows)
    return mediakin.run(manifest, tmp_path_factory.mktemp("result"), k=3)


@pytest.fixture
def open_report(browser):  # noqa: F811
    def open_report(result, address="#clusters", **options):
        path = result.store.folder / "report.html"
        if not path.exists():
            path.write_bytes(render_report(result).encode())
        return watched_page(browser, path.as_uri() + address, **options)

    return open_report


def go_to_cluster_of(page, result, row):
    page.locator(".card").get_by_role("link", name=result.assignments[row].name, exact=True).click()


def test_the_cards_show_every_cluster_and_medium(open_report, result):
    with open_report(result) as page:
        expect(page.locator("h1")).to_have_text("24 objects in 3 clusters")
        names = page.locator(".card h3").all_inner_texts()
        assert sorted(names) == sorted(cluster.name for cluster in result.clusters)
        weights = [f"{summary.weight:.0%}" for summary in result.info.media.values()]
        expect(page.locator(".media .amount")).to_have_text(weights)
        for card in page.locator(".card").all():
            expect(card.locator("img").first).to_have_js_property("naturalWidth", 160)


def test_the_map_names_previews_and_opens_its_objects(open_report, result):
    with open_report(result, address="") as page:
        expect(page.locator(".map-names span")).to_have_count(3)
        expect(page.locator(".legend a")).to_have_count(3)
        page.locator("canvas").press("ArrowRight")
        name = page.locator(".map-preview .cluster-label").inner_text()
        ring = page.locator(".map-ring").bounding_box()
        page.mouse.click(ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2)
        expect(page.locator(".memberships li").first).to_contain_text(name)
        expect(page.locator(".nearest li")).to_have_count(6)


def test_wheel_keys_buttons_and_fingers_zoom_the_map(open_report, tmp_path):
    result = made_up_result(tmp_path, crisp_memberships(np.arange(5000) % 9), image_bytes())
    with open_report(result, address="", has_touch=True) as page:
        names, canvas = page.locator(".map-names span"), page.locator("canvas")

        def pinch():
            session = page.context.new_cdp_session(page)
            for kind, reach in [("touchStart", 40), ("touchMove", 120), ("touchMove", 300)]:
                fingers = [{"x": 450 + side * reach, "y": 350} for side in (-1, 1)]
                session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
            session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

        for zoom_in in (
            lambda: canvas.hover() or page.mouse.wheel(0, -300),
            lambda: canvas.press("+"),
            page.get_by_role("button", name="Zoom in").click,
            pinch,
        ):
            expect(names).to_have_count(9)
            for _ in range(2):
                zoom_in()
            expect(names).not_to_have_count(9)
            page.get_by_role("button", name="Show all").press("Enter")


@pytest.mark.parametrize("tag", ["audio", "video"])
def test_clips_play(open_report, result, tag):
    with open_report(result) as page:
        button = page.locator(f":has(> {tag}) > [aria-pressed], :has(> * > {tag}) > .play-corner")
        button.click()
        expect(button).to_have_attribute("aria-pressed", "true")
        expect(page.locator(tag)).not_to_have_js_property("currentTime", 0)
        expect(page.locator(tag)).to_have_js_property("error", None)


def test_markup_in_ids_and_texts_stays_text(open_report, result):
    with open_report(result) as page:
        go_to_cluster_of(page, result, 0)
        page.locator(".caption", has_text=MARKUP).click()
        expect(page.locator("dialog h2")).to_have_text(MARKUP)
        expect(page.locator("dialog dd", has_text=MARKUP)).to_have_count(1)
        page.keyboard.press("Escape")
        page.get_by_role("link", name="Review").click()
        page.get_by_role("link", name="Skipped").click()
        expect(page.locator("tbody tr")).to_have_count(1)
        for text in (MARKUP, "broken.png", result.skipped[0].reason):
            expect(page.locator("tbody")).to_contain_text(text)


def test_the_keyboard_reaches_an_objects_memberships_and_votes(open_report, result):
    cluster = result.clusters[0]
    row = result.ids.index(cluster.exemplars[1])
    assignment = result.assignments[row]
    with open_report(result) as page:
        page.locator(".card").get_by_role("link", name=cluster.name, exact=True).press("Enter")
        expect(page.locator(".tile")).to_have_count(cluster.size)
        first = page.locator(".caption").first
        first.press("Enter")
        page.keyboard.press("ArrowRight")
        expect(page.locator("dialog")).to_contain_text(assignment.id)
        membership = page.locator(".memberships li").first
        expect(membership).to_have_text(f"{cluster.name}{assignment.confidence:.0%}")
        votes = [result.clusters[vote].name for vote in assignment.votes.values()]
        expect(page.locator("dialog dd .cluster-label")).to_have_text(votes)
        page.keyboard.press("Escape")
        expect(first).to_be_focused()


def test_every_page_fits_a_phone_in_the_dark(open_report, result):
    phone = {"viewport": {"width": 360, "height": 640}, "color_scheme": "dark"}
    with open_report(result, **phone) as page:
        expect(page.locator("body")).to_have_css("background-color", "rgb(19, 20, 23)")
        for link in (".card h3 a", "[href='#hierarchy']", "[href='#review']", "nav [href='#']"):
            heading = page.locator("h1").inner_text()
            page.locator(link).first.click()
            expect(page.locator("h1")).not_to_have_text(heading)
            expect(page.locator("html")).to_have_js_property("scrollWidth", 360)


def test_without_script_the_clusters_are_still_listed(open_report, result):
    with open_report(result, java_script_enabled=False) as page:
        listed = [f"{cluster.name}: {cluster.size}" for cluster in result.clusters]
        assert page.locator("li").all_inner_texts() == listed


def test_the_first_page_says_that_noise_has_no_structure(open_report, tmp_path):
    noise = mediakin.run(np.random.default_rng(0).normal(size=(300, 64)), tmp_path / "noise", k=3)
    with open_report(noise, address="") as page:
        expect(page.get_by_text("has no clear structure")).to_be_visible()
        expect(page.locator(".legend .amount")).to_contain_text(["weak"] * 3)


def test_many_clusters_are_paged_and_can_be_filtered(open_report, tmp_path):
    with open_report(made_up_result(tmp_path, crisp_memberships(range(70)), image_bytes())) as page:
        expect(page.locator(".card")).to_have_count(60)
        page.get_by_role("button", name="Show more").click()
        expect(page.locator(".card")).to_have_count(70)
        page.get_by_role("searchbox").fill("TERM69")
        expect(page.locator(".card h3")).to_have_text(["Topic 69"])


def test_a_list_that_is_cut_short_says_so(open_report, tmp_path):
    memberships = np.float32([[0.6, 0.4], [0.4, 0.6]] * 100)
    with open_report(made_up_result(tmp_path, memberships, image_bytes())) as page:
        page.get_by_role("link", name="Review").click()
        expect(page.locator("h1")).to_have_text("200 ambiguous objects")
        expect(page.locator(".gallery-end")).to_contain_text("Showing 96 of 200")
