import pytest

import mediakin
from mediakin.options import Options
from mediakin.pipeline.crawl_progress import ROUNDS
from mediakin.pipeline.job import Access, JobSpec
from mediakin.pipeline.plan import plan
from mediakin.pipeline.task import run_unit
from mediakin.storage.store import Store
from mediakin_services.jobs.registry import Registry
from tests.support.gateway import Gateway
from tests.support.ingest import Ingested
from tests.support.media import image_bytes, scene
from tests.support.site import Reply, Site, crawl, page, paths_of

HEALTHY = {
    "/": page("home", '<img src="p.png">', links=["a", "b", "gone"]),
    "/a": page("apples"),
    "/b": page("bicycles", links=["c"]),
    "/c": page("comets"),
    "/p.png": image_bytes(scene(1)),
}
# It asks for so long a wait that the host is left alone at once.
AWAY = Reply(status=503, headers={"Retry-After": 3600})


@pytest.mark.parametrize("refused", [True, False], ids=["refused connection", "404"])
def test_a_retry_contacts_the_site_again(tmp_path, refused):
    site = Site()
    if refused:
        site.server_close()
    else:
        site.__enter__()
    with Gateway(tmp_path, {"MEDIAKIN_PRIVATE_HOSTS": site.host}) as gateway:
        job = gateway.client.submit(site.url, delay=0, preset="classic")
        assert ("refused" if refused else "404") in gateway.ended(job.id).error
        if not refused:
            site.__exit__()
        with Site(HEALTHY, port=site.server_address[1]):
            gateway.client.wait(gateway.client.retry(job.id).id)
        assert gateway.client.download(job.id, tmp_path / "out").info.objects == 4


def run_until(job, stop):
    while not any(str(unit).startswith(stop) for unit in job.receipts()):
        run_unit(job.store, plan(job.receipts()).ready[0])


@pytest.mark.parametrize(
    "stop", ["crawler.fetch.00002", "crawler.schedule.00003", "separator.survey"]
)
@pytest.mark.parametrize("failure", [Reply(status=501), AWAY], ids=["501", "host left alone"])
def test_a_retry_asks_again_for_what_failed_and_keeps_the_rest(tmp_path, stop, failure):
    registry = Registry(Store(tmp_path))
    with Site(HEALTHY | {"/b": failure, "/p.png": failure}) as site:
        access = Access(private_hosts=(site.host,))
        job_id = registry.submit(
            registry.reserve(), JobSpec((site.url,), Options(delay=0), access)
        ).id
        run_until(registry.job(job_id), stop)
        registry.cancel(job_id)
        site.routes |= HEALTHY
        registry.retry(job_id, access)
        run_until(registry.job(job_id), "separator.survey")
    result = Ingested(registry.job(job_id))
    assert paths_of(result, site) == ["/", "/a", "/b", "/c"]
    assert "image" in result.media[f"{site.url}/"]
    assert list(result.reasons) == ["gone"]
    assert site.paths.count("/") == site.paths.count("/a") == 1


def test_an_interrupted_command_asks_again_for_what_failed(tmp_path):
    def interrupt(stages):
        if any(stage.stage == "cluster" for stage in stages):
            raise KeyboardInterrupt

    options = {"delay": 0, "preset": "classic", "workers": 1}
    with Site(HEALTHY | {"/b": Reply(status=501)}) as site:
        with pytest.raises(KeyboardInterrupt):
            mediakin.run(site.url, tmp_path, on_progress=interrupt, **options)
        site.routes |= HEALTHY
        result = mediakin.run(site.url, tmp_path, **options)
    assert result.ids == [site.url + path for path in ("/", "/a", "/b", "/c")]
    assert site.paths.count("/a") == site.paths.count("/gone") == 1


def test_a_crawl_keeps_only_its_last_round(tmp_path):
    with Site(HEALTHY) as site:
        result = crawl(tmp_path, site.url, allow=[site])
    keys = (result.job.work / ROUNDS).keys()
    assert {key.partition("/")[0] for key in keys} == {"00003"}
