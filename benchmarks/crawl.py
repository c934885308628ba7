"""The crawler's speed against Scrapy's, and its throughput over many slow hosts.

Whole processes are timed. mediakin parses every page and stores what it fetches; Scrapy stores
nothing. The hosts are 127.0.0.x, which needs Linux.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

from benchmarks.measure import measure
from benchmarks.nginx import serving
from mediakin_services.crawler.politeness import connections
from tests.support.site import Site, page

GOAL_OVER_SCRAPY = 1.8
HOST_COUNTS = (1, 5, 20)
LATENCY = 0.1
PAGES_PER_HOST = 120


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", type=Path, required=True, help="one that has Scrapy")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    met = [against_scrapy(arguments.peer_python, arguments.repeats), over_many_hosts()]
    sys.exit(0 if all(met) else "A goal was missed.")


def fetch_command(urls: list[str], *, cache: bool = False) -> list[object]:
    options = {"delay": 0, "same_host_only": True, "cache": cache}
    return [sys.executable, "-m", "benchmarks.fetch", json.dumps(options), *urls]


def against_scrapy(peer_python: Path, repeats: int) -> bool:
    seconds: dict[str, list[float]] = {}
    statuses: dict[str, list[str]] = {}
    with serving("gimp-help-en") as (url, log):
        commands = {
            "Scrapy": [peer_python, Path(__file__).with_name("peers") / "spider.py", url],
            "mediakin, no cache": fetch_command([url]),
            "mediakin, filling its cache": fetch_command([url], cache=True),
            "mediakin, repeated": fetch_command([url], cache=True),
        }
        for _ in range(repeats):
            with tempfile.TemporaryDirectory() as cache:
                for name, command in commands.items():
                    log.write_text("")
                    usage = measure(command, os.environ | {"MEDIAKIN_CACHE": cache})
                    seconds.setdefault(name, []).append(usage.seconds)
                    statuses[name] = [line[:3] for line in log.read_text().splitlines()]

    print("| The GIMP manual | 200 | 304 | Seconds | Times as fast |\n|---|---|---|---|---|")
    medians = {name: statistics.median(values) for name, values in seconds.items()}
    for name, median in medians.items():
        counts = " | ".join(str(statuses[name].count(status)) for status in ("200", "304"))
        print(f"| {name} | {counts} | {median:.2f} | {medians['Scrapy'] / median:.2f} |")
    return medians["Scrapy"] / max(list(medians.values())[1:]) >= GOAL_OVER_SCRAPY


def over_many_hosts() -> bool:
    paths = [f"/{number}" for number in range(1, PAGES_PER_HOST)]
    routes = {"/": page("home", links=paths)} | {path: page(path) for path in paths}
    print("\n| Hosts | Responses a second | Most at once on a host |\n|---|---|---|")
    rates, within_limit = [], True
    for count in HOST_COUNTS:
        with ExitStack() as stack:
            sites = [
                stack.enter_context(Site(routes, f"127.0.0.{number + 1}", LATENCY))
                for number in range(count)
            ]
            usage = measure(fetch_command([site.url for site in sites]))
        rates.append(sum(len(site.log) for site in sites) / usage.seconds)
        most = max(site.most_at_once for site in sites)
        within_limit &= most <= connections(delay=0)
        print(f"| {count} | {rates[-1]:.0f} | {most} |")
    return within_limit and all(slower * 2 < faster for slower, faster in pairwise(rates))


if __name__ == "__main__":
    main()
