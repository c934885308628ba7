import shutil

import pytest

import mediakin
from mediakin import MediakinError
from tests.support.collections import mediakin_command, topic_rows, write_manifest
from tests.support.gateway import Gateway
from tests.support.ingest import write_files
from tests.support.site import Reply, Site, page

QUICK = {"preset": "classic", "delay": 0, "workers": 1}
AWAY = Reply(status=503, headers={"Retry-After": 3600})
PAGES = {f"/{row['id']}": page(row["text"]) for row in topic_rows(per_topic=8)}
# All but four pages are reached through one.
HEALTHY = PAGES | {
    "/": page("home", links=["gone", *list(PAGES)[:4], "more"]),
    "/more": page("more", links=list(PAGES)),
}


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with Site(HEALTHY) as site:
        yield site, mediakin.run(site.url, tmp_path_factory.mktemp("whole"), **QUICK).store.folder


@pytest.fixture
def site(crawled):
    crawled[0].routes = dict(HEALTHY)
    return crawled[0]


@pytest.fixture
def out(crawled, tmp_path):
    return shutil.copytree(crawled[1], tmp_path / "out")


def test_a_crawl_that_mostly_fails_leaves_the_result_and_is_not_resumed(site, out):
    before = files_of(out)
    site.routes |= dict.fromkeys(list(PAGES)[4:], AWAY)
    run = mediakin_command("run", site.url, "--out", out, "--preset", "classic", "--delay", 0)
    assert run.returncode == 1
    for part in ("26 objects", "new result 6", "20 more inputs", "503", "--overwrite"):
        assert part in run.stderr.splitlines()[-1]
    assert files_of(out) == before
    site.routes |= HEALTHY | {"/000": page("changed")}
    assert mediakin.run(site.url, out, **QUICK).info.objects == 26


def test_one_failure_that_hides_most_pages_needs_overwrite(site, out):
    site.routes["/more"] = Reply(status=501)
    with pytest.raises(MediakinError, match="1 more input failed"):
        mediakin.run(site.url, out, max_pages=500, **QUICK)
    assert mediakin.run(site.url, out, overwrite=True, **QUICK).info.objects == 5


@pytest.mark.parametrize(
    ("routes", "options", "objects"),
    [
        ({}, {"max_pages": 5}, 5),
        ({"/010": None}, {}, 25),
        ({"/010": None}, {"max_pages": 20}, 20),
        ({"/more": page("more")}, {}, 6),
    ],
    ids=["limit", "one more failure", "limit and a failure", "the site shrank"],
)
def test_a_run_that_is_smaller_for_other_reasons_replaces(site, out, routes, options, objects):
    site.routes |= routes
    assert mediakin.run(site.url, out, **QUICK, **options).info.objects == objects


def test_other_sources_replace_it_despite_a_few_broken_files(out, tmp_path):
    notes = {f"{row['id']}.txt": row["text"] for row in topic_rows(per_topic=2)}
    folder = write_files(tmp_path / "notes", notes | {"a.jpg": "no", "b.jpg": "no"})
    assert mediakin.run(folder, out, **QUICK).info.objects == 6


def test_a_damaged_result_is_replaced(site, out):
    shutil.rmtree(out / "data")
    site.routes["/more"] = None
    assert mediakin.run(site.url, out, **QUICK).info.objects == 5


def test_objects_that_lost_their_pictures_do_not_replace_whole_ones(tmp_path):
    rows = topic_rows(tmp_path / "in", per_topic=2)
    manifest = write_manifest(tmp_path / "in" / "items.jsonl", rows)
    mediakin.run(manifest, tmp_path / "out", **QUICK)
    for picture in manifest.parent.glob("*.png"):
        picture.unlink()
    with pytest.raises(MediakinError, match="6 objects with pictures, and the new result 0"):
        mediakin.run(manifest, tmp_path / "out", **QUICK)


def test_one_small_source_of_several_is_missed(site, tmp_path):
    disk = write_files(tmp_path / "disk", {"note.txt": "Fry the onions"})
    mediakin.run([site.url, disk], tmp_path / "out", **QUICK)
    (disk / "note.txt").unlink()
    with pytest.raises(MediakinError, match="disk could not be read this time: is an empty folder"):
        mediakin.run([site.url, disk], tmp_path / "out", **QUICK)
    assert mediakin.run(site.url, tmp_path / "out", **QUICK).info.objects == 26


def test_a_download_does_not_replace_a_fuller_result(site, out, tmp_path):
    before = files_of(out)
    site.routes["/more"] = AWAY
    with Gateway(tmp_path, {"MEDIAKIN_PRIVATE_HOSTS": site.host}) as gateway:
        job = gateway.client.wait(gateway.client.submit(site.url, preset="classic", delay=0).id)
        with pytest.raises(MediakinError, match=r"26 objects.*503"):
            gateway.client.download(job.id, out)
        assert files_of(out) == before
        assert gateway.client.download(job.id, out, overwrite=True).info.objects <= 5
