import re
import shutil
from pathlib import Path

import psutil
import pytest

from mediakin.pipeline.plan import SERVICES
from mediakin_services.runtime.ledger import backlog_key
from tests.support.collections import mediakin_command, read_rows
from tests.support.faults import crash_on_opening
from tests.support.services import assert_same_clusters
from tests.support.waiting import wait_until

OTHERS = [service for service in SERVICES if service != "image"]


@pytest.fixture(scope="module")
def others(shared_services):
    """A worker for everything but images."""
    with shared_services.worker(*OTHERS) as worker:
        yield worker


@pytest.fixture(autouse=True)
def no_image_worker_left(services, others):
    wait_until(lambda: not metric(services, "worker_processes", service="image"))


def metric(services, name, **labels):
    selector = ",".join(f'{label}="{value}"' for label, value in sorted(labels.items()))
    text = services.gateway.get("/metrics").text
    found = re.search(rf"^mediakin_{name}{re.escape('{' + selector + '}')} (.*)$", text, re.M)
    return float(found[1]) if found else None


def libraries(process):
    return {Path(region.path).name.partition(".")[0] for region in process.memory_maps()}


def test_a_job_waits_for_a_missing_worker_and_says_so(services, manifest, expected):
    done_before = metric(services, "units_total", service="image", outcome="done")
    job_id = services.submit(manifest, k=3)

    assert wait_until(lambda: "image" in (it := services.status(job_id).waiting_for) and it) == (
        "image",
    )
    assert services.status(job_id).state == "running"
    assert metric(services, "queue_depth", service="image") == 1
    wait_until(lambda: services.redis.client.llen(backlog_key("image")) == 1)

    with services.worker("image") as worker:
        assert_same_clusters(services.result(job_id), expected)
    assert f"job={job_id} unit=image.encode.00000-000 done" in worker.output()
    assert metric(services, "units_total", service="image", outcome="done") == done_before + 2
    assert metric(services, "stage_seconds_sum", service="image", stage="encode") > 0
    wait_until(lambda: not services.redis.client.llen(backlog_key("image")))


def test_a_worker_loads_only_what_its_service_needs(services, manifest):
    services.faults.hold("receipts/image.encode")
    with services.worker("image") as worker:
        services.submit(manifest, k=3, cache=False)
        child = services.faults.next_held()

        assert "onnxruntime_pybind11_state" in libraries(child)
        assert "tokenizers" not in libraries(child)
        assert "_multiarray_umath" not in libraries(psutil.Process(worker.process.pid))
        assert child.environ()["OPENBLAS_NUM_THREADS"] == "1"


def test_an_item_that_crashes_its_process_is_skipped_by_name(services, manifest, tmp_path):
    inputs = services.gateway.inputs / "crashing"
    shutil.copytree(manifest.parent, inputs)
    with services.worker("image", env=crash_on_opening("004.png", tmp_path)):
        result = services.result(services.submit("server:crashing", k=3, cache=False))

    [skipped] = read_rows(result / "skipped.csv")
    assert skipped["source"].endswith("004.png")
    assert "crashed" in skipped["reason"]
    assert len(read_rows(result / "assignments.csv")) == 18


def test_a_hung_unit_gets_a_second_go_and_then_fails_the_job(services, manifest):
    services.faults.hold("receipts/image.encode")
    with services.worker("image", env={"MEDIAKIN_UNIT_TIMEOUT_SECONDS": "0.5"}) as worker:
        job_id = services.submit(manifest, k=3)
        status = services.gateway.ended(job_id)

    assert status.state == "failed"
    assert "image.encode.00000-000 ran for more than 0.5 seconds" in status.error
    assert worker.output().count(f"job={job_id} unit=image.encode.00000-000 started") == 2


def test_a_worker_with_another_store_fails_the_job_with_the_cause(services, manifest, tmp_path):
    with services.worker("image", env={"MEDIAKIN_STORE": str(tmp_path)}):
        status = services.gateway.ended(services.submit(manifest, k=3))

    assert "same MEDIAKIN_STORE" in status.error


@pytest.mark.parametrize(
    ("service", "broker_url", "cause"),
    [
        ("images", "redis://127.0.0.1", "no service 'images'"),
        ("all", "", "Set MEDIAKIN_BROKER_URL"),
        ("all", "amqp://user:s3cret@127.0.0.1", "Set MEDIAKIN_BROKER_URL"),
        ("all", "redis://:s3cret/x@127.0.0.1", "Percent-encode"),
    ],
)
def test_a_wrong_start_gets_one_line_without_the_password(service, broker_url, cause, tmp_path):
    env = {"MEDIAKIN_BROKER_URL": broker_url, "MEDIAKIN_STORE": str(tmp_path)}
    run = mediakin_command("worker", service, env=env)

    assert run.returncode
    [line] = run.stderr.splitlines()
    assert cause in line
    assert "s3cret" not in line
