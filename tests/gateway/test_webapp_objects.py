"""Whole objects, search, labels, review and steering in a real browser.

All run under `mediakin view`, and the main ones again on a gateway with Celery workers.
"""

import re
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import mediakin
from mediakin.explorer.clips import clip_store
from mediakin.explorer.report import write_report
from mediakin.explorer.sample import CLIPS
from tests.support.accessibility import serious_findings
from tests.support.app import answer, go, opened, press, visit
from tests.support.browser import browser as browser
from tests.support.browser import watched_page
from tests.support.collections import topic_rows, write_manifest
from tests.support.gateway import viewing
from tests.support.media import image_bytes, scene
from tests.support.services import Services
from tests.support.varied import CUE_SECONDS, STORY

KETTLES = 150
NO_KETTLES = '[{"column": "maker", "among": [""]}]'
PHONE = {"width": 360, "height": 700}


def shop(folder):
    """Three topics, and more kettles than a page holds. Two pairs are copies."""
    rows = topic_rows(per_topic=5)
    rows += [{"id": f"k{n}", "text": f"Kettle {n * 7919}", "maker": "Bé"} for n in range(KETTLES)]
    rows += [{"id": f"copy {n}", "text": rows[n]["text"]} for n in (0, 5)]
    rows[1]["images"] = ["photo.jpg"]
    manifest = write_manifest(folder / "shop.jsonl", rows)
    (folder / "photo.jpg").write_bytes(image_bytes(scene(1, (1344, 900)), "JPEG"))
    return manifest


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    with Services(tmp_path_factory.mktemp("celery")) as services, services.worker("all"):
        yield services


@pytest.fixture(scope="module")
def shop_job(services):
    job = services.submit(shop(services.folder / "shop"), k=4, preset="fast")
    return job, services.result(job)


@pytest.fixture(scope="module")
def viewed_shop(shop_job, tmp_path_factory):
    folder = shutil.copytree(shop_job[1], tmp_path_factory.mktemp("viewed") / "shop")
    with viewing(folder) as link:
        yield link, folder


@pytest.fixture(scope="module")
def viewed_varied(gateway, varied, tmp_path_factory):
    result = gateway.client.download(varied, tmp_path_factory.mktemp("viewed") / "varied")
    with viewing(result.store.folder) as link:
        yield link, result.store.folder


@pytest.fixture
def page(browser, viewed_shop):
    with watched_page(browser, viewed_shop[0]) as page:
        yield page


@pytest.fixture(scope="module")
def varied_page(browser, viewed_varied):
    with watched_page(browser, viewed_varied[0]) as page:
        yield page


def show(page, object_id):
    go(page, f"clusters?object={object_id}")
    return page.locator("dialog.object")


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.path().read_bytes()


def search(page, words):
    visit(page, "Search")
    page.get_by_role("searchbox").fill(words)
    press(page, "Search")


def check_full_size(page, object_id, original):
    dialog = show(page, object_id)
    expect(dialog.locator(".pictures figcaption")).to_contain_text("1,344 × 900 pixels")
    assert downloaded(page, dialog.locator(".pictures a")) == original.read_bytes()
    dialog.locator(".enlarge").click()
    assert page.locator(".full-size img").bounding_box()["width"] == 1344
    page.keyboard.press("Escape")
    expect(dialog).to_be_visible()
    press(page, "Close")


def check_steering(page, through_jobs=False):
    visit(page, "Steer")
    page.get_by_label("Categories").fill("Kettles\nFootball\n\nSpace: stars and planets")
    press(page, "Preview a refit")
    expect(page.locator(".refit h2")).to_contain_text("would move")
    if through_jobs:
        page.locator(".brand").click()
        page.get_by_role("link", name="Apply or discard").click()
    page.locator(".refit summary").first.click()
    expect(page.locator(".refit .tile").first).to_be_visible()
    assert serious_findings(page) == []
    press(page, "Apply")
    category = page.locator("main").get_by_role("link", name="Space", exact=True)
    expect(category).to_be_visible()
    for verb, count in (("Undo", 0), ("Redo", 1), ("Undo", 0)):
        page.locator(".undoing").get_by_role("button", name=verb).click(delay=600)
        expect(category).to_have_count(count)


