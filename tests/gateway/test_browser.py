import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests
from playwright.sync_api import expect

import mediakin
from mediakin_services.gateway.guard import Credentials
from mediakin_services.gateway.token import login_link
from tests.support.browser import browser as browser
from tests.support.browser import watched_page
from tests.support.gateway import viewing
from tests.support.media import scene, sound_bytes, tone, video_bytes

STATUS_OF = "url => fetch(url, {credentials: 'include'}).then(r => r.status, () => 'blocked')"


@pytest.fixture
def signed_in(browser, gateway):
    """A page that has opened the printed link."""
    with browser.new_context() as context:
        page = context.new_page()
        page.requested, page.errors = [], []
        page.on("request", lambda request: page.requested.append(request.url))
        page.on("pageerror", lambda error: page.errors.append(error))
        page.on("console", lambda line: line.type == "error" and page.errors.append(line.text))
        page.goto(login_link(gateway.url, gateway.token))
        page.get_by_role("button", name="Find clusters").wait_for()
        page.get_by_role("link", name="API").click()
        page.get_by_text("/api/limits").wait_for()
        yield page


def test_the_link_signs_in_for_docs_that_work_with_no_other_host(gateway, signed_in):
    page = signed_in
    assert page.url == f"{gateway.url}/docs"
    assert page.evaluate("document.cookie") == ""
    operation = page.locator("#operations-operations-sign_in")
    operation.get_by_text("/api/session").click()
    operation.get_by_role("button", name="Try it out").click()
    with page.expect_response("**/api/session") as answer:
        operation.get_by_role("button", name="Execute").click()
    assert answer.value.status == 200
    assert page.errors == []
    assert all(url.startswith(gateway.url) and gateway.token not in url for url in page.requested)


def test_the_report_works_but_cannot_use_the_session(gateway, finished, signed_in):
    page = signed_in
    name = gateway.get(f"{finished}/clusters").json()["items"][0]["name"]
    path = f"{finished}/files/report.html"
    ticket = gateway.post("/api/tickets", params={"path": path}).json()["ticket"]
    page.goto(f"{gateway.url}{path}?ticket={ticket}")
    page.get_by_role("link", name=name).first.click()
    page.wait_for_function("() => [...document.images].some(image => image.naturalWidth)")
    assert page.errors == []
    assert page.evaluate("origin") == "null"
    assert page.evaluate(STATUS_OF, f"{gateway.url}/api/jobs") == "blocked"


def test_an_address_opens_with_no_ticket_or_an_old_one_once_signed_in(
    browser, gateway, finished, signed_in
):
    path = f"{finished}/files/report.html"
    for query in ("", f"?ticket={Credentials(gateway.token).ticket(path, 1)}"):
        signed_in.goto(f"{gateway.url}{path}{query}#clusters", wait_until="commit")
        expect(signed_in.locator("nav [aria-current=page]")).to_contain_text("Clusters")
    with browser.new_context() as context:
        stranger = context.new_page()
        assert stranger.goto(gateway.url + path).status == 401
        expect(stranger.get_by_role("status")).to_contain_text("Open the link")


class _BlankPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.received.append(dict(self.headers))
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


def visit_another_port(page, path="/"):
    """Gives the headers of each request that the browser made there."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _BlankPage) as other:
        other.received = []
        threading.Thread(target=other.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{other.server_port}{path}"
        page.evaluate("url => { location.href = url }", url)
        page.wait_for_url(url)
        other.shutdown()
    return other.received


def test_what_another_port_receives_gives_no_access(gateway, finished, signed_in):
    path = f"{finished}/result.zip"
    for headers in visit_another_port(signed_in, path):
        for site in ("same-origin", "none", None):
            replayed = headers | {"Host": None, "Sec-Fetch-Site": site}
            assert requests.get(gateway.url + path, headers=replayed).status_code == 401
        assert not headers.keys() & {"Cookie", "Authorization"}
        assert not headers.get("Referer", "").startswith(gateway.url)


def test_clips_play_and_files_download_with_no_secret_in_a_link(browser, tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(2):
        (tmp_path / "in" / f"tone{number}.wav").write_bytes(sound_bytes(tone(300 + 300 * number)))
        (tmp_path / "in" / f"film{number}.mp4").write_bytes(video_bytes([scene(number)] * 10))
    mediakin.run(tmp_path / "in", tmp_path / "out", workers=1)
    has_played = "it => [...document.querySelectorAll(it)].some(media => media.played.length)"
    with viewing(tmp_path / "out") as link, watched_page(browser, link) as page:
        page.locator("nav").get_by_role("link", name="Clusters").click()
        page.locator(".sound button").first.click()
        page.wait_for_function(has_played, arg="audio")
        page.locator(".play-corner").first.click()
        page.wait_for_function(has_played, arg="video")
        page.locator(".opener:has(video)").first.click()
        expect(page.locator("video[controls][src]")).to_be_visible()
        page.keyboard.press("Escape")

        page.locator("nav").get_by_role("link", name="Export").click()
        whole = page.get_by_role("link", name="The whole result")
        with page.expect_download() as pending:
            whole.click()
        with zipfile.ZipFile(pending.value.path()) as archive:
            assert "report.html" in archive.namelist()
        assert pending.value.suggested_filename.startswith("mediakin-")
        assert requests.get(whole.evaluate("link => link.href")).status_code == 401


def test_a_page_on_another_port_cannot_act(gateway, finished, signed_in):
    page = signed_in
    visit_another_port(page)
    assert page.evaluate(STATUS_OF, f"{gateway.url}/api/jobs") == "blocked"
    page.set_content(f'<form method="post" action="{gateway.url}{finished}/retry"><button>')
    with page.expect_response("**/retry") as answer:
        page.click("button")
    assert answer.value.status == 401
