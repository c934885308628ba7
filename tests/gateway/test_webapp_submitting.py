"""Submitting, watching and adding in a browser, with Celery workers behind the gateway."""

import ast
import re
import threading
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.app import opened, press, visit
from tests.support.browser import browser as browser
from tests.support.browser import watched_page
from tests.support.collections import topic_rows
from tests.support.gateway import viewing
from tests.support.ingest import write_files
from tests.support.services import Services, free_port
from tests.support.site import Site
from tests.support.site import page as web_page
from tests.support.waiting import wait_until

ROOT = Path(__file__).parents[2]
JOB = {"timeout": 240_000}
# Drawing is most of what these tests cost.
SMALL = {"viewport": {"width": 400, "height": 500}, "reduced_motion": "reduce"}
ROWS = topic_rows(per_topic=4)
DEAD = f"127.0.0.1:{free_port()}"


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        yield site


@pytest.fixture(scope="module")
def gateway(tmp_path_factory, site):
    allowed = {"MEDIAKIN_PRIVATE_HOSTS": f"{site.host},{DEAD}"}
    with (
        Services(tmp_path_factory.mktemp("submitting"), allowed) as services,
        services.worker("all"),
    ):
        yield services.gateway


@pytest.fixture
def open_app(browser, gateway):
    return partial(opened, browser, gateway, **SMALL)


def choose(page, *paths):
    page.locator("input[type=file]").first.set_input_files(paths)


def job_of(page):
    page.wait_for_url("**/?job=*")
    return re.search(r"job=(\w+)", page.url)[1]


def table_text(rows):
    lines = (f"{row['id']};{row['text']};Unrelated;kind {int(row['id']) % 3}\n" for row in rows)
    return "Nr;Notiz;Description;Art\n" + "".join(lines)


def test_a_table_is_previewed_run_and_run_again_from_one_upload(open_app, gateway, tmp_path):
    table = write_files(tmp_path, {"rows.csv": table_text(ROWS[:2])}) / "rows.csv"
    with open_app(provoked="404") as page:
        choose(page, table)
        expect(page.locator(".preview")).to_contain_text(ROWS[1]["text"][:30])
        expect(page.get_by_label("Use of Description")).to_have_value("text")
        page.get_by_label("Use of Description").select_option("other")
        expect(page.locator(".preview .problem")).to_contain_text("Choose the columns")
        press(page, "Find clusters")
        expect(page.locator(".submit > .problem")).to_contain_text("Choose the columns")
        for header, use in [("Notiz", "id"), ("Nr", "id"), ("Art", "label")]:
            page.get_by_label(f"Use of {header}").select_option(use)
        expect(page.get_by_label("Use of Notiz")).to_have_value("other")
        page.get_by_label("Use of Notiz").select_option("text")
        page.get_by_label("Job name").fill("<b>Notes</b>")
        page.get_by_label("Preset").select_option("classic")
        page.get_by_label("Only these").check()

        table.write_text(table_text(ROWS * 5) + '1;"never closed\n2;x\n', encoding="utf-8")
        press(page, "Find clusters")
        expect(page.locator(".submit > .problem")).to_contain_text("rows.csv changed or moved")
        choose(page, table)
        expect(page.locator(".preview")).to_contain_text("Row 5")
        expect(page.locator(".chosen")).to_contain_text("1 file,")
        with page.expect_request("**/api/jobs") as sent:
            press(page, "Find clusters")
        assert sent.value.post_data_json["sources"] == ["upload:rows.csv"]  # and so has no file
        expect(page.locator(".lead")).to_contain_text("a quote in row 62", **JOB)
        expect(page.locator(".service.stopped")).to_contain_text("Listing the sources")
        page.get_by_role("link", name="Change and run again").click()
        table.write_text(table_text(ROWS), encoding="utf-8")
        choose(page, table)
        expect(page.locator(".chosen")).to_contain_text("1 file,")
        press(page, "Run again")
        expect(page.locator("h1")).to_have_text("12 objects in 3 clusters", **JOB)
        expect(page.locator(".eyebrow")).to_have_text("<b>Notes</b>")
        first = job_of(page)
        objects = gateway.client.objects(first).items
        assert {it.id: it.excerpt for it in objects} == {it["id"]: it["text"] for it in ROWS}
        assert {it.name for it in objects} == {"kind 0", "kind 1", "kind 2"}

        page.get_by_role("link", name="Run again with other options").click()
        expect(page.get_by_label("Use of Art")).to_have_value("label")
        page.get_by_label("Use of Art").select_option("other")
        page.get_by_label("Job name").fill("Typed")
        page.locator("[name=categories]").fill("Sky: galaxy, planet\nFood: tomato, bread")
        press(page, "Run again")
        second = job_of(page)
        gateway.client.delete(first)
        expect(page.locator("h1")).to_have_text("12 objects in 2 clusters", **JOB)
        assert {it.name for it in gateway.client.objects(second).items} == {"Sky", "Food"}
        page.reload()
        expect(page.locator(".map-page")).to_contain_text("A rerun of a deleted job")
    wait_until(lambda: not list(gateway.store.glob("jobs/*/uploaded")))  # the previews' uploads


