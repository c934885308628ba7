"""What was skipped, as a gateway's statuses and pages show it."""

import threading

import pytest
from playwright.sync_api import expect

from mediakin_services.gateway.token import login_link
from tests.support.app import opened
from tests.support.browser import browser as browser
from tests.support.browser import watched_page
from tests.support.collections import mediakin_command, picture, topic_rows, write_manifest
from tests.support.gateway import Gateway
from tests.support.site import Site, page


def first_thing(tab):
    return tab.locator("main > :first-child")


@pytest.fixture(scope="module")
def without_pictures(gateway):
    rows = [row | {"images": [f"{row['id']}.png"]} for row in topic_rows(per_topic=4)]
    manifest = write_manifest(gateway.inputs / "no pictures" / "items.jsonl", rows)
    return gateway.client.wait(gateway.client.submit(f"server:{manifest}", k=3).id)


def test_a_large_loss_comes_first(browser, gateway, without_pictures, tmp_path):
    job, told = without_pictures.id, "All 12 pictures are missing.12 inputs skipped: was not found."
    assert (without_pictures.loss.skipped, without_pictures.loss.cause) == (12, "was not found")
    with opened(browser, gateway, viewport={"width": 360, "height": 640}) as tab:
        entry = tab.locator(f".jobs li:has(div > [href*='{job}'])")
        expect(entry).to_contain_text(told)
        expect(entry.locator(".state")).to_have_text("incomplete")
        expect(tab.locator("html")).to_have_js_property("scrollWidth", 360)
        entry.get_by_role("link", name="See the list").click()
        expect(tab.locator("tbody tr")).to_have_count(12)
        for name in ("Map", "Clusters"):
            tab.get_by_role("link", name=name, exact=True).click()
            expect(first_thing(tab)).to_contain_text(told)

    report = tmp_path / "report.html"
    report.write_bytes(gateway.get(f"/api/jobs/{job}/files/report.html").content)
    with watched_page(browser, report.as_uri()) as tab:
        expect(first_thing(tab)).to_contain_text(told)
        expect(tab.get_by_role("button", name="Zoom in")).to_be_in_viewport(ratio=1)
        tab.get_by_role("link", name="See the list").click()
        expect(tab.locator("tbody tr")).to_have_count(12)

    followed = mediakin_command(
        "submit", "--job", job, "--gateway", login_link(gateway.url, gateway.token)
    )
    assert "Warning: All 12 pictures are missing\n12 inputs skipped: was not" in followed.stdout


def test_a_small_loss_has_a_line(browser, gateway, finished):
    with opened(browser, gateway, finished.rpartition("/")[2]) as tab:
        expect(tab.locator("aside div.loss")).to_have_text(
            "1 input skipped: was not found. See the list"
        )
        expect(tab.locator(".loss.large")).to_have_count(0)


def test_an_addition_that_added_nothing_says_so(browser, gateway, without_pictures, tmp_path):
    picture("cooking", 0).save(tmp_path / "new.png")
    job = gateway.client.submit(tmp_path / "new.png", add_to=without_pictures.id).id
    gateway.client.wait(job)
    with opened(browser, gateway, job) as tab:
        expect(first_thing(tab)).to_contain_text("The last addition added nothing")


def test_failures_show_during_a_crawl_and_a_dead_address_after_it(browser, tmp_path):
    go_on = threading.Event()
    routes = {
        "/": page("Start", links=["/next", *(f"/gone/{number}" for number in range(3))]),
        "/next": page("Next", links=["/held"]),
        "/held": lambda _: go_on.wait(120) and page("Held"),
    }
    manifest = write_manifest(tmp_path / "items.jsonl", topic_rows())
    with Site(routes) as site, Site() as dead:
        env = {"MEDIAKIN_PRIVATE_HOSTS": f"{site.host},{dead.host}"}
        with Gateway(tmp_path, env, ["--workers", "1"]) as gateway:
            job = gateway.client.submit([manifest, site.url, dead.url], delay=0, k=3).id
            with opened(browser, gateway, job) as tab:
                tab.get_by_text("Skipped inputs").click()
                expect(tab.locator(".loss")).to_contain_text("4 inputs skipped")
                expect(tab.locator("tbody tr")).to_have_count(4)
                assert gateway.get(f"/api/jobs/{job}/skipped").json()["total"] == 4
                assert gateway.client.status(job).state == "running"
                go_on.set()
                expect(tab.locator("h1")).to_have_text("39 objects in 3 clusters", timeout=240_000)
                expect(first_thing(tab)).to_contain_text(f"The source {dead.url}/ could not be")
