import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mediakin_services.gateway.token import login_link
from tests.support.browser import browser as browser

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
    page.goto(f"{gateway.url}{finished}/files/report.html")
    page.get_by_role("link", name=name).first.click()
    page.wait_for_function("() => [...document.images].some(image => image.naturalWidth)")
    assert page.errors == []
    assert page.evaluate("origin") == "null"
    assert page.evaluate(STATUS_OF, f"{gateway.url}/api/jobs") == "blocked"


class _BlankPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


def test_a_page_on_another_port_cannot_act(gateway, finished, signed_in):
    page = signed_in
    with ThreadingHTTPServer(("127.0.0.1", 0), _BlankPage) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
    assert page.evaluate(STATUS_OF, f"{gateway.url}/api/jobs") == "blocked"
    page.set_content(f'<form method="post" action="{gateway.url}{finished}/retry"><button>')
    with page.expect_response("**/retry") as answer:
        page.click("button")
    assert answer.value.status == 401
