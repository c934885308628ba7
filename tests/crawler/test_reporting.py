"""What a crawl tells its user: how far it is, and why an address gave nothing."""

import pytest

from mediakin.errors import MediakinError
from mediakin.options import Options
from mediakin.pipeline.job import Access
from mediakin.pipeline.local import local_spec
from mediakin.pipeline.plan import LIST, plan
from mediakin.pipeline.units import CrawlCounts
from mediakin_services.cli.progress import show_progress
from mediakin_services.gateway.job_request import locate
from tests.support.collections import picture
from tests.support.ingest import ingest
from tests.support.services import free_port
from tests.support.site import Site, crawl, page


@pytest.mark.parametrize(("most", "pages"), [(None, 31), (20, 20)])
def test_progress_counts_pages_and_ends_with_none_waiting(tmp_path, capsys, most, pages):
    picture("cooking", 0).save(tmp_path / "a.png")
    routes = {f"/{name}": page(f"topic {name}") for name in range(30)}
    routes["/"] = page("home", '<img src="/a.png">', links=[*routes, "/missing"])
    with Site(routes | {"/a.png": (tmp_path / "a.png").read_bytes()}) as site:
        receipts = crawl(tmp_path, site, max_pages=most).job.receipts()
    so_far, counts = {LIST: receipts[LIST]}, []
    with show_progress() as show:
        while (step := plan(so_far)).ready[0].service == "crawler":
            so_far |= {unit: receipts[unit] for unit in step.ready}
            show(stages := plan(so_far).stages)
            counts += [stage.crawl for stage in stages if stage.crawl]
    assert CrawlCounts(1, min(31, (most or 32) - 1), 0, 1) in counts
    assert counts[-1] == CrawlCounts(pages, 0, 1, 0)
    assert f"crawler: pages {pages}/{pages}" in capsys.readouterr().err.splitlines()


def test_a_dead_address_is_not_blamed_on_robots_txt(tmp_path):
    host = f"127.0.0.1:{free_port()}"
    with pytest.raises(MediakinError, match="refused: check the address") as refusal:
        ingest(tmp_path, f"http://{host}/", access=Access(private_hosts=(host,)))
    assert "robots" not in str(refusal.value)


def test_https_to_a_plain_server_says_to_use_http(tmp_path):
    with (
        Site({"/": page("home")}) as site,
        pytest.raises(MediakinError, match="start the address with http://") as refusal,
    ):
        crawl(tmp_path, f"https://{site.host}/", allow=[site])
    assert "robots" not in str(refusal.value)
    assert "SSL" not in str(refusal.value)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("localhost:8000", "http://localhost:8000"),
        ("127.0.0.1:8080/docs/", "http://127.0.0.1:8080/docs/"),
        ("[::1]:8000", "http://[::1]:8000"),
        ("wiki:8443", "https://wiki:8443"),
        ("example.org/blog", "https://example.org/blog"),
    ],
)
def test_an_address_without_its_scheme_is_named_as_one(tmp_path, typed, meant):
    for refuse in (
        lambda: local_spec([typed], Options(), ()),
        lambda: locate(typed, Access(roots=())),
        lambda: locate(typed, Access(roots=(str(tmp_path),))),
    ):
        with pytest.raises(MediakinError, match="lacks the http") as refusal:
            refuse()
        assert str(refusal.value).endswith(f"Try {meant}")


@pytest.mark.parametrize("typed", ["items.csv", "C:2024/photos", "shop/example.org"])
def test_a_missing_file_is_not_taken_for_an_address(typed):
    with pytest.raises(MediakinError, match="no file or folder"):
        local_spec([typed], Options(), ())
