"""The real plan and registry, with receipts written by the test in the place of workers."""

import errno
import os
from dataclasses import replace

import pytest

from mediakin.collection import BATCH_ITEMS
from mediakin.errors import MediakinError
from mediakin.pipeline.job import Access, JobSpec
from mediakin.pipeline.task import MAX_ATTEMPTS
from mediakin.pipeline.units import Receipt
from mediakin.store import Store
from mediakin_services.jobs.registry import WrongStateError
from mediakin_services.jobs.scheduler import Scheduler


@pytest.fixture
def scheduler(registry):
    return Scheduler(registry)


def submit(registry, batches=1):
    return registry.submit(registry.reserve(), JobSpec((str(batches),))).id


def complete(scheduler, turn):
    texts = int(turn.job.spec.sources[0]) * BATCH_ITEMS["text"]
    receipt = Receipt(0.0, {"shards": 1, "objects": texts, "text": texts, "usable": texts})
    turn.job.finish(turn.unit, receipt, [])
    scheduler.finish(turn, receipt)


def run(scheduler, until=lambda turn: False):
    """One worker's turns, up to the one that `until` picks, which stays unfinished."""
    turns = []
    scheduler.refresh()
    while turn := scheduler.take():
        turns.append(turn)
        if until(turn):
            break
        complete(scheduler, turn)
        scheduler.refresh()
    return turns


def encoding(turn):
    return turn.unit.stage == "encode"


def test_a_job_goes_from_queued_through_running_to_succeeded(registry, scheduler):
    job_id = submit(registry, batches=3)
    scheduler.refresh()
    assert registry.status(job_id).state == "queued"
    turn = run(scheduler, until=encoding)[-1]
    assert registry.status(job_id).state == "running"
    assert (scheduler.needs(job_id), +scheduler.waiting()) == (["text"], {"text": 2})
    assert scheduler.take(["image"]) is None
    complete(scheduler, turn)
    complete(scheduler, turn)  # a broker may deliver twice
    assert (scheduler.progress(job_id)[-1].done, scheduler.progress(job_id)[-1].total) == (1, 3)
    run(scheduler)
    status = registry.status(job_id)
    assert status.state == "succeeded"
    assert {stage.total - stage.done for stage in status.stages} == {0}


def test_a_small_job_takes_every_other_turn_beside_a_large_one(registry, scheduler):
    submit(registry, batches=60)
    scheduler.put_back(run(scheduler, until=encoding)[-1])
    small = submit(registry)
    order = [turn.attempt.job_id == small for turn in run(scheduler)]
    assert order[: 2 * sum(order)] == [True, False] * sum(order)


def test_a_new_scheduler_repeats_no_finished_unit(registry, scheduler):
    job_id = submit(registry, batches=2)
    *finished, interrupted = run(scheduler, until=encoding)
    later = run(Scheduler(registry))
    assert interrupted in later
    assert not set(finished) & set(later)
    assert registry.status(job_id).state == "succeeded"


def test_a_cancelled_job_gets_no_more_turns_until_it_is_retried(registry, scheduler):
    job_id = submit(registry, batches=5)
    turn = run(scheduler, until=encoding)[-1]
    registry.cancel(job_id)
    assert run(scheduler) == run(Scheduler(registry)) == []
    assert not scheduler.is_active(turn.attempt)
    registry.retry(job_id, Access())
    scheduler.refresh()
    scheduler.fail(turn, MediakinError("from the first attempt"))
    run(scheduler)
    assert registry.status(job_id).state == "succeeded"


def test_a_unit_that_keeps_crashing_fails_its_job(registry, scheduler):
    job_id = submit(registry)
    scheduler.refresh()
    careful = []
    while turn := scheduler.take():
        careful.append(turn.careful)
        scheduler.crash(turn)
    scheduler.refresh()
    assert careful == [False] + [True] * (MAX_ATTEMPTS - 1)
    assert "memory" in registry.status(job_id).error


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MediakinError("Mend this."), "Mend this."),
        (KeyError("x"), "separator.list_sources.all failed unexpectedly (KeyError: 'x')."),
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), "disk is full"),
    ],
)
def test_a_failure_ends_its_own_job_alone(registry, scheduler, error, message):
    failing, other = submit(registry), submit(registry)
    scheduler.refresh()
    scheduler.fail(scheduler.take(), error)
    run(scheduler)
    assert (registry.status(failing).state, registry.status(other).state) == ("failed", "succeeded")
    assert message in registry.status(failing).error


def test_a_retry_resumes_a_job_that_a_full_disk_failed(registry, scheduler, fill_disk):
    job_id = submit(registry)
    *finished, turn = run(scheduler, until=encoding)
    free_space = fill_disk()
    with pytest.raises(OSError, match="space") as failure:
        complete(scheduler, turn)
    scheduler.fail(turn, failure.value)
    assert run(scheduler) == run(Scheduler(registry)) == []
    assert "disk" in registry.status(job_id).error
    free_space()
    registry.retry(job_id, Access())
    assert not {turn.unit for turn in run(scheduler)} & {turn.unit for turn in finished}
    assert registry.status(job_id).state == "succeeded"


@pytest.mark.parametrize("files", ["states/{}/*", "jobs/{}/receipts/*"])
def test_a_file_that_a_power_cut_emptied_fails_its_own_job_alone(registry, scheduler, files):
    damaged = submit(registry)
    run(scheduler, until=encoding)
    other = submit(registry)
    for file in registry.store.folder.glob(files.format(damaged)):
        file.write_bytes(b"")
    run(Scheduler(registry))
    assert "damaged" in registry.status(damaged).error
    assert registry.status(other).state == "succeeded"
    assert registry.active() == []
    with pytest.raises(WrongStateError, match="submit it again"):
        registry.retry(damaged, Access())


def test_a_stray_file_among_the_receipts_fails_its_own_job_alone(registry, scheduler):
    odd, other = submit(registry), submit(registry)
    registry.job(odd).store.write("receipts/stray", b"{}")
    run(scheduler)
    assert (registry.status(odd).state, registry.status(other).state) == ("failed", "succeeded")


def test_a_job_that_cannot_be_read_waits_and_holds_up_no_other(registry, scheduler, monkeypatch):
    unreadable, other = submit(registry), submit(registry)
    read = Store.read

    def failing(store, key):
        if unreadable in str(store.folder):
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        return read(store, key)

    with monkeypatch.context() as patch:
        patch.setattr(Store, "read", failing)
        run(scheduler)
    assert registry.status(other).state == "succeeded"
    run(scheduler)
    assert registry.status(unreadable).state == "succeeded"


def test_the_marker_of_an_earlier_attempt_is_cleared(registry, scheduler):
    job_id = submit(registry)
    registry.states.record(replace(registry.status(job_id), state="failed"))
    registry.retry(job_id, Access())
    run(scheduler)
    assert (registry.status(job_id).state, registry.active()) == ("succeeded", [])