def check_correcting(page):
    visit(page, "Labels")
    press(page, "Label each cluster's typical objects")
    press(page, "Train")
    expect(page.locator(".lead")).to_contain_text("Predicted")
    counts = page.locator("td[data-heading=Predicted] a")
    counts.filter(has_text=re.compile(r"\d\d")).first.click()
    expect(page.locator(".lead")).to_contain_text("most doubtful first")
    sure = [int(it.partition("%")[0]) for it in page.locator(".tile-foot").all_inner_texts()]
    assert sure == sorted(sure)
    wrong = page.locator(".tile input").first.get_attribute("value")
    press(page, "Correct")
    answer(page, "Label", name="Other")
    expect(page.locator(f".tile input[value='{wrong}']")).to_have_count(0)

    go(page, "examples/Other")
    expect(page.locator(".tile")).to_have_count(1)
    expect(page.locator(".tile input")).to_have_value(wrong)
    page.locator(".caption").click()
    expect(page.locator(".object-class")).to_contain_text("Other")
    page.locator("dialog").get_by_role("button", name="Remove label").click()
    expect(page.locator(".object-class")).to_contain_text("% sure")
    expect(page.locator(".tile")).to_have_count(0)
    press(page, "Close")


def test_the_main_paths_on_celery_workers(browser, services, shop_job):
    with opened(browser, services.gateway, shop_job[0]) as page:
        check_full_size(page, "001", services.folder / "shop" / "photo.jpg")
        check_steering(page, through_jobs=True)
        check_correcting(page)
        search(page, "kettle")
        expect(page.locator(".verdict")).to_contain_text(f"{KETTLES} objects match well")
        client = services.gateway.client
        assert [it.id for it in client.jobs() if it.refit] == []

        visit(page, "Steer")
        page.get_by_label("Categories").fill("Kettles")
        press(page, "Preview a refit")
        expect(page.locator(".refit h2")).to_contain_text("would move")
        [refit] = [it.id for it in client.jobs() if it.refit]
        client.classification(refit).update_labels({"000": "Its own"})
        press(page, "Discard")
        expect(page.locator(".notice")).to_contain_text("stays in the list of jobs")
        page.goto(f"{services.gateway.url}/?job={refit}#labels")
        category = page.locator(".classes tr", has=page.get_by_text("Kettles", exact=True))
        expect(category.locator("[data-heading=Examples]")).to_have_text("0")


def test_a_picture_shows_at_full_size(varied_page, gateway):
    check_full_size(varied_page, "photo", gateway.inputs / "varied" / "photo.jpg")


@pytest.mark.parametrize(
    ("object_id", "words"),
    [
        ("scan", "A JPEG copy of 900 × 600 pixels"),
        ("drawing", "A JPEG copy"),
        ("gone", "This is only a small preview. Its file has moved or changed."),
        ("lost", "This is only an excerpt of a few seconds. Its file has moved or changed."),
        ("short", "DownloadNo sound? Convert it"),
        ("old", "A converted copy of lower quality."),
        ("film", "A converted copy of lower quality."),
        ("minutes", "Page 2"),
        ("minutes", "Download minutes.pdf"),
    ],
)
def test_what_is_not_the_original_says_so(varied_page, object_id, words):
    expect(show(varied_page, object_id).locator(".content")).to_contain_text(words)


def test_a_text_is_whole(varied_page):
    text = show(varied_page, "story").locator(".reading")
    expect(text).to_contain_text(STORY.rpartition("\n")[2])


def test_a_transcript_follows_its_recording_and_leads_it(varied_page):
    dialog = show(varied_page, "talk")
    audio = dialog.locator("audio")
    expect(audio).to_have_js_property("duration", 3 * CUE_SECONDS)
    audio.evaluate("(audio, time) => audio.currentTime = time", 2 * CUE_SECONDS + 1)
    expect(dialog.locator(".line[aria-current]")).to_contain_text("At last")
    dialog.get_by_role("button", name="Then the tea").click()
    expect(dialog.locator(".line[aria-current]")).to_contain_text("Then the tea")
    expect(audio).to_have_js_property("paused", False)
    assert serious_findings(varied_page) == []


def test_the_report_says_what_it_lacks(browser, viewed_varied):
    result = mediakin.load(viewed_varied[1])
    for clip in clip_store(result).folder.glob("*.mp4"):
        clip.unlink()
    write_report(result.store)
    with watched_page(browser, (viewed_varied[1] / "report.html").as_uri()) as page:
        limits = f"at most {CLIPS['video'][1]} video clips and {CLIPS['audio'][1]} sound clips"
        expect(show(page, "film").locator(".content")).to_contain_text(limits)
        for name, part in (("story", "opening of the text"), ("talk", "a few seconds to play")):
            expect(show(page, name).locator(".content")).to_contain_text(part)
        expect(show(page, "photo").locator(".content")).to_contain_text("only a small picture")


