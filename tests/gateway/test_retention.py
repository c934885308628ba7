"""Retention counts from a job's last use. Jobs are made old by moving the sweeper's clock."""

from datetime import UTC, datetime, timedelta

import pytest

from mediakin.options import TrainingOptions
from mediakin.pipeline.job import AdditionSpec, JobSpec, TrainingSpec
from mediakin.storage.store import Store
from mediakin_services.jobs import registry as registry_module
from mediakin_services.jobs.registry import Registry
from tests.support.collections import topic_rows, write_manifest
from tests.support.gateway import Gateway

RETENTION = timedelta(days=1)


@pytest.fixture
def sweep(monkeypatch):
    """As a gateway that starts on the store just when the retention has passed since `moment`."""

    def sweep(folder, moment):
        class Later(datetime):
            @classmethod
            def now(cls, _):
                return moment + RETENTION

        registry = Registry(Store(folder))
        with monkeypatch.context() as patch:
            patch.setattr(registry_module, "datetime", Later)
            patch.setattr(registry, "_litter_is_due", lambda *_: False)
            registry.sweep(RETENTION)
        return set(registry.states.ids())

    return sweep


def test_each_use_keeps_a_job_and_watching_it_does_not(sweep, tmp_path):
    uses = {
        ("GET", "clusters"): None,
        ("GET", "export/csv"): None,
        ("GET", "explorer/overview"): None,
        ("PATCH", "labels"): {"000": "soup"},
        ("POST", "edits"): {"kind": "rename", "cluster": 0, "name": "Mine"},
        ("POST", "search"): {"text": "soup"},
    }
    manifest = write_manifest(tmp_path / "rows.jsonl", topic_rows(per_topic=2))
    with Gateway(tmp_path, arguments=["--workers", "1"]) as gateway:
        client = gateway.client
        watched, *used = (
            client.wait(client.submit(manifest, k=2).id).id for _ in range(len(uses) + 1)
        )
        all_ended = datetime.now(UTC)
        for job, ((method, route), body) in zip(used, uses.items(), strict=True):
            url = f"{gateway.url}/api/jobs/{job}/{route}"
            gateway.http.request(method, url, json=body, timeout=60).raise_for_status()
        assert client.status(watched) in client.jobs()
        gateway.kill()
    assert sweep(gateway.store, all_ended) == set(used)
    assert sweep(gateway.store, datetime.now(UTC) + timedelta(minutes=1)) == set()


@pytest.mark.parametrize("kind", ["training", "addition"])
def test_a_job_is_in_use_until_the_work_on_it_has_ended(sweep, tmp_path, kind):
    registry = Registry(Store(tmp_path))
    base = registry.submit(registry.reserve(), JobSpec(("upload:",)))
    registry.end(base, "succeeded", [])
    specs = {
        "training": TrainingSpec(TrainingOptions(), None, base.id),
        "addition": AdditionSpec(1, False, "", base.id),
    }
    work = registry.submit(registry.reserve(), JobSpec((), **{kind: specs[kind]}))
    assert base.id in sweep(tmp_path, datetime.now(UTC) + RETENTION)

    before_its_end = datetime.now(UTC)
    registry.end(work, "failed", [])
    registry.delete(work.id)
    assert sweep(tmp_path, before_its_end) == {base.id}


def test_a_burst_of_uses_is_one_write_and_an_unknown_job_gets_none(tmp_path, monkeypatch):
    registry = Registry(Store(tmp_path))
    job, written = registry.submit(registry.reserve(), JobSpec(("upload:",))).id, []
    monkeypatch.setattr(Store, "write", lambda _, key, __: written.append(key))
    for job_id in [job] * 100 + ["0" * 24]:
        registry.uses.note(job_id)
    assert len(written) == 1
