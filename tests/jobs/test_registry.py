import errno
import os
import tempfile
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.pipeline.input_versions import input_version, write_input_versions
from mediakin.pipeline.job import Access, AdditionSpec, JobSpec
from mediakin.pipeline.units import Receipt, Unit
from mediakin.storage.store import Store
from mediakin_services.jobs import registry as registry_module
from mediakin_services.jobs.idempotency import KeyUse
from mediakin_services.jobs.registry import Registry, WrongStateError
from mediakin_services.jobs.states import UnknownJobError

UNIT = Unit("separator", "list_sources")


def submit(registry):
    return registry.submit(registry.reserve(), JobSpec(("upload:",)))


def test_jobs_are_listed_newest_first_and_a_reservation_is_not_one(registry):
    ids = [submit(registry).id for _ in range(3)]
    reserved = registry.reserve()
    assert registry.states.ids() == ids[::-1]
    assert registry.active() == [(job_id, 1) for job_id in ids]
    with pytest.raises(UnknownJobError):
        registry.status(reserved)


@given(st.permutations(["running", "failed", "succeeded", "cancelled"]))
def test_no_order_of_racing_writers_undoes_a_cancellation(order):
    with tempfile.TemporaryDirectory() as folder:
        registry = Registry(Store(folder))
        seen_by_all = submit(registry)
        for state in order:
            if state == "running":
                registry.start(seen_by_all)
            else:
                registry.end(seen_by_all, state, [])
        assert Registry(Store(folder)).status(seen_by_all.id).state == "cancelled"
        assert registry.active() == []


def test_a_late_writer_touches_neither_a_retry_nor_a_deleted_job(registry):
    stale = submit(registry)
    registry.cancel(stale.id)
    registry.retry(stale.id, Access())
    registry.end(stale, "failed", [], "too late")
    assert (registry.status(stale.id).state, registry.active()) == ("queued", [(stale.id, 2)])
    registry.delete(stale.id)
    registry.start(stale)
    assert registry.states.ids() == []
    with pytest.raises(UnknownJobError):
        registry.status(stale.id)


@pytest.mark.parametrize("state", ["succeeded", "failed", "cancelled"])
def test_success_frees_the_copy_of_the_base_and_keeps_the_uploads(registry, state):
    status = submit(registry)
    job = registry.job(status.id)
    for store in (job.uploads, job.base, job.result):
        store.write("file", b"content")
    registry.end(status, state, [])
    assert job.result.exists("file")
    assert job.uploads.exists("file")
    assert job.base.exists("file") == (state != "succeeded")


def test_a_finished_job_is_neither_cancelled_nor_retried(registry):
    status = submit(registry)
    with pytest.raises(WrongStateError, match="queued"):
        registry.retry(status.id, Access())
    registry.end(status, "succeeded", [])
    with pytest.raises(WrongStateError, match="succeeded"):
        registry.cancel(status.id)
    with pytest.raises(WrongStateError, match="succeeded"):
        registry.retry(status.id, Access())


@pytest.mark.parametrize("changed", [None, "file", "access"])
def test_a_retry_resumes_unless_an_input_or_the_access_has_changed(registry, tmp_path, changed):
    status = submit(registry)
    job = registry.job(status.id)
    source = tmp_path / "a.txt"
    source.write_text("before")
    write_input_versions(job, UNIT, {str(source): input_version(source)})
    job.finish(UNIT, Receipt(1.0), [])
    job.uploads.write("file", b"content")
    registry.end(status, "failed", [], "why")
    if changed == "file":
        source.write_text("afterwards")
    access = Access(roots=()) if changed == "access" else Access()
    registry.retry(status.id, access)
    assert (job.receipt(UNIT) is None) == bool(changed)
    assert job.uploads.exists("file")
    assert registry.job(status.id).spec.access == access
    assert registry.status(status.id).error is None


def test_on_a_full_disk_a_job_still_fails_and_can_be_deleted(registry, fill_disk):
    status = submit(registry)
    fill_disk()
    registry.end(status, "failed", [], "cannot be written")
    seen = Registry(registry.store).status(status.id)
    assert seen.state == "failed"
    assert "disk" in seen.error
    registry.delete(status.id)
    assert registry.store.keys() == []


def test_a_sweep_clears_broken_uploads_and_what_deleted_jobs_wrote(registry, monkeypatch):
    recent = registry.reserve()
    monkeypatch.setattr(registry_module, "LONGEST_UPLOAD", timedelta(0))
    monkeypatch.setattr(registry_module, "_LONGEST_STRAGGLER", timedelta(0))
    kept, deleted, broken = submit(registry).id, submit(registry).id, registry.reserve()
    registry.keys.remember("key", KeyUse(deleted, ""), registry.job(deleted).store)
    registry.delete(deleted)
    for job_id in (recent, kept, deleted, broken):
        registry.job(job_id).uploads.write("file", b"content")
    registry.sweep(None)
    assert {key.split("/")[1].split(".")[0] for key in registry.store.keys()} == {recent, kept}  # noqa: SIM118


def test_a_submission_that_fills_the_disk_takes_no_place_among_the_active(registry, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(registry.states, "record", refuse)
    with pytest.raises(OSError, match="space"):
        submit(registry)
    assert registry.active() == []


def test_a_key_and_a_broken_upload_that_a_power_cut_emptied_are_cleared(registry):
    job_id = registry.reserve()
    registry.keys.remember("key", KeyUse(job_id, ""), registry.job(job_id).store)
    for key in registry.store.keys():  # noqa: SIM118
        registry.store.write(key, b"")
    assert registry.keys.find("key") is None
    registry.sweep(None)
    assert registry.job(job_id).store.keys() == []


def test_retention_spares_active_and_recent_jobs(registry):
    ended, active = submit(registry), submit(registry)
    registry.end(ended, "succeeded", [])
    registry.sweep(timedelta(days=1))
    assert registry.states.ids() == [active.id, ended.id]
    registry.sweep(timedelta(microseconds=1))
    assert registry.states.ids() == [active.id]


def test_an_addition_is_refused_if_its_base_went_while_it_was_copied(registry):
    base = submit(registry).id
    registry.delete(base)
    addition = JobSpec(("upload:",), addition=AdditionSpec(1, False, "", base))
    with pytest.raises(UnknownJobError, match="just been deleted"):
        registry.submit(registry.reserve(), addition)
    assert (registry.states.ids(), registry.active()) == ([], [])
