"""Predictions, removals and syncs through the gateway and its client."""

import shutil

import pytest

from mediakin.client import GatewayError
from tests.support.collections import picture, topic_rows, write_manifest
from tests.support.in_use import files, holding, write_texts

ROWS = topic_rows(per_topic=3)


def test_a_prediction_is_the_downloaded_results_and_makes_no_job(gateway, finished, tmp_path):
    job, client = finished.rpartition("/")[2], gateway.client
    new = write_texts(tmp_path / "new", [{"id": "a", "text": "The comet is bright."}])
    picture("astronomy", 99).save(new / "a.png")
    jobs = len(client.jobs())

    (predicted,) = client.predict(job, new)

    (local,) = client.download(job, tmp_path / "out").predict(new)
    assert (predicted.id, predicted.memberships) == (local.id, local.memberships)
    row = '{"objects": [{"id": "a", "story": "The comet is bright.", "image": "a.png"}]'
    form = {
        "job": (None, row + ', "text_columns": ["story"]}'),
        "files": (new / "a.png").open("rb"),
    }
    with form["files"]:
        (sent,) = gateway.post(f"{finished}/predict", files=form).json()
    assert (sent["cluster"], sent["confidence"]) == (local.cluster, local.confidence)
    (plain,) = gateway.post(f"{finished}/predict", json={"objects": [{"text": "A star"}]}).json()
    assert (plain["id"], plain["name"]) == ("objects:1", local.name)
    assert client.predict(job, [{"id": "b", "text": "A star"}])[0].name == local.name
    assert len(client.jobs()) == jobs


def test_the_client_uploads_the_files_of_the_columns_that_the_job_was_told_of(gateway, tmp_path):
    rows = [{"story": it["text"], "shot": it["images"][0]} for it in topic_rows(tmp_path, 2)]
    client, table = gateway.client, write_manifest(tmp_path / "a.jsonl", rows)
    job = client.submit(table, text_columns=["story"], image_columns=["shot"], preset="fast").id
    client.wait(job)
    for columns in ({"shot": "001.png"}, {"story": "A goal"}):
        (predicted,) = client.predict(job, write_manifest(table, [columns]))
        assert (predicted.cluster is None, predicted.skipped) == (False, ())


@pytest.mark.parametrize(
    ("asked", "status", "cause"),
    [
        ({}, 422, "at least one"),
        ({"objects": ["text"]}, 422, "Expected `object`"),
        ({"objects": [{"text": "A star"}], "k": 3}, 422, "no option 'k'"),
        ({"objects": [{"image": "missing.png"}]}, 422, "was not found"),
        ({"sources": ["../gateway.log"]}, 403, "outside"),
    ],
)
def test_a_wrong_prediction_is_refused(gateway, finished, asked, status, cause):
    answer = gateway.post(f"{finished}/predict", json=asked)
    assert (answer.status_code, cause in answer.json()["detail"]) == (status, True)


def test_an_upload_is_synced_and_a_removal_erases_what_was_uploaded(gateway, tmp_path):
    client, notes = gateway.client, write_texts(tmp_path / "notes", ROWS[:7])
    write_texts(notes, [{"id": "secret", "text": "The vault opens with zq7."}])
    inner = write_texts(notes / "nas", ROWS[7:])
    for name in ("secret", "001"):
        picture("cooking", len(name)).save(notes / f"{name}.png")
    first = client.wait(client.submit(notes, preset="fast").id).id
    (notes / "000.txt").unlink()
    shutil.rmtree(inner)
    inner.mkdir()

    job = client.wait(client.submit(notes, add_to=first, sync=True).id).id

    report = client.info(job).additions[-1].sync
    assert (report.new, report.changed, report.gone, report.unchanged) == ((), (), ("000",), 7)
    assert "the sync kept 2 objects" in client.status(job).loss.warning
    client.delete(first)
    assert client.predict(job, notes / "001.txt")[0].id == "001"

    assert client.remove(job, "secret").kind == "removal"

    stored = files(gateway.store / "jobs")
    assert holding(b"opens with zq7", stored) == []
    assert holding((notes / "secret.png").read_bytes(), stored) == []
    assert (notes / "001.png").read_bytes() in gateway.get(f"/api/jobs/{job}/export/zip").content
    assert gateway.get(f"/api/jobs/{job}/objects").json()["total"] == 8
    with pytest.raises(GatewayError, match="no object 'secret'"):
        client.remove(job, "secret")


def test_a_document_that_a_frame_holds_is_placed_like_its_text(gateway, finished):
    """Its pictures may be many, so the prediction starts again on the disk."""
    job, text = finished.rpartition("/")[2], "The comet orbits a bright star."
    (document,) = gateway.client.predict(job, {"file": f"{{\\rtf1 {text}}}".encode()})
    assert document.memberships == gateway.client.predict(job, {"text": text})[0].memberships
