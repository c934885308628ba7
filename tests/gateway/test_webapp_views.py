"""Addresses, filters and following changes: on Celery workers, under `view`, and in the report."""

import csv
import io
import re
from contextlib import contextmanager
from functools import partial
from itertools import cycle, product

import numpy as np
import pytest
import requests
from playwright.sync_api import expect
from selenium.webdriver import ActionChains, Keys

from mediakin.client import Client
from mediakin_services.gateway.token import login_link
from tests.support.accessibility import serious_findings
from tests.support.app import answer, go, press, visit
from tests.support.browser import browser as browser
from tests.support.browser import watched_page
from tests.support.collections import PHRASES, picture, write_manifest
from tests.support.firefox import firefox_page
from tests.support.gateway import viewing
from tests.support.services import Services

SIZES = {"cooking": 153, "football": 24, "astronomy": 23}
# The number of pixels that are drawn, and not faded.
SOLID_PIXELS = """() => {
  const canvas = document.querySelector("canvas");
  if (!canvas) return 0;
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return new Uint32Array(data.buffer).filter((pixel) => pixel >>> 24 === 255).length;
}"""
NAMES_FIT = """() => {
  const boxes = [...document.querySelectorAll(".map-names span")].map(
    (name) => name.getBoundingClientRect());
  return boxes.length && boxes.every(({ left, right }) => left >= 0 && right <= innerWidth);
}"""


def shop():
    """Football is dear, astronomy came last, and every seventh has no price."""
    rows, rng = [], np.random.default_rng(0)
    axes, parts = dict(zip(SIZES, np.eye(32), strict=False)), np.eye(32)[-2:]
    for topic, size in SIZES.items():
        for (start, end), _ in zip(cycle(product(*PHRASES[topic])), range(size), strict=False):
            number = len(rows)
            month = rng.integers(10, 13) if topic == "astronomy" else rng.integers(1, 10)
            price = rng.integers(500, 900) if topic == "football" else rng.integers(1, 99)
            # Or many would count as copies of each other, and so as one in a cluster's traits.
            noise, code = rng.normal(size=32), rng.bytes(40).hex(" ", 4)
            rows.append(
                {
                    "id": f"{topic} {number}",
                    "text": f"{start} {end}. {code}",
                    "vector": (12 * axes[topic] + 3 * parts[number % 2] + noise).tolist(),
                    "brand": ("Acme", "Zenith", "Véga & <b>")[number % 3],
                    "price": None if number % 7 == 0 else int(price),
                    "listed": f"2024-{month:02}-{rng.integers(1, 29):02}",
                }
            )
    return rows


ROWS = shop()


def count_of(passes):
    return sum(map(bool, map(passes, ROWS)))


class Served:
    def __init__(self, link, job):
        self.link, self.job = link, job
        self.printed = link.replace(f"?job={job}", "")

    def call(self, method, route, body=None):
        url, token = self.printed.split("#token=")
        headers = {"Authorization": f"Bearer {token}"}
        address = f"{url}api/jobs/{self.job}/{route}"
        answer = requests.request(method, address, json=body, headers=headers, timeout=60)
        answer.raise_for_status()
        return answer.json()

    def cluster(self, size):
        clusters = self.call("GET", "clusters")["items"]
        return next(it["id"] for it in clusters if it["size"] == size)


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    with Services(tmp_path_factory.mktemp("views")) as services, services.worker("all"):
        yield services


@pytest.fixture(scope="module")
def job(services):
    folder, rows = services.folder / "shop", [dict(row) for row in ROWS]
    manifest = folder / "shop.jsonl"
    folder.mkdir()
    for number, row in enumerate(rows[SIZES["cooking"] :]):
        picture(row["id"].split()[0], number).resize((64, 64)).save(folder / f"{number}.png")
        row["images"] = [f"{number}.png"]
    columns = ["brand", "price", "listed"]
    job = services.submit(
        write_manifest(manifest, rows),
        k=3,
        preset="classic",
        embedding_columns=["vector"],
        weights={"embedding": 1, "text": 0.05, "image": 0.05},
        report_columns=columns,
    )
    services.result(job)
    return job


@pytest.fixture(scope="module")
def served(services, job):
    link = login_link(services.gateway.url, services.gateway.token)
    return Served(link.replace("#", f"?job={job}#"), job)


@pytest.fixture(scope="module")
def viewed(services, job):
    with viewing(services.folder / job) as link:
        yield Served(link, Client(link).jobs()[0].id)


