import subprocess
import threading
from collections import Counter
from email.utils import formatdate

import pytest

from mediakin_services.crawler.cache import _conditions
from tests.support.collections import MEDIAKIN, mediakin_command, read_rows
from tests.support.faults import damage_entries, truncate_entries
from tests.support.media import image_bytes, scene
from tests.support.site import Site, crawl, page


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDIAKIN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def small_site():
    home = page("home", '<img src="p.png">', ["a"])
    return Site({"/": home, "/a": page("first"), "/p.png": image_bytes(scene())})


def test_a_repeated_crawl_downloads_only_what_changed(tmp_path, cache):
    with small_site() as site:
        first = crawl(tmp_path, site)
        site.log.clear()
        site.routes["/a"] = page("second")
        second = crawl(tmp_path, site)
    statuses = {asked.path: asked.status for asked in site.log}
    assert statuses == {"/robots.txt": 404, "/": 304, "/p.png": 304, "/a": 200}
    assert second.media == first.media
    assert second.content(second.objects[f"{site.url}/"].items[1]) == site.routes["/p.png"]
    assert "second" in second.texts[f"{site.url}/a"]


@pytest.mark.parametrize("damage", [damage_entries, truncate_entries])
def test_a_damaged_response_is_downloaded_again(tmp_path, cache, damage):
    with small_site() as site:
        first = crawl(tmp_path, site)
        damage(cache / "responses.sqlite")
        second = crawl(tmp_path, site)
        site.log.clear()
        crawl(tmp_path, site)
    assert second.texts == first.texts
    assert second.content(second.objects[f"{site.url}/"].items[1]) == site.routes["/p.png"]
    assert {asked.status for asked in site.log} == {304, 404}


def test_no_cache_neither_writes_nor_reads(tmp_path, cache):
    with small_site() as site:
        crawl(tmp_path, site, cache=False)
        assert not cache.exists()
        crawl(tmp_path, site)
        crawl(tmp_path, site, cache=False)
    assert 304 not in {asked.status for asked in site.log}


def test_the_cache_stays_within_its_bound(tmp_path, cache, monkeypatch):
    monkeypatch.setenv("MEDIAKIN_CACHE_MEGABYTES", "4")
    routes = {f"/{number}": page(number, f"<!--{'x' * 100_000}-->") for number in range(60)}
    with Site(routes | {"/": page("home", links=routes)}) as site:
        crawl(tmp_path, site)
    # The file keeps the room that its largest batch took, for the next one.
    assert (cache / "responses.sqlite").stat().st_size < 4 << 20


def test_what_may_not_or_cannot_be_revalidated_is_not_kept():
    now, earlier = formatdate(100, usegmt=True), formatdate(0, usegmt=True)
    assert _conditions({"Date": now, "Last-Modified": earlier}) == {"If-Modified-Since": earlier}
    assert _conditions({"Date": now, "Last-Modified": now}) == {}
    assert _conditions({"ETag": '"1"', "Cache-Control": "private, no-store"}) == {}


def test_a_killed_crawl_resumes_where_it_was(tmp_path):
    reached, killed = threading.Event(), threading.Event()

    def stall(path):
        reached.set()
        killed.wait(60)
        return page(path)

    links = [f"/{number}" for number in range(80)]
    with Site({"/": page("home", links=links), "/70": stall, "*": page}) as site:
        arguments = ["run", site.url, "--out", tmp_path / "out", "--delay", "0", "--no-cache"]
        with subprocess.Popen([MEDIAKIN, *arguments], stderr=subprocess.DEVNULL) as process:
            was_reached = reached.wait(120)
            process.kill()
        killed.set()
        assert was_reached
        finished = mediakin_command(*arguments)
    assert finished.returncode == 0, finished.stderr
    assert len(read_rows(tmp_path / "out" / "assignments.csv")) == 81
    times_asked = Counter(site.paths)
    assert {times_asked[path] for path in ["/", *links[:40]]} == {1}