def test_what_was_added_is_marked_and_its_jobs_are_told_apart(browser, open_app, gateway, tmp_path):
    stems = ['say "hi"', "a%22b", "back\\\\slash", *(row["id"] for row in ROWS[3:])]
    texts = {f"{stem}.txt": row["text"] for stem, row in zip(stems, ROWS, strict=True)}
    folder = write_files(tmp_path / "notes", dict(list(texts.items())[3:]))
    base = gateway.client.wait(gateway.client.submit(folder, name="Base", preset="classic").id).id
    write_files(folder, texts)
    with open_app(base, provoked="net::ERR_") as page:
        page.get_by_role("link", name="Add objects").click()
        page.locator("input[webkitdirectory]").set_input_files(folder)
        page.get_by_label("Sync").check()
        (folder / "011.txt").unlink()
        press(page, "Add")
        expect(page.locator(".submit > .problem")).to_contain_text("Choose the folder notes again")
        press(page, "Leave out notes/011.txt")
        press(page, "Add")
        expect(page.locator(".map-page")).to_contain_text("3 new, 0 changed, 1 gone", **JOB)
        synced = job_of(page)
        assert {it.id for it in gateway.client.objects(synced).items} == set(stems) - {"011"}
        page.get_by_role("link", name="See them").click()
        expect(page.locator("h1")).to_have_text("3 objects from the last addition")
        expect(page.locator(".tile:has(.added)")).to_have_count(3)
        visit(page, "Map")
        page.get_by_role("link", name="Base", exact=True).click()
        expect(page.locator("h1")).to_contain_text("9 objects")
        expect(page.get_by_role("link", name="See them")).to_have_count(0)
        page.locator(".brand").click()
        newest = page.locator(".jobs li").first
        expect(newest).to_contain_text("3 new · 1 gone")
        expect(newest).to_contain_text("A sync of Base")
    gateway.client.download(synced, tmp_path / "out")
    with viewing(tmp_path / "out") as link, watched_page(browser, link, **SMALL) as page:
        page.get_by_role("link", name="See them").click()
        expect(page.locator(".tile:has(.added)")).to_have_count(3)


def test_a_wrong_address_is_mended_and_the_crawl_is_watched(open_app, site):
    released = threading.Event()

    def last_page(path):
        released.wait(240)
        return web_page("the end", ROWS[4]["text"])

    links = ["/1", "/2", "/3", "/a/a/a/a/a/", "/more"]
    site.routes |= {f"/{at}": web_page(f"page {at}", ROWS[at]["text"]) for at in (1, 2, 3)}
    site.routes |= {"/": web_page("home", links=links), "/more": web_page("more", links=["/last"])}
    site.routes["/last"] = last_page
    with open_app() as page:
        page.get_by_label("Preset").select_option("classic")
        page.get_by_label("Job name").fill("The site")
        page.get_by_label("sites and sitemaps").fill(DEAD)
        press(page, "Find clusters")
        for cause, address in [
            ("refused: check the address, and that the site is up", f"https://{site.host}"),
            ("start the address with http://", site.host),
        ]:
            expect(page.locator(".lead")).to_contain_text(cause, **JOB)
            expect(page.locator("main")).not_to_contain_text(re.compile("robots|SSL|--"))
            page.get_by_role("link", name="Change and run again").click()
            expect(page.get_by_label("Job name")).to_have_value("The site")
            page.get_by_label("sites and sitemaps").fill(address)
            press(page, "Run again")
            job_of(page)
        try:
            crawler = page.locator(".service").first
            expect(crawler).to_contain_text("5 pages fetched, 1 waiting", **JOB)
            trap = f"A crawler trap: addresses of {site.url} that repeat /a lead on"
            expect(page.locator(".traps")).to_contain_text(trap)
        finally:
            released.set()
        expect(page.locator("h1")).to_contain_text("6 objects", **JOB)
        page.get_by_role("link", name="Add objects").click()
        press(page, "Sync its sites")
        expect(page.get_by_label("sites and sitemaps")).to_have_value(site.url)
        expect(page.get_by_label("Sync")).to_be_checked()


def test_no_message_names_a_flag_in_the_app(open_app):
    """Every string of the library and the services that has one, as the app would show it."""
    files = [*ROOT.glob("shared/**/*.py"), *ROOT.glob("services/**/*.py")]
    flag = re.compile(r"(?:^|[ (`])--[a-z]")
    messages = [
        node.value
        for path in files
        if path.parent.name not in ("cli", "runtime") and path.name != "hub.py"  # for operators
        if flag.search(source := path.read_text(encoding="utf-8"))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant)
        and flag.search(str(node.value))
        and "\n" not in node.value
    ]
    exact = {
        "beyond the limit of 9 pages (--max-pages)": "beyond the limit of 9 pages (“Most pages”)",
        "Choose the columns (--text-column or --image-column).": "Choose the columns.",
        "refit with a higher --threshold.": "refit with a higher “threshold”.",
        "has no column 'a --b', only 'c'.": "has no column 'a --b', only 'c'.",
    }
    with open_app() as page:
        reworded = page.evaluate(
            "async (all) => all.map((await import('app/ui/flags.js')).withoutFlags)",
            [*exact, *messages],
        )
    assert len(messages) > 20
    assert reworded[: len(exact)] == list(exact.values())
    assert list(filter(flag.search, reworded[len(exact) :])) == []
