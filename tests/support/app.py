"""Using the web app in a browser. Import the `open_app` fixture, with `browser`."""

from functools import partial

import pytest
from playwright.sync_api import expect

from mediakin_services.gateway.token import login_link
from tests.support.browser import watched_page


def opened(browser, gateway, job=None, **options):
    link = login_link(gateway.url, gateway.token)
    return watched_page(browser, link.replace("#", f"?job={job}#") if job else link, **options)


@pytest.fixture
def open_app(browser, gateway):
    return partial(opened, browser, gateway)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def visit(page, tab):
    page.locator("nav").get_by_role("link", name=tab).click()


def go(page, address):
    page.locator("main[aria-busy=false]").wait_for()
    page.evaluate("address => location.hash = address", address)


def answer(page, verb, **fields):
    dialog = page.locator(".question")
    for name, value in fields.items():
        dialog.locator(f"input[name={name}]").fill(value)
    dialog.get_by_role("button", name=verb, exact=True).click()
    expect(dialog).to_have_count(0)
