"""Mid-job, parts are killed without warning. The job must end as if they had not been."""

import time

import pytest

from mediakin.pipeline.plan import SERVICES
from mediakin.pipeline.scheduler import MOST_DEATHS
from mediakin_services.runtime.settings import RuntimeSettings
from tests.support.services import LEASE_SECONDS, assert_same_clusters, wait_for_end
from tests.support.waiting import has_ended, wait_until

MID_JOB = "receipts/image.encode"
RECOVERY_SECONDS = 30


@pytest.fixture(scope="module")
def worker(shared_services):
    with shared_services.worker("all") as worker:
        yield worker


@pytest.fixture
def held(services, worker, manifest):
    """A job's id, and the process in which its image unit hangs."""
    services.faults.hold(MID_JOB)
    job_id = services.submit(manifest, k=3)
    return job_id, services.faults.next_held()


def units_done(services, job_id):
    return sum(stage.done for stage in services.status(job_id).stages)


def receipts(services, job_id):
    return set((services.gateway.store / "jobs" / job_id / "receipts").iterdir())


@pytest.mark.parametrize("victims", ["child", "worker", "gateway", "redis", "worker gateway redis"])
def test_a_job_survives_the_kill_of(victims, services, worker, held, expected):
    job_id, child = held
    before = receipts(services, job_id)
    whole = {"redis": services.redis, "gateway": services.gateway, "worker": worker}
    parts = [part for name, part in whole.items() if name in victims]

    for part in parts:
        part.kill()
    if victims == "child":
        child.kill()
    if "worker" in victims:
        wait_for_end([child])
    services.faults.clear()
    if victims in ("gateway", "redis"):
        # The unit ends while nobody can be told.
        wait_until(lambda: receipts(services, job_id) > before)
    for part in parts:
        part.start()

    wait_until(lambda: units_done(services, job_id) > len(before), RECOVERY_SECONDS)
    assert_same_clusters(services.result(job_id), expected)


def test_a_long_unit_is_left_alone_through_restarts_of_redis_and_the_gateway(
    services, worker, held
):
    job_id, child = held
    for part in (services.redis, services.gateway):
        part.kill()
        part.start()
    wait_until(lambda: services.status(job_id).stages)
    time.sleep(2 * LEASE_SECONDS)

    assert child.is_running()
    services.faults.clear()
    services.result(job_id)
    assert f"job={job_id} unit=image.encode.00000-000 started again" not in worker.output()


def test_a_stopped_worker_hands_its_unit_back(services, worker, held, expected):
    job_id, child = held
    worker.process.terminate()

    assert worker.process.wait(60) == 0
    wait_for_end([child])
    wait_until(lambda: "image" in services.status(job_id).waiting_for)
    services.faults.clear()
    worker.start()
    assert_same_clusters(services.result(job_id), expected)
    assert f"job={job_id} unit=image.encode.00000-000 started again" not in worker.output()


def test_a_stopped_worker_with_time_finishes_its_unit_and_keeps_no_other_idle(
    services, worker, manifest, expected
):
    worker.kill()
    services.faults.hold(MID_JOB)
    with services.worker(*SERVICES, processes=2, env={"MEDIAKIN_DRAIN_SECONDS": "600"}) as leaving:
        job_id = services.submit(manifest, k=3)
        child = services.faults.next_held()
        leaving.process.terminate()
        worker.start()
        time.sleep(RuntimeSettings().drain_seconds + 1)
        other = services.submit(manifest, k=3)
        wait_until(lambda: units_done(services, other), RECOVERY_SECONDS)
        services.gateway.client.cancel(other)

        assert not has_ended(child)
        services.faults.clear()
        assert leaving.process.wait(60) == 0
    assert_same_clusters(services.result(job_id), expected)
    assert f"job={job_id} unit=image.encode.00000-000 done" in leaving.output()
    assert other not in leaving.output()


def test_a_unit_that_keeps_losing_its_process_fails_the_job(services, worker, manifest):
    services.faults.hold("receipts/separator.list_sources")
    job_id = services.submit(manifest, k=3)
    for _ in range(MOST_DEATHS["crashed"]):
        services.faults.next_held().kill()

    status = services.gateway.ended(job_id)
    assert status.state == "failed"
    assert f"separator.list_sources.all died {MOST_DEATHS['crashed']} times" in status.error


def test_a_full_disk_fails_the_job_and_a_retry_resumes_it(services, worker, held, expected):
    job_id, _ = held
    done = {path: path.stat().st_mtime_ns for path in receipts(services, job_id)}
    services.faults.fill_disk("")
    services.faults.hold("nothing")

    status = services.gateway.ended(job_id)
    assert status.state == "failed"
    assert "disk is" in status.error
    assert "full" in status.error

    services.faults.clear()
    services.gateway.client.retry(job_id)
    assert_same_clusters(services.result(job_id), expected)
    assert {path: path.stat().st_mtime_ns for path in done} == done


def test_a_cancelled_job_stops_and_stays_cancelled(services, worker, held, manifest):
    job_id, child = held
    services.gateway.client.cancel(job_id)
    wait_for_end([child])
    before = receipts(services, job_id)
    services.faults.clear()

    for part in (services.redis, services.gateway, worker):
        part.kill()
        part.start()
    services.result(services.submit(manifest, k=3))

    assert services.status(job_id).state == "cancelled"
    assert receipts(services, job_id) == before
