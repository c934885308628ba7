"""The real plan and registry, with receipts written by the test in the place of workers."""

import errno
import os
from dataclasses import replace

import pytest

from mediakin.collection import BATCH_ITEMS
from mediakin.errors import MediakinError
from mediakin.pipeline.job import Access, JobSpec
from mediakin.pipeline.plan import StageProgress
from mediakin.pipeline.scheduler import MOST_DEATHS, TaskEnd
from mediakin.pipeline.units import BatchEncoded, Receipt
from mediakin.storage.s3 import OutageError
from mediakin.storage.store import Store
from mediakin_services.jobs.active import ActiveJobs
from mediakin_services.jobs.registry import WrongStateError
from tests.support.outcomes import receipt_for


@pytest.fixture
def jobs(registry):
    return ActiveJobs(registry)


def submit(registry, batches=1):
    return registry.submit(registry.reserve(), JobSpec((str(batches),))).id


def end(jobs, task, *how, **more):
    jobs.scheduler.end(task.job, task.unit, TaskEnd(*how, **more))


def units(tasks):
    return {task.unit for task in tasks}


def complete(jobs, task):
    texts = int(task.job.spec.sources[0]) * BATCH_ITEMS["text"]
    receipt = receipt_for(task.unit, [{"text": texts}])
    task.job.finish(task.unit, receipt, [])
    end(jobs, task, "done", receipt)


def run(jobs, until=lambda task: False):
    """One worker's tasks, up to the one that `until` picks, which stays unfinished."""
    tasks = []
    jobs.refresh()
    while task := jobs.scheduler.take():
        tasks.append(task)
        if until(task):
            break
        complete(jobs, task)
        jobs.refresh()
    return tasks


def encoding(task):
    return task.unit.stage == "encode"


def test_a_job_goes_from_queued_through_running_to_succeeded(registry, jobs):
    job_id = submit(registry, batches=3)
    jobs.refresh()
    assert registry.status(job_id).state == "queued"
    task = run(jobs, until=encoding)[-1]
    assert registry.status(job_id).state == "running"
    assert (jobs.progress(job_id).needs, +jobs.scheduler.waiting()) == (["text"], {"text": 2})
    assert jobs.scheduler.take(["image"]) is None
    complete(jobs, task)
    complete(jobs, task)  # a broker may deliver twice
    assert jobs.progress(job_id).stages[-1] == StageProgress("text", "encode", 1, 3)
    run(jobs)
    status = registry.status(job_id)
    assert status.state == "succeeded"
    assert {stage.total - stage.done for stage in status.stages} == {0}


def test_a_small_job_takes_every_other_turn_beside_a_large_one(registry, jobs):
    submit(registry, batches=60)
    end(jobs, run(jobs, until=encoding)[-1], "returned")
    submit(registry)
    order = [task.job.spec.sources == ("1",) for task in run(jobs)]
    assert order[: 2 * sum(order)] == [True, False] * sum(order)


def test_older_jobs_of_like_size_end_first(registry, jobs):
    ids = [submit(registry) for _ in range(3)]
    served = [task.job.store.folder.name for task in run(jobs)]
    assert served == sorted(served)
    assert set(served) == set(ids)


def test_a_job_of_few_but_slow_units_lets_a_younger_one_pass(registry, jobs):
    submit(registry, batches=5)
    slow = run(jobs, until=encoding)[-1]
    end(jobs, slow, "done", Receipt(600, BatchEncoded(1)))
    submit(registry)
    jobs.refresh()
    assert {jobs.scheduler.take().job.spec.sources for _ in range(2)} == {("1",), ("5",)}


def test_units_and_submissions_cost_no_listing_each(registry, jobs, monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 0)
    ids = [submit(registry) for _ in range(25)]
    listings, listed = [], registry.active
    monkeypatch.setattr(registry, "active", lambda: listings.append(1) or listed())
    while jobs.keep_up() == 0:
        pass
    assert len(jobs.attempts) == len(ids)
    while task := jobs.scheduler.take():
        complete(jobs, task)
        jobs.outdate()
        jobs.keep_up()
    assert {registry.status(job_id).state for job_id in ids} == {"succeeded"}
    assert len(listings) == 1

    for _ in range(5):
        assert registry.has_room(5)
        submit(registry)
    assert len(listings) == 2
    assert not registry.has_room(5)


@pytest.mark.parametrize("failing", ["write", "clear"])
def test_an_end_that_meets_an_outage_is_recorded_after_it(registry, jobs, monkeypatch, failing):
    def refuse(*_):
        raise OutageError

    job_id = submit(registry)
    end(jobs, run(jobs, until=encoding)[-1], "failed", error=MediakinError("Mend this."))
    with monkeypatch.context() as patch:
        patch.setattr(Store, failing, refuse)
        jobs.refresh()
    for _ in range(2):
        jobs.refresh()
    assert (registry.status(job_id).error, registry.active()) == ("Mend this.", [])


