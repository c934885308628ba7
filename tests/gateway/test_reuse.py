"""Uploading once: a preview, a job, and the job again with other options."""

import os

import pytest

from mediakin.client import GatewayError
from tests.support.collections import mediakin_command, topic_rows
from tests.support.ingest import ingest, write_files

ROWS = topic_rows(per_topic=4)
TABLE = "Nr;Notiz\n" + "".join(f"{row['id']};{row['text']}\n" for row in ROWS)
OPTIONS = {"text_columns": ["Notiz"], "id_column": "Nr", "preset": "classic", "k": 3}


def uploaded(gateway, files):
    answer = gateway.post("/api/uploads", files=[("files", file) for file in files.items()])
    assert answer.status_code == 201, answer.text
    return answer.json()["id"]


def started(gateway, **job):
    answer = gateway.post("/api/jobs", json=job)
    assert answer.status_code == 202, answer.text
    return answer.json()["id"]


def test_one_upload_serves_a_preview_a_job_and_its_reruns(gateway):
    client, upload = gateway.client, uploaded(gateway, {"rows.csv": TABLE})
    asked = {"source": "upload:rows.csv", "files_of": upload, "id_column": "Nr"}
    columns = gateway.post("/api/preview", json=asked).json()["columns"]
    assert [(it["header"], it["use"]) for it in columns] == [("Nr", "id"), ("Notiz", "other")]
    assert columns[0]["cells"] == [row["id"] for row in ROWS[:5]]

    first = started(
        gateway, sources=["upload:rows.csv"], files_of=upload, name=" Notes ", **OPTIONS
    )
    gateway.http.delete(f"{gateway.url}/api/uploads/{upload}").raise_for_status()
    assert gateway.post("/api/preview", json=asked).status_code == 404
    gateway.http.delete(f"{gateway.url}/api/uploads/{first}")  # which is a job, and stays
    second = client.rerun(first, k=2, name="Coarser", idempotency_key=first)
    assert client.rerun(first, k=2, name="Coarser", idempotency_key=first).id == second.id
    status = client.wait(first)
    assert (status.name, status.rerun_of, status.counts.clusters) == ("Notes", None, 3)
    client.delete(first)
    status = client.wait(second.id)
    assert (status.name, status.rerun_of, status.counts.clusters) == ("Coarser", first, 2)

    command = ["submit", "--gateway", gateway.url, "--rerun", second.id, "-k", 4, "--name", "Finer"]
    done = mediakin_command(*command, env={"MEDIAKIN_TOKEN": gateway.token})
    assert done.returncode == 0, done.stderr
    third = client.status(done.stdout.split()[1])
    assert (third.name, third.counts.objects, third.counts.clusters) == ("Finer", 12, 4)
    client.delete(third.id)
    assert gateway.post("/api/preview", json=asked | {"files_of": second.id}).ok

    client.remove(second.id, [ROWS[0]["id"]])
    with pytest.raises(GatewayError, match="Objects were removed"):
        client.rerun(second.id)


def test_an_addition_is_run_again_on_its_own_base(gateway, finished):
    base, client = finished.rpartition("/")[2], gateway.client
    upload = uploaded(gateway, {"more.csv": "Notiz\nA comet\n"})
    failed = gateway.ended(started(gateway, sources=["upload:"], files_of=upload, add_to=base))
    assert "Choose the columns" in failed.error
    status = client.wait(client.rerun(failed.id, text_columns="Notiz").id)
    assert (status.add_to, status.counts.added, status.counts.objects) == (base, 1, 19)


@pytest.mark.parametrize(
    ("path", "asked", "code", "words"),
    [
        ("preview", {"source": "upload:rows.csv"}, 422, "files_of"),
        ("preview", {"source": "upload:../spec.json", "files_of": True}, 422, "name a file"),
        ("preview", {"source": "upload:other.csv", "files_of": True}, 422, "no file 'other.csv'"),
        ("preview", {"source": "upload:old.xls", "files_of": True}, 422, "save it as xlsx"),
        ("preview", {"source": "../gateway.log"}, 403, "outside"),
        ("jobs", {"sources": ["upload:other.csv"], "files_of": True}, 422, "'other.csv'"),
        ("jobs", {"sources": ["upload:"], "files_of": "0" * 24}, 404, "Upload them again"),
        ("jobs", {"sources": ["upload:"], "files_of": "../states"}, 404, "no job"),
        ("jobs", {"sources": ["upload:"], "files_of": True, "name": "x" * 201}, 422, "200"),
    ],
)
def test_refusals_name_their_cause_and_leave_nothing(gateway, path, asked, code, words):
    upload = uploaded(gateway, {"rows.csv": TABLE, "old.xls": b"\xd0\xcf\x11\xe0"})
    before = set((gateway.store / "jobs").iterdir())
    own = {"files_of": upload} if asked.get("files_of") is True else {}
    answer = gateway.post(f"/api/{path}", json=asked | own)
    assert (answer.status_code, words in answer.json()["detail"]) == (code, True), answer.text
    assert set((gateway.store / "jobs").iterdir()) <= before


def test_a_table_under_the_input_root_has_a_preview(gateway, manifest):
    columns = gateway.post("/api/preview", json={"source": "topics/items.jsonl"}).json()["columns"]
    assert {it["header"]: it["use"] for it in columns}["images"] == "image"


def test_any_name_gives_the_id_that_a_folder_gives(gateway, tmp_path):
    stems = ['say "hi"', "a%22b", "100%", "two\nlines", "a\ttab", "back\\\\slash\\", "\ufdd00041"]
    names = [*(f"{stem}.txt" for stem in stems), "take#1", os.fsdecode(b"caf\xe9.txt")]
    texts = dict(zip(names, (row["text"] for row in ROWS), strict=False))
    folder = write_files(tmp_path / "notes", texts)
    expected = sorted(ingest(tmp_path, folder).objects)
    job = gateway.client.wait(gateway.client.submit(folder, preset="classic", k=2).id)
    assert sorted(it.id for it in gateway.client.objects(job.id).items) == expected
    assert len(expected) == len(names)


def test_a_quote_survives_the_spelling_of_curl_and_requests(gateway):
    upload = uploaded(gateway, {'say "hi".csv': TABLE})
    asked = {"source": 'upload:say "hi".csv', "files_of": upload}
    assert gateway.post("/api/preview", json=asked).ok
