"""How soon the web app shows a large result, how soon its views follow a filter, and its panning.

    python -m benchmarks.app [--objects 100000] [--clusters 40] [--rounds 3]

The result is made up, with ten columns. The gateway is cold, and the browser is the tests' headless
Chromium, which draws with no GPU. A filter is timed in the page, from the change of a control to
the frame after the bar, the panel and the page have all changed.
"""

import argparse
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
import psutil
import requests
from msgspec.structs import replace
from playwright.sync_api import Page, sync_playwright

from mediakin.explorer.layout import lay_out, level_labels, write_layout
from mediakin.explorer.report import render_report
from mediakin.methods.catalogue import load_method
from mediakin.options import Options
from mediakin.result.columns import write_typed_columns
from mediakin.result.files import ResultFiles
from mediakin.result.model import Model
from mediakin.result.paths import CLUSTERS, HIERARCHY, RUN
from mediakin.result.placement import read_points
from mediakin.result.records import Cluster
from tests.support.browser import find_chromium
from tests.support.gateway import viewing
from tests.support.media import image_bytes
from tests.support.results import made_up_result

PAGES = {
    "map": "",
    "clusters": "clusters",
    "a cluster": "cluster/0",
    "table": "table?sort=-price",
    "review": "review",
    "hierarchy": "hierarchy",
}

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

# Sets a filter as its control does, and gives the milliseconds until it shows everywhere.
FILTER = """async (condition) => {
  const { keyOf, setCondition } = await import("explorer/columns/conditions.js");
  const changes = ["main", ".conditions", ".filters"].map((part) => new Promise((resolve, fail) => {
    setTimeout(() => fail(new Error(`${part} has not followed the filter`)), 30_000);
    const watcher = new MutationObserver(() => resolve(watcher.disconnect()));
    watcher.observe(document.querySelector(part), { childList: true, subtree: true });
  }));
  const start = performance.now();
  setCondition(keyOf(condition), condition);
  await Promise.all(changes);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}"""