@pytest.fixture(params=["served", "viewed"])
def app(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def report(services, job):
    return (services.folder / job / "report.html").as_uri()


def passing(page, count):
    expect(page.locator(".conditions strong")).to_have_text(f"{count} of 200 objects")


def drag(page, corners):
    page.mouse.move(*corners[0])
    page.mouse.down()
    for corner in corners[1:]:
        page.mouse.move(*corner)
    page.mouse.up()


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@contextmanager
def second_tab(page):
    with page.context.new_page() as other:
        faults = []
        other.on("pageerror", faults.append)
        other.goto(page.url)
        yield other
    assert not faults


@pytest.mark.parametrize("form", ["viewed", "report"])
def test_every_view_follows_the_filter(browser, request, form):
    opened = request.getfixturevalue(form)
    with watched_page(browser, opened if form == "report" else opened.link) as page:
        page.wait_for_function(SOLID_PIXELS)
        press(page, "Filter")
        page.get_by_label("price: From").fill("500")
        page.keyboard.press("Enter")
        dear = count_of(lambda row: (row["price"] or 0) >= 500)
        passing(page, dear)
        expect(page.locator(".legend .amount")).to_have_text([f"{dear} of 24"])
        page.get_by_role("checkbox", name="Véga & <b>").check()
        wanted = [it for it in ROWS if (it["price"] or 0) >= 500 and "&" in it["brand"]]
        passing(page, len(wanted))

        visit(page, "Clusters")
        expect(page.locator(".card .size")).to_have_text([f"{len(wanted)} of 24 objects"])
        page.locator(".card h3 a").click()
        expect(page.locator(".tile")).to_have_count(len(wanted))
        expect(page.locator(".traits")).to_contain_text("price is")
        bars = page.locator(".explained .bars > :not(.empty)")
        assert sum(
            int(it.get_attribute("title").split(": ")[1].split(",")[0]) for it in bars.all()
        ) == len(wanted)
        visit(page, "Hierarchy")
        expect(
            page.locator(".branch", has_text=f"{len(wanted)} of 24").locator("img").first
        ).to_be_visible()

        page.locator(".branch:has(img) > a:not(.cluster-label)").first.click()
        expect(page.locator(".lead")).to_contain_text("on a coarser level")
        expect(page.locator(".tile")).to_have_count(len(wanted))

        visit(page, "Table")
        prices = sorted(it["price"] for it in wanted)
        for order in (prices, prices[::-1]):
            page.locator("thead").get_by_role("button", name="price").click()
            expect(page.locator("tbody td:nth-child(4)")).to_have_text(list(map(str, order)))

        press(page, "Clear all")
        page.get_by_label("Filter by words").fill("COMET telesc")
        passing(page, count_of(lambda row: "comet orbits seen" in row["text"]))
        page.get_by_label("Filter by words").fill("")
        last = max(it["listed"] for it in ROWS if "cooking" in it["id"])
        page.get_by_label("listed: To").fill(last)
        passing(page, count_of(lambda row: row["listed"] <= last))
        bars = page.locator(".filters details", has_text="listed").locator(".bars > *")
        bars.last.scroll_into_view_if_needed()
        drag(page, [middle(bars.nth(-3)), middle(bars.last)])
        passing(page, 23)


def test_the_map_takes_colours_a_lasso_and_clicks_on_names(browser, report):
    with watched_page(browser, report) as page:
        whole = page.wait_for_function(SOLID_PIXELS).json_value()
        before = page.locator("canvas").screenshot()
        page.get_by_label("Colour by").select_option("brand")
        expect(page.locator(".colours li")).to_have_text(["Acme", "Zenith", "Véga & <b>"])
        assert page.locator("canvas").screenshot() != before

        name = page.locator(".map-names span").first
        x, y = middle(name)
        page.get_by_role("button", name="Lasso").click()
        drag(page, [(x - 50, y - 50), (x + 50, y - 50), (x + 50, y + 50), (x - 50, y + 50)])
        expect(page.locator(".legend .amount")).to_contain_text([" of 153"])
        page.wait_for_function(f"() => ({SOLID_PIXELS})() < {whole / 3}")
        page.go_back()
        expect(page.locator(".legend li")).to_have_count(3)

        page.mouse.click(x, y)
        expect(page.locator(".lead")).to_contain_text("153 objects")
        page.go_back()
        # From the corner of the map, where there is no object.
        go(page, "?view=0_0_1")
        for _ in range(6):
            press(page, "Zoom in")
        page.wait_for_function(f"() => ({SOLID_PIXELS})() > 100_000")

        go(page, "?view=0.3_0.5_1")
        page.set_viewport_size({"width": 320, "height": 600})
        page.wait_for_function(NAMES_FIT)


def test_an_address_gives_the_same_view_through_sign_in(browser, app):
    with watched_page(browser, app.link) as page:
        page.get_by_label("Colour by").select_option("price")
        press(page, "Zoom in")
        page.wait_for_url("**view=*")
        press(page, "Filter")
        page.get_by_role("checkbox", name="Zenith").check()
        passing(page, 67)
        page.locator("canvas").press("Enter")
        heading, address = page.locator("#object-heading").inner_text(), page.url
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(address)
        expect(page.locator("h1")).to_have_text("Sign in")
        # The printed link names no job, and opens in a tab of its own.
        linked = context.new_page()
        linked.goto(app.printed)
        for tab in (linked, page):
            expect(tab.locator("#object-heading")).to_have_text(heading)
            passing(tab, 67)
            expect(tab).to_have_url(address)


def test_back_closes_an_object_and_returns_to_the_same_row(browser, viewed):
    with watched_page(browser, viewed.link) as page:
        go(page, f"cluster/{viewed.cluster(153)}")
        page.locator(".caption").nth(94).click()
        for place in (95, 96, 97):
            expect(page.locator("dialog header")).to_contain_text(f"{place} of 153")
            page.keyboard.press("ArrowRight")
        page.go_back()
        expect(page.locator("dialog.object")).to_be_hidden()
        page.locator(".caption").last.click()
        expect(page.locator("dialog header")).to_contain_text("153 of 153")
        page.reload()
        expect(page.locator("dialog header")).to_contain_text("153 of 153")
        page.keyboard.press("Escape")

        page.wait_for_url(lambda url: "object=" not in url)
        page.locator(".tile").nth(120).scroll_into_view_if_needed()
        scrolled = page.evaluate("scrollY")
        go(page, "hierarchy")
        expect(page.locator(".tree")).to_be_visible()
        page.go_back()
        expect(page.locator(".tile")).to_have_count(153)
        assert page.evaluate("scrollY") == scrolled > 1000

        # Both leave the list while the first is open, and the second is then shown as it is now.
        ids = [page.locator(".tile input").nth(at).get_attribute("value") for at in (0, 1)]
        page.locator(".caption").first.click()
        viewed.call("POST", "edits", {"kind": "move", "objects": ids, "name": "Elsewhere"})
        expect(page.locator("dialog.object")).to_contain_text("Elsewhere")
        page.keyboard.press("ArrowRight")
        expect(page.locator("dialog header")).to_contain_text("2 of 153")
        expect(page.locator("dialog.object")).to_contain_text("Elsewhere")
    viewed.call("POST", "undo")


def test_a_selection_is_labelled_and_exported_and_a_training_takes_no_text(browser, served):
    with watched_page(browser, served.link) as page:
        go(page, f"cluster/{served.cluster(153)}")
        press(page, "Select all 153")
        press(page, "Filter")
        page.get_by_role("checkbox", name="Zenith").check()
        expect(page.locator(".selection strong")).to_have_text(
            "51 selected, and 102 outside the filter"
        )
        press(page, "Erase")
        expect(page.locator(".question")).to_contain_text("Erase 51 objects?")
        page.keyboard.press("Escape")
        page.get_by_role("checkbox", name="Zenith").uncheck()
        expect(page.locator(".selection strong")).to_have_text("153 selected")
        press(page, "Export")
        with page.expect_download() as pending:
            answer(page, "Export")
        rows = csv.DictReader(io.StringIO(pending.value.path().read_text("utf-8-sig")))
        assert [row["id"] for row in rows] == [row["id"] for row in ROWS[:153]]
        press(page, "Select none")

        visit(page, "Table")
        boxes = page.locator("tbody").get_by_role("checkbox")
        for first, label in ((0, "one"), (5, "other")):
            boxes.nth(first).click()
            boxes.nth(first + 3).click(modifiers=["Shift"])
            press(page, "Label")
            answer(page, "Label", name=label)
        labels = {ROWS[at]["id"]: "one" if at < 4 else "other" for at in (0, 1, 2, 3, 5, 6, 7, 8)}
        assert served.call("GET", "labels") == labels

        boxes.nth(20).click()
        press(page, "Label")
        page.locator(".question input[name=name]").fill("half typ")
        served.call("POST", "classification", {})
        expect(page.locator("tbody tr").nth(30)).to_contain_text(re.compile("one|other"))
        expect(page.locator(".question input[name=name]")).to_have_value("half typ")
        expect(page.locator(".question input[name=name]")).to_be_focused()


def test_another_tab_follows_a_split_and_a_level(browser, app):
    cluster = app.cluster(24)
    with watched_page(browser, app.link) as page:
        go(page, f"cluster/{cluster}")
        expect(page.locator(".tile")).to_have_count(24)
        with second_tab(page) as other:
            press(other, "Split")
            answer(other, "Split")
            size = other.locator(".tile").count()
            assert size < 24
            expect(page.locator(".tile")).to_have_count(size)

            visit(other, "Hierarchy")
            other.locator("[aria-pressed=false]").last.click()
            expect(page.locator(".lead")).to_contain_text("on a coarser level")
            expect(page.locator(".tile")).to_have_count(size)
            press(page, "Take this level")
            expect(other.locator(".pill[aria-pressed=true]")).to_have_text("4 clusters")
    app.call("POST", "undo")


def refuse(body, route, _request):
    route.fulfill(status=503, json=body)


def test_the_app_recovers_from_a_lost_connection(browser, viewed):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(viewed.link)
        page.wait_for_function(SOLID_PIXELS)
        context.set_offline(True)
        visit(page, "Hierarchy")
        expect(page.locator(".offline")).to_be_visible()
        context.set_offline(False)
        expect(page.locator(".tree img").first).not_to_have_js_property("naturalWidth", 0)
        expect(page.locator(".offline")).to_have_count(0)

        # A proxy with no gateway behind it, and a gateway with no store.
        for tab, answered in (("Table", {}), ("Review", {"detail": "No store."})):
            page.route("**/explorer/**", partial(refuse, answered))
            visit(page, tab)
            expect(page.locator(".offline")).to_be_visible()
            page.unroute("**/explorer/**")
            expect(page.locator("tbody" if tab == "Table" else ".subtabs")).to_be_visible()
            expect(page.locator(".offline")).to_have_count(0)


def test_no_screen_has_a_serious_fault_of_accessibility(browser, served):
    # Few objects, since the check takes long for each.
    few = '?filter=[{"column":"price","low":800}]'
    findings = {}
    with browser.new_context() as context:
        page = context.new_page()

        def check(screen, selector):
            page.locator(selector).first.wait_for()
            findings[screen] = serious_findings(page)

        page.goto(served.link.partition("?")[0])
        check("sign-in", ".sign-in")
        page.get_by_label("paste the link").fill(served.link)
        press(page, "Sign in")
        check("jobs", ".jobs li")
        page.goto(served.link.partition("#")[0] + f"#{few}&colour=brand")
        press(page, "Filter")
        check("map", ".categories li")
        press(page, "Close the filter")
        for link in page.locator(".top nav a").all()[1:]:
            link.click()
            check(link.inner_text(), "main[aria-busy=false]")
        go(page, f"cluster/{served.cluster(24)}{few}")
        page.locator(".tile").first.get_by_role("checkbox").check()
        check("cluster", ".traits")
        page.locator(".caption").first.click()
        check("object", ".nearest li")
        page.locator("dialog").get_by_role("button", name="Move").click()
        check("question", ".question")
    faults = [f"{screen}, {fault}" for screen, found in findings.items() for fault in found]
    assert not faults, "\n".join(faults)


def test_the_main_paths_in_firefox(viewed, report):
    with firefox_page() as page:
        for address in (report, viewed.link):
            page.driver.get(address)
            page.wait_for(f"({SOLID_PIXELS})()")
            page.click("button", "Filter")
            page.click(".categories label", "Zenith")
            page.find(".conditions", "67 of 200")
            page.click(".legend a")
            page.click(".caption")
            page.find("dialog header", "1 of 51")
            page.driver.back()
            page.wait_for("!document.querySelector('dialog[open]')")
            page.click("nav a", "Table")
            page.click("thead button", "price")
            page.find("[aria-sort=ascending]")

        page.click("tbody .select")
        third = page.find("tbody tr:nth-child(3) .select")
        ActionChains(page.driver).key_down(Keys.SHIFT).click(third).key_up(Keys.SHIFT).perform()
        page.click(".selection button", "Label")
        page.find(".question input[name=name]").send_keys("cheap", Keys.ENTER)
        page.find(".notice", "Labelled 3 objects")
        page.click("nav a", "Search")
        page.find("main input[type=search]").send_keys("comet", Keys.ENTER)
        page.find(".tile", "comet")
