"""How soon the web app shows a large result from a cold gateway, and how smoothly its map pans.

    python -m benchmarks.explorer [--objects 100000] [--clusters 40]

The result is made up, and the browser is the tests' headless Chromium, which draws with no GPU.
"""

import argparse
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import requests
from playwright.sync_api import Page, sync_playwright

from mediakin.explorer.report import render_report
from tests.support.browser import find_chromium
from tests.support.gateway import viewing
from tests.support.media import image_bytes
from tests.support.results import made_up_result

# Moves the map on every frame, and gives the milliseconds between the frames.
PAN = """async () => {
  const canvas = document.querySelector("canvas"), times = [];
  for (let frame = 0; frame < 120; frame++) {
    const key = frame % 8 < 4 ? "ArrowLeft" : "ArrowRight";
    canvas.dispatchEvent(new KeyboardEvent("keydown", { key }));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, at) => time - times[at]);
}"""


def made_up_memberships(objects: int, clusters: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    labels = rng.choice(clusters, objects, p=rng.dirichlet(np.full(clusters, 3)))
    odds = np.exp(rng.normal(size=(objects, clusters)) + 5 * np.eye(clusters)[labels])
    return (odds / odds.sum(axis=1, keepdims=True)).astype(np.float32)


def cpu_seconds() -> float:
    """Of the gateway and the browser together. Unlike the clock, it bears a busy machine."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:2])
    return total


def measure_app(page: Page, link: str) -> None:
    requests.get(link.replace("#", "healthz#"), timeout=60)  # it is up, and has read nothing yet
    started, cpu = time.perf_counter(), cpu_seconds()
    page.goto(link)
    page.wait_for_selector(".map-names span")
    print(f"first view: {time.perf_counter() - started:.2f} s, {cpu_seconds() - cpu:.2f} s of CPU")
    for zoom in (1, 2.25, 5, 11):
        page.wait_for_timeout(1500)
        cpu, frames = cpu_seconds(), page.evaluate(PAN)
        median, slow = np.percentile(frames, [50, 95])
        print(
            f"panning at zoom {zoom}: {median:.0f} ms a frame, 95% within {slow:.0f} ms, "
            f"{(cpu_seconds() - cpu) / len(frames) * 1000:.0f} ms of CPU"
        )
        for _ in range(2):
            page.locator("canvas").press("+")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=100_000)
    parser.add_argument("--clusters", type=int, default=40)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        memberships = made_up_memberships(arguments.objects, arguments.clusters)
        result = made_up_result(Path(folder), memberships, image_bytes())
        print(f"report.html: {len(render_report(result).encode()) / 1e6:.1f} MB")
        browser = playwright.chromium.launch(executable_path=find_chromium())
        with viewing(folder) as link:
            measure_app(browser.new_page(viewport={"width": 1400, "height": 820}), link)


if __name__ == "__main__":
    main()