def made_up_memberships(objects: int, clusters: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    labels = rng.choice(clusters, objects, p=rng.dirichlet(np.full(clusters, 3)))
    odds = np.exp(rng.normal(size=(objects, clusters)) + 5 * np.eye(clusters)[labels])
    return (odds / odds.sum(axis=1, keepdims=True)).astype(np.float32)


def made_up_fields(objects: int) -> list[dict[str, str]]:
    rng = np.random.default_rng(0)
    days = np.datetime64("2022-01-01") + rng.integers(1000, size=(2, objects))
    columns = {
        "price": rng.lognormal(4, 1.5, objects).round(2),
        "weight": rng.normal(50, 10, objects).round(3),
        "stock": rng.integers(500, size=objects),
        "rating": rng.integers(1, 6, objects),
        "listed": days[0],
        "sold": days[1],
        "brand": [f"Brand {it}" for it in rng.zipf(1.3, objects) % 3000],
        "colour": rng.choice(["red", "green", "blue", "black", ""], objects),
        "country": [f"Country {it}" for it in rng.integers(80, size=objects)],
        "note": [f"Lot {it} of the spring sale" for it in rng.permutation(objects)],
    }
    return [
        dict(zip(columns, map(str, row), strict=True))
        for row in zip(*columns.values(), strict=True)
    ]


def add_levels(result: ResultFiles) -> None:
    """Coarser and finer levels around the made-up clusters, from a model fitted to a sample."""
    points, model = read_points(result.collection), Model(result.collection)
    partition = load_method("consensus").fit_partition(
        points[:4000], Options(k=len(result.clusters))
    )
    model.adopt("consensus")
    model.write_partition(partition)
    levels, ids = level_labels(partition, points), count(len(result.clusters))
    levels[partition.level] = result.labels
    hierarchy: list[list[Cluster]] = []
    for level, labels in enumerate(levels):
        sizes = np.bincount(labels, minlength=partition.level_sizes[level]).tolist()
        clusters = [Cluster(next(ids), f"Part {at}", it, (), ()) for at, it in enumerate(sizes)]
        if level == partition.level:
            clusters = result.clusters
        if level:
            parents = (hierarchy[-1][at].id for at in partition.parents(level))
            clusters = [replace(it, parent=next(parents)) for it in clusters]
        hierarchy.append(clusters)
    result.store.write_json(HIERARCHY, hierarchy)
    result.store.write_json(CLUSTERS, hierarchy[partition.level])
    result.store.write_json(RUN, replace(result.info, level=partition.level))
    write_layout(result.collection, lay_out(points, levels, partition.level))


def conditions(turn: int) -> dict[str, dict[str, object]]:
    """Each differs from those of other turns, so that no answer is at hand."""
    circle = np.exp(1j * np.linspace(0, 2 * np.pi, 40)) * (24_000 + 300 * turn) + 32_000 + 22_000j
    return {
        "number": {"column": "price", "low": 10 + 7 * turn},
        "date": {"column": "listed", "low": 1.66e12 + 1e9 * turn},
        "category": {
            "column": "country",
            "among": [f"Country {(turn * 7 + at) % 80}" for at in range(30)],
        },
        "words": {"words": f"spring {turn % 10}"},
        "lasso": {"area": np.column_stack([circle.real, circle.imag]).round().ravel().tolist()},
    }


def cpu_seconds() -> float:
    """Of the gateway and the browser together. Unlike the clock, it bears a busy machine."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:2])
    return total


def measure_first_view(page: Page, link: str) -> None:
    requests.get(link.replace("#", "healthz#"), timeout=60)  # it is up, and has read nothing yet
    started, cpu = time.perf_counter(), cpu_seconds()
    page.goto(link)
    page.wait_for_function("() => document.querySelector('.map-names span')")
    print(f"first view: {time.perf_counter() - started:.2f} s, {cpu_seconds() - cpu:.2f} s of CPU")


def measure_panning(page: Page) -> None:
    for zoom in (1, 2.6, 6.6, 17):
        page.wait_for_timeout(1500)
        cpu, frames = cpu_seconds(), page.evaluate(PAN)
        median, slow = np.percentile(frames, [50, 95])
        print(
            f"panning at zoom {zoom}: {median:.0f} ms a frame, 95% within {slow:.0f} ms, "
            f"{(cpu_seconds() - cpu) / len(frames) * 1000:.0f} ms of CPU"
        )
        for _ in range(2):
            page.locator("canvas").press("+")


def measure_filters(page: Page, rounds: int) -> None:
    page.get_by_role("button", name="Filter", exact=True).click()
    started = time.perf_counter()
    with page.expect_response("**/rows/words*"):
        page.get_by_label("Filter by words").focus()
    print(
        f"reading the texts, once, for the filter by words: {time.perf_counter() - started:.2f} s"
    )
    for at, (name, address) in enumerate(PAGES.items()):
        times: dict[str, list[float]] = {}
        for turn in range(at * rounds, (at + 1) * rounds):
            for kind, condition in conditions(turn).items():
                page.evaluate("address => location.hash = address || '?'", address)
                page.wait_for_selector("main[aria-busy=false]")
                page.wait_for_timeout(700)
                times.setdefault(kind, []).append(page.evaluate(FILTER, condition))
        medians = ", ".join(f"{kind} {np.median(each):.0f}" for kind, each in times.items())
        print(f"filtering on {name}, in ms: {medians}; the slowest {np.max([*times.values()]):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=100_000)
    parser.add_argument("--clusters", type=int, default=40)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        memberships = made_up_memberships(arguments.objects, arguments.clusters)
        fields = made_up_fields(arguments.objects)
        result = made_up_result(Path(folder), memberships, image_bytes(), fields=fields)
        write_typed_columns(result.collection, result.slots)
        add_levels(result)
        report = render_report(ResultFiles(result.store))
        print(f"report.html: {len(report.encode()) / 1e6:.1f} MB")
        browser = playwright.chromium.launch(executable_path=find_chromium())
        with viewing(folder) as link:
            page = browser.new_page(viewport={"width": 1400, "height": 820})
            measure_first_view(page, link)
            measure_panning(page)
            measure_filters(page, arguments.rounds)


if __name__ == "__main__":
    main()