def test_a_new_scheduler_repeats_no_finished_unit(registry, jobs):
    job_id = submit(registry, batches=2)
    *finished, interrupted = run(jobs, until=encoding)
    later = run(ActiveJobs(registry))
    assert interrupted.unit in units(later)
    assert not units(finished) & units(later)
    assert registry.status(job_id).state == "succeeded"


def test_a_cancelled_job_gets_no_more_turns_until_it_is_retried(registry, jobs):
    job_id = submit(registry, batches=5)
    task = run(jobs, until=encoding)[-1]
    registry.cancel(job_id)
    assert run(jobs) == run(ActiveJobs(registry)) == []
    assert not jobs.progress(job_id).needs
    registry.retry(job_id, Access())
    jobs.refresh()
    end(jobs, task, "failed", error=MediakinError("from the first attempt"))
    run(jobs)
    assert registry.status(job_id).state == "succeeded"


def test_a_unit_that_keeps_crashing_fails_its_job(registry, jobs):
    job_id = submit(registry)
    jobs.refresh()
    isolate_items = []
    while task := jobs.scheduler.take():
        isolate_items.append(task.isolate_items)
        end(jobs, task, "crashed")
    jobs.refresh()
    assert isolate_items == [False] + [True] * (MOST_DEATHS["crashed"] - 1)
    assert "memory" in registry.status(job_id).error


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MediakinError("Mend this."), "Mend this."),
        (KeyError("x"), "separator.list_sources.all failed unexpectedly (KeyError: 'x')."),
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), "disk is full"),
    ],
)
def test_a_failure_ends_its_own_job_alone(registry, jobs, error, message):
    failing, other = submit(registry), submit(registry)
    jobs.refresh()
    end(jobs, jobs.scheduler.take(), "failed", error=error)
    run(jobs)
    assert (registry.status(failing).state, registry.status(other).state) == ("failed", "succeeded")
    assert message in registry.status(failing).error


def test_a_retry_resumes_a_job_that_a_full_disk_failed(registry, jobs, fill_disk):
    job_id = submit(registry)
    *finished, task = run(jobs, until=encoding)
    free_space = fill_disk()
    with pytest.raises(OSError, match="space") as failure:
        complete(jobs, task)
    end(jobs, task, "failed", error=failure.value)
    assert run(jobs) == run(ActiveJobs(registry)) == []
    assert "disk" in registry.status(job_id).error
    free_space()
    registry.retry(job_id, Access())
    assert not {task.unit for task in run(jobs)} & {task.unit for task in finished}
    assert registry.status(job_id).state == "succeeded"


@pytest.mark.parametrize("files", ["states/{}/*", "jobs/{}/receipts/*"])
def test_a_file_that_a_power_cut_emptied_fails_its_own_job_alone(registry, jobs, files):
    damaged = submit(registry)
    run(jobs, until=encoding)
    other = submit(registry)
    for file in registry.store.folder.glob(files.format(damaged)):
        file.write_bytes(b"")
    run(ActiveJobs(registry))
    assert "damaged" in registry.status(damaged).error
    assert registry.status(other).state == "succeeded"
    assert registry.active() == []
    with pytest.raises(WrongStateError, match="submit it again"):
        registry.retry(damaged, Access())


def test_a_stray_file_among_the_receipts_fails_its_own_job_alone(registry, jobs):
    odd, other = submit(registry), submit(registry)
    registry.job(odd).store.write("receipts/stray", b"{}")
    run(jobs)
    assert (registry.status(odd).state, registry.status(other).state) == ("failed", "succeeded")


def test_a_job_that_cannot_be_read_waits_and_holds_up_no_other(registry, jobs, monkeypatch):
    unreadable, other = submit(registry), submit(registry)
    read = Store.read

    def failing(store, key):
        if unreadable in str(store.folder):
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        return read(store, key)

    with monkeypatch.context() as patch:
        patch.setattr(Store, "read", failing)
        run(jobs)
    assert registry.status(other).state == "succeeded"
    run(jobs)
    assert registry.status(unreadable).state == "succeeded"


def test_the_marker_of_an_earlier_attempt_is_cleared(registry, jobs):
    job_id = submit(registry)
    registry.states.record(replace(registry.status(job_id), state="failed"))
    registry.retry(job_id, Access())
    run(jobs)
    assert (registry.status(job_id).state, registry.active()) == ("succeeded", [])