def test_copies_show_both_ways_and_in_groups(page):
    expect(show(page, "000").locator(".copying li")).to_have_count(1)
    page.locator(".copying button").click()
    expect(page.locator(".originals li")).to_have_count(1)
    expect(show(page, "k1").locator(".facts")).to_contain_text("makerBé")
    go(page, "review/duplicates")
    for group in page.locator(".group").all()[-2:]:
        expect(group.locator(".tile")).to_have_count(2)
    expect(page.locator(".group:has([value='000']) [value='copy 0']")).to_have_count(1)
    expect(page.locator(".group:has([value='000']) [value='005']")).to_have_count(0)


def test_the_review_goes_on_past_its_limit(page):
    go(page, "review/ambiguous")
    expect(page.locator(".lead")).to_contain_text(re.compile("goes on|come closest"))
    expect(page.locator(".tile").last.locator(".flag")).to_have_count(0)


def test_a_search_counts_its_matches_and_shows_how_good_they_are(page):
    search(page, "kettle")
    expect(page.locator(".verdict")).to_contain_text(f"{KETTLES} objects match well")
    expect(page.get_by_role("button", name=f"Select the first {KETTLES}")).to_be_visible()
    press(page, "Show more")
    expect(page.locator(".tile:not(:has(.weak))")).to_have_count(KETTLES)
    page.evaluate("filter => location.hash += filter", "&" + urlencode({"filter": NO_KETTLES}))
    expect(page.locator(".verdict")).not_to_contain_text(str(KETTLES))
    expect(page.locator(".tile")).to_have_count(len(topic_rows(per_topic=5)) + 2)
    search(page, "quantum chromodynamics")
    expect(page.locator(".verdict")).to_contain_text("Nothing matches well")
    expect(page.locator(".tile-foot").first).to_have_text(re.compile(r"^[0-4]?\d% match$"))


def test_saved_hits_are_listed(page):
    search(page, "goal")
    saved = page.locator(".tile input").first.get_attribute("value")
    press(page, "Save")
    expect(page.get_by_role("button", name="Unsave")).to_be_visible()
    page.get_by_role("link", name="Saved hits").click()
    expect(page.locator("h1")).to_have_text("1 saved hit")
    expect(page.locator(".tile input")).to_have_value(saved)
    expect(page.locator(".tile").get_by_role("link")).to_have_text("goal")


def test_categories_are_previewed_applied_and_undone(page):
    check_steering(page)


def test_a_refit_from_corrections_changes_nothing_if_it_is_discarded(page, viewed_shop):
    result = mediakin.load(viewed_shop[1])
    result = result.move(["000", "copy 0"], to="Soups")
    # The page is drawn again when it learns of the move, and must not ask for a discarded refit.
    visit(page, "Clusters")
    expect(page.locator(".card h3", has_text="Soups")).to_be_visible()
    visit(page, "Steer")
    press(page, "Preview a refit")
    expect(page.locator(".refit")).to_contain_text("Soups")
    press(page, "Discard")
    expect(page.locator(".refit")).to_have_count(0)
    expect(page.locator(".notice")).to_have_count(0)
    assert mediakin.load(viewed_shop[1]).history == result.history

    show(page, "001")
    press(page, "Label")
    answer(page, "Label", name="Soups")
    expect(show(page, "000").locator(".object-class")).to_have_text("SoupsIt was moved there")
    page.close()
    mediakin.load(viewed_shop[1]).undo().undo()


def test_a_corrected_prediction_leaves_its_class_and_the_table_fits_a_phone(page):
    check_correcting(page)
    page.set_viewport_size(PHONE)
    visit(page, "Labels")
    box = page.locator(".classes td").last.bounding_box()
    assert box["x"] + box["width"] < PHONE["width"]
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_the_csv_opens_in_excel_with_its_accents(page):
    visit(page, "Export")
    content = downloaded(page, page.get_by_role("link", name="Download: CSV"))
    assert (content[:3], "Bé".encode() in content) == (b"\xef\xbb\xbf", True)


def test_a_new_object_is_placed_and_an_old_one_erased(page, viewed_shop):
    visit(page, "Steer")
    page.get_by_label("Its text").fill("Kettle 5")
    press(page, "Place it")
    expect(page.locator(".memberships li").first).to_contain_text("Kettle")
    show(page, "k3")
    press(page, "Erase")
    answer(page, "Erase")
    expect(page.locator("dialog.object")).to_be_hidden()
    assert "k3" not in mediakin.load(viewed_shop[1]).ids
