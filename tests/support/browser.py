"""A real Chromium, driven by Playwright. Import the `browser` fixture to use it."""

import os
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
expect.set_options(timeout=30_000)  # a busy machine is slow, not wrong


def find_chromium():
    named = os.environ.get("MEDIAKIN_TEST_BROWSER")
    found = next(filter(None, map(shutil.which, [named] if named else NAMES)), None)
    if found is None:
        pytest.fail(
            f"No browser was found as {named or ' or '.join(NAMES)}. Install Chromium "
            "(`apt install chromium`), or set MEDIAKIN_TEST_BROWSER to Chrome's executable."
        )
    return found


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


@contextmanager
def watched_page(browser, url, provoked=None, **context_options):
    """A page that must log no error, raise no alert, and request nothing outside its `url`.

    The browser itself logs each request that fails. `provoked` is part of those that a test causes.
    """
    faults, own = [], re.split("[?#]", url)[0]

    def on_request(request):
        if not request.url.startswith((own, "data:")):
            faults.append(f"requested {request.url}")

    def on_message(message):
        if message.type == "error" and not (provoked and provoked in message.text):
            faults.append(f"{message.text} at {message.location['url']}")

    def on_dialog(dialog):
        faults.append(f"alert {dialog.message}")
        dialog.dismiss()

    with browser.new_context(**context_options) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.on("request", on_request)
        page.on("console", on_message)
        page.on("dialog", on_dialog)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(url)
        try:
            yield page
        finally:
            assert not faults, faults
