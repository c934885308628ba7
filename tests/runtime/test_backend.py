import shutil
from importlib.resources import files
from itertools import product

import numpy as np

import mediakin
from tests.support.collections import PHRASES, picture
from tests.support.gateway import Gateway
from tests.support.pages import page_of
from tests.support.services import Services, assert_same_clusters, s3_server, wait_for_end
from tests.support.speech import KEYWORDS
from tests.support.waiting import wait_until


def test_a_second_gateway_shows_progress_and_takes_over(services, manifest, expected, tmp_path):
    first = services.gateway
    wait_until(lambda: "now hands out" in first.log.read_text())
    services.faults.hold("receipts/image.encode")
    with Gateway(tmp_path, first.env) as second, services.worker("all") as worker:
        job_id = second.client.submit(manifest, k=3).id
        services.faults.next_held()
        wait_until(
            lambda: second.client.status(job_id).stages == first.client.status(job_id).stages
        )
        assert "encode" in {stage.stage for stage in second.client.status(job_id).stages}
        assert "now hands out" not in second.log.read_text()

        first.kill()
        services.faults.clear()
        assert second.ended(job_id).state == "succeeded"
        first.start()
        assert_same_clusters(services.result(job_id), expected)
    assert worker.output().count("unit=separator.list_sources.all started") == 1


def test_without_redis_the_gateway_is_not_ready_but_keeps_jobs(services, manifest):
    services.redis.kill()
    assert services.gateway.get("/readyz").status_code == 503
    job_id = services.submit(manifest, k=3)
    assert services.status(job_id).state == "queued"

    services.redis.start()
    assert services.gateway.get("/readyz").status_code == 200
    assert wait_until(lambda: services.status(job_id).waiting_for) == ("separator",)


def test_a_job_on_s3_gives_the_clusters_of_a_local_run(manifest, expected, tmp_path):
    with (
        s3_server(tmp_path) as aws,
        Services(tmp_path, aws | {"MEDIAKIN_STORE": "s3://mediakin/a/prefix"}) as services,
        services.worker("all", processes=2),
    ):
        assert_same_clusters(services.result(services.submit(manifest, k=3, cache=False)), expected)
    assert not services.gateway.store.exists()


def test_speech_scans_and_photos_give_the_local_features_through_celery(services, tmp_path):
    folder = shutil.copytree(files("mediakin_services.demo") / "speech", tmp_path / "mixed")
    for topic, (starts, ends) in PHRASES.items():
        picture(topic, 0).save(folder / f"photo-{topic}.png")
        lines = (f"{start} {end}" for start, end in product(starts, ends))
        page_of("\n".join(lines)).save(folder / f"page-{topic}.png")
    local = mediakin.run(folder, tmp_path / "local", k=3, cache=False, workers=1)

    with services.worker("all", processes=2):
        remote = mediakin.load(services.result(services.submit(folder, k=3, cache=False)))

    derived = [
        it for member in remote.collection.objects() for it in member.items if it.origin == 0
    ]
    assert len(derived) == len(KEYWORDS) + len(PHRASES)
    for medium in ("text", "image", "audio"):
        np.testing.assert_array_equal(remote.features(medium), local.features(medium))
    assert_same_clusters(remote.store.folder, local.store.folder)


def test_a_half_busy_worker_outlives_redis_again_and_again(services, manifest):
    """It is then both holding a message and waiting for one, which Celery handles apart."""
    services.faults.hold("receipts/separator.list_sources")
    with services.worker("separator", processes=2) as worker:
        for outage in range(1, 4):
            job_id = services.submit(manifest, k=3)
            child = services.faults.next_held()
            services.redis.kill()
            try:
                wait_until(lambda: worker.output().count("Waiting for Redis") >= outage, 30)  # noqa: B023
                services.gateway.client.cancel(job_id)
                wait_for_end([child])
            finally:
                services.redis.start()
    assert "Traceback" not in worker.output()
