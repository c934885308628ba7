import json
import re
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from mediakin.client import GatewayError
from mediakin.errors import MediakinError
from mediakin.pipeline.plan import SERVICES
from tests.support.collections import mediakin_command, topic_rows, write_manifest
from tests.support.gateway import Gateway, HeldManifest, holding_environment, startup_environment
from tests.support.waiting import has_ended, wait_until

_HANG = """
import sys, time
if "mediakin.isolation.child" in sys.orig_argv:
    time.sleep(600)
"""


def test_a_finished_job_shows_its_options_and_stages(gateway, finished):
    job = gateway.get(finished).json()
    assert (job["state"], job["error"], job["options"]["k"]) == ("succeeded", None, 3)
    assert {"separator", "text", "image", "combiner"} <= {row["service"] for row in job["stages"]}
    assert all(row["done"] == row["total"] for row in job["stages"])
    assert job in gateway.get("/api/jobs").json()["items"]
    done = f"job={job['id']} unit=combiner.report.all done"
    wait_until(lambda: done in gateway.log.read_text("utf-8"))
    for action in ("cancel", "retry"):
        assert gateway.post(f"{finished}/{action}").status_code == 409


@pytest.mark.parametrize("job_id", ["0" * 24, "nonsense", "%2e%2e", "%00"])
def test_an_unknown_job_is_not_found(gateway, job_id):
    for method, tail in [("GET", ""), ("GET", "/events"), ("POST", "/retry"), ("DELETE", "")]:
        answer = gateway.http.request(method, f"{gateway.url}/api/jobs/{job_id}{tail}")
        assert answer.status_code == 404
        assert answer.json()["detail"]


def test_health_queues_and_metrics(gateway, finished):
    assert gateway.get("/readyz").json() == {"status": "ok"}
    loads = gateway.get("/api/services").json()
    assert [(load["service"], load["workers"]) for load in loads] == [(s, 2) for s in SERVICES]
    metrics = gateway.get("/metrics").text
    assert 'mediakin_stage_seconds_count{service="combiner",stage="report"}' in metrics


def test_a_running_job_is_followed_overtaken_cancelled_and_retried(gateway, manifest):
    held = HeldManifest(gateway.inputs / "followed")
    job_id = gateway.client.submit(f"server:{held.path}").id
    with gateway.get(f"/api/jobs/{job_id}/events", stream=True) as stream:
        assert stream.headers["Content-Type"].startswith("text/event-stream")
        lines = stream.iter_lines(chunk_size=None)
        events = (json.loads(line[5:]) for line in lines if line.startswith(b"data:"))
        worker = held.holder()
        assert next(event for event in events if event["state"] == "running")["stages"]
        assert gateway.get(f"/api/jobs/{job_id}/files/run.json").status_code == 409
        gateway.client.wait(gateway.client.submit(f"server:{manifest}").id)

        assert gateway.client.cancel(job_id).state == "cancelled"
        assert list(events)[-1]["state"] == "cancelled"
    wait_until(lambda: has_ended(worker))
    held.release()
    assert gateway.client.retry(job_id).attempt == 2
    assert gateway.client.wait(job_id).state == "succeeded"


def test_a_failed_job_says_why_and_succeeds_once_mended(gateway):
    manifest = write_manifest(gateway.inputs / "mended.jsonl", [{"id": "a", "images": ["no.png"]}])
    job_id = gateway.client.submit("server:mended.jsonl").id
    with pytest.raises(MediakinError, match=r"failed: .*no\.png"):
        gateway.client.wait(job_id)
    write_manifest(manifest, topic_rows(per_topic=3))
    gateway.client.retry(job_id)
    gateway.client.wait(job_id)
    assert gateway.get(f"/api/jobs/{job_id}/objects").json()["total"] == 9

    gateway.client.delete(job_id)
    assert gateway.get(f"/api/jobs/{job_id}/objects").status_code == 404
    assert [path.parent.name for path in gateway.store.glob(f"*/{job_id}*")] == ["litter"]


def test_jobs_outlast_kills_and_restarts_within_the_limit_and_the_retention(tmp_path):
    env = holding_environment(tmp_path) | {"MEDIAKIN_MAX_ACTIVE_JOBS": "2"}
    with Gateway(tmp_path, env, ["--workers", "1"]) as gateway, ThreadPoolExecutor() as follower:
        held = HeldManifest(gateway.inputs)
        resumed = gateway.client.submit("server:items.jsonl", k=3).id
        held.holder().kill()
        worker = held.holder()
        cancelled = gateway.client.submit("server:items.jsonl").id
        assert gateway.client.status(cancelled).state == "queued"
        with pytest.raises(GatewayError, match="MEDIAKIN_MAX_ACTIVE_JOBS") as refusal:
            gateway.client.submit("server:items.jsonl")
        assert refusal.value.status == 429
        gateway.client.cancel(cancelled)

        following = follower.submit(gateway.client.wait, resumed)
        gateway.kill()
        wait_until(lambda: has_ended(worker))
        held.release()
        gateway.start()
        following.result()
        assert gateway.get(f"/api/jobs/{resumed}/objects").json()["total"] == 12
        assert gateway.client.status(cancelled).state == "cancelled"
        assert gateway.log.read_text("utf-8").count("separator.list_sources.all done") == 1

        assert gateway.stop() == 0
        gateway.env["MEDIAKIN_RETENTION_DAYS"] = "0.000001"
        gateway.start()
        wait_until(lambda: not any(gateway.store.glob("jobs/*")))
        assert gateway.client.jobs() == []


def test_a_hung_unit_gets_a_second_go_and_then_fails_the_job(tmp_path):
    env = startup_environment(tmp_path, _HANG) | {"MEDIAKIN_UNIT_TIMEOUT_SECONDS": "0.5"}
    with Gateway(tmp_path, env, ["--workers", "1"]) as gateway:
        write_manifest(gateway.inputs / "items.jsonl", topic_rows(per_topic=1))
        status = gateway.ended(gateway.client.submit("server:items.jsonl").id)
        assert "list_sources.all ran for more than 0.5 seconds" in status.error
        assert re.findall(r"unit=\S+ (\w+)", gateway.log.read_text("utf-8")) == [
            "crashed",
            "failed",
        ]
        assert psutil.Process(gateway.process.pid).children() == []


def test_serve_refuses_a_taken_port_or_store_in_one_line(gateway, tmp_path):
    for port, store, cause in [(gateway.port, tmp_path, "--port"), (0, gateway.store, "Another")]:
        env = gateway.env | {"MEDIAKIN_STORE": str(store)}
        run = mediakin_command("serve", "--port", port, env=env)
        assert (run.returncode, run.stderr.count("\n")) == (1, 1)
        assert cause in run.stderr
