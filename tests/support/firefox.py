"""A real Firefox, driven by Selenium, since Playwright drives only a build of its own."""

import shutil
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait


class FirefoxPage:
    def __init__(self, driver):
        self.driver = driver
        changing = (NoSuchElementException, StaleElementReferenceException)
        self._wait = WebDriverWait(driver, 60, 0.05, changing)

    def find(self, selector, text=""):
        """Waits for an element that shows this text."""

        def first(driver):
            found = driver.find_elements(By.CSS_SELECTOR, selector)
            return next((it for it in found if it.is_displayed() and text in it.text), None)

        return self._wait.until(first, f"No {selector} shows {text!r}.")

    def click(self, selector, text=""):
        self._wait.until(lambda _: self.find(selector, text).click() or True)

    def wait_for(self, script):
        self._wait.until(lambda driver: driver.execute_script(f"return {script}"), script)


@contextmanager
def firefox_page():
    program, driver = (
        shutil.which("firefox-esr") or shutil.which("firefox"),
        shutil.which("geckodriver"),
    )
    if not (program and driver):
        pytest.fail("Firefox and geckodriver must be on PATH. `bootstrap.py test` installs them.")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    # Spare processes only cost time.
    options.set_preference("dom.ipc.processPrelaunch.enabled", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as running:
        running.set_window_size(1280, 900)
        yield FirefoxPage(running)
