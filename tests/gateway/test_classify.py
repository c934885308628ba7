import shutil

import pytest

from mediakin.client import GatewayError
from tests.support.collections import topic_rows, write_manifest
from tests.support.services import Services

ROWS = topic_rows(per_topic=6)
LABELS = {row["id"]: row["topic"] for row in ROWS[::2]}
OTHERS = {row["id"]: row["topic"] for row in ROWS[1::2]}


def finished_job(gateway):
    manifest = write_manifest(gateway.inputs / "to-classify" / "rows.jsonl", ROWS)
    return gateway.client.wait(gateway.client.submit(f"server:{manifest}", k=3).id).id


def refusal(action):
    with pytest.raises(GatewayError) as caught:
        action()
    return caught.value.status


def test_labels_are_gathered_trained_on_and_downloaded(gateway, tmp_path):
    job_id = finished_job(gateway)
    remote, job = gateway.client.classification(job_id), f"/api/jobs/{job_id}"
    assert (remote.labels, refusal(remote.train), refusal(lambda: remote.report)) == ({}, 422, 404)
    assert gateway.post(f"{job}/classification", json={"labels": {"000": 1}}).status_code == 422

    remote.update_labels(LABELS | {"001": "mistake"})
    assert remote.update_labels({"001": None}) == remote.labels == LABELS
    training = gateway.client.wait(remote.train().id)
    assert training.classifies == job_id
    assert {stage.service for stage in training.stages} == {"classifier"}
    assert gateway.get(f"/api/jobs/{training.id}/clusters").status_code == 409

    gateway.client.delete(training.id)
    assert (remote.report.accuracy, remote.report.current) == (1, True)
    assert {entry.id: entry.label for entry in remote.predictions} == OTHERS
    page = gateway.get(f"{job}/predictions", params={"label": "football", "limit": 2}).json()
    assert (page["total"], [entry["id"] for entry in page["items"]]) == (3, ["007", "009"])
    downloaded = gateway.client.download(job_id, tmp_path / "out").classification
    assert (downloaded.labels, downloaded.report) == (LABELS, remote.report)

    remote.update_labels({"001": "cooking"})
    assert not remote.report.current


def test_celery_workers_train_on_a_result_in_the_store(gateway, tmp_path):
    job_id = finished_job(gateway)
    for name in ("jobs", "states"):
        shutil.copytree(gateway.store / name / job_id, tmp_path / "store" / name / job_id)
    with Services(tmp_path) as services:
        client = services.gateway.client
        remote = client.classification(job_id)
        training = remote.train(LABELS)
        assert refusal(lambda: remote.train(OTHERS)) == 409
        with services.worker("classifier"):
            client.wait(training.id)
        assert {entry.id: entry.label for entry in remote.predictions} == OTHERS
