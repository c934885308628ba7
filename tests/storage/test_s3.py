"""An S3 server behind a link that is slow, breaks, or loses answers."""

import io
import os
import re
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.client import connection
from mediakin.client.form import Form
from mediakin.collection.originals import open_unchanged
from mediakin.objects import Item
from mediakin.pipeline.executor import run_task
from mediakin.pipeline.job import Job, JobSpec
from mediakin.pipeline.plan import LIST
from mediakin.pipeline.scheduler import UnitStoppedError
from mediakin.pipeline.task import Task
from mediakin.protocol import JobStatus
from mediakin.result.revising import revising
from mediakin.storage import buckets, lease, s3
from mediakin.storage.s3 import OutageError, UploadParts, patiently
from mediakin.storage.store import Store
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.states import Attempt, new_id
from mediakin_services.runtime.messages import TaskId
from mediakin_services.runtime.runner import Runner
from tests.support.gateway import TOKEN, Gateway, startup_environment
from tests.support.link import Link
from tests.support.services import s3_server
from tests.support.waiting import wait_until

PREFIXES = count()
QUICK = """
from mediakin.storage import s3
s3.PAUSE_SECONDS = 0.02
"""
QUICK_GATEWAY = f"""{QUICK}
from mediakin_services.gateway import bodies
bodies.SILENCE_SECONDS = 1.5
"""


@pytest.fixture(scope="module")
def shared_link(tmp_path_factory):
    with (
        s3_server(tmp_path_factory.mktemp("s3"), "linked") as env,
        Link(env["AWS_ENDPOINT_URL"]) as link,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, value in (env | {"AWS_ENDPOINT_URL": link.url}).items():
            patch.setenv(name, value)
        yield link


@pytest.fixture
def link(shared_link, monkeypatch):
    monkeypatch.setattr(s3, "PAUSE_SECONDS", 0.02)
    yield shared_link
    shared_link.mend()


@pytest.fixture
def store(link):
    return Store(f"s3://linked/{next(PREFIXES)}")


def through_outage(link, fault, action, refusals=30):
    """The outage lasts for more requests than the client repeats by itself."""
    link.fault, link.refused = fault, 0
    with ThreadPoolExecutor() as threads:
        outcome = threads.submit(action)
        wait_until(lambda: link.refused >= refusals or outcome.done())
        link.fault = None
        return outcome.result()


@pytest.mark.parametrize("fault", ["reset", "busy"])
def test_a_patient_write_outlasts_an_outage_and_sends_all_of_its_file(link, store, fault):
    through_outage(link, fault, patiently()(lambda: store.write("key", io.BytesIO(b"whole"))))
    assert store.read("key") == b"whole"


@pytest.mark.parametrize("read", [Store.read, lambda store, key: store.open(key).read()])
def test_a_download_that_breaks_off_comes_whole(link, store, read):
    store.write("key", content := os.urandom(500_000))
    link.breaks_after = 200_000
    with ThreadPoolExecutor() as threads:
        outcome = threads.submit(patiently()(read), store, "key")
        wait_until(lambda: link.refused >= 20 or outcome.done())
        assert link.refused
        link.mend()
        assert outcome.result() == content


def test_patience_has_an_end(link, store, monkeypatch):
    monkeypatch.setattr(s3, "PATIENCE_SECONDS", 0)
    link.fault = "busy"
    with patiently(), pytest.raises(OutageError, match="503 Service Unavailable"):
        store.keys()


def test_after_one_has_met_silence_others_fail_without_asking(link, store, monkeypatch):
    monkeypatch.setattr(s3, "SILENCE_SECONDS", 0.3)
    monkeypatch.setattr(s3, "PAUSE_SECONDS", 600)
    link.fault = "silent"
    for _ in range(5):
        with pytest.raises(OutageError, match="silent"):
            store.exists("key")
    assert link.refused <= 1


def test_a_short_outage_at_the_first_request_to_an_input_bucket_is_waited_for(link, monkeypatch):
    monkeypatch.setattr(s3.Bucket, "any_answered", False)
    listing = patiently()(lambda: buckets.versions("s3://linked/absent/**"))
    assert through_outage(link, "reset", listing) == {}


def test_an_input_bucket_is_waited_for_long_only_once_the_server_has_answered(link, monkeypatch):
    monkeypatch.setattr(s3, "FIRST_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(s3.Bucket, "any_answered", False)
    listing = patiently()(lambda: buckets.versions("s3://linked/absent/**"))
    with pytest.raises(OutageError):
        through_outage(link, "reset", listing)
    assert through_outage(link, "busy", listing) == {}
    assert through_outage(link, "reset", listing) == {}


def test_an_outage_does_not_pass_for_a_missing_original(link, store):
    link.fault = "reset"
    with pytest.raises(OutageError):
        open_unchanged(Item("image", "a.png", "digest", key="uploads/a.png"), store)


def test_a_body_may_take_longer_than_silence_may_last(link, store, monkeypatch):
    monkeypatch.setattr(s3, "SILENCE_SECONDS", 0.25)
    monkeypatch.setattr(s3, "PATIENCE_SECONDS", 30)
    content, link.bytes_a_second = os.urandom(2_500_000), 2_500_000
    with patiently():  # a busy machine may fall silent too
        store.write("key", content)
        with buckets.open_object(f"{store.location}key") as file:
            assert file.read() == content


@given(st.integers(0, 5 << 40))
def test_any_object_that_s3_allows_fits_in_its_parts(size):
    parts = UploadParts.of(size)
    assert 5 << 20 <= parts.size <= 5 << 30
    assert size <= 10_000 * parts.size


def test_parts_grow_with_the_file(store, monkeypatch):
    monkeypatch.setattr(s3, "MOST_PARTS", 2)
    store.write("key", bytes(2 * s3.PART_BYTES + 1))
    assert store.version("key").endswith('-2"')


def append(store, letter):
    with revising(store) as revised:
        revised.write("word", revised.read("word") + letter)


def test_a_revision_counts_once_when_every_conditional_write_loses_its_answer(link, store):
    store.write("word", b"a")
    writes = count()
    link.loses_answer = lambda sent: (
        sent.startswith(b"PUT") and b"-match: " in sent and next(writes) % 2 == 0
    )
    append(store, b"b")
    append(store, b"c")
    assert store.read("word") == b"abc"
    assert next(writes) >= 20


def test_a_holder_keeps_the_lease_when_a_write_that_failed_had_landed(link, store):
    holder = lease.Lease(store, "lease")
    with holder.held():

        def land_and_break(sent):
            if sent.endswith(b"}"):
                link.fault = "reset"
            return True

        link.loses_answer = land_and_break
        with pytest.raises(OutageError):
            holder.set_note(b"first")
        link.mend()
        with patiently():
            assert holder.set_note(b"second")


@pytest.mark.parametrize("lands", [True, False])
def test_a_writer_that_was_cut_off_at_its_commit_learns_what_came_of_it(store, monkeypatch, lands):
    monkeypatch.setattr(lease, "SILENCE_SECONDS", 0.2)
    monkeypatch.setattr(lease.Lease, "_renew", lambda *_: None)
    store.write("word", b"a")
    write_if = Store.write_if

    def cut_off(target, key, content, version):
        if b'"note":""' in content:
            return write_if(target, key, content, version)
        monkeypatch.setattr(Store, "write_if", write_if)
        if lands:
            write_if(target, key, content, version)
        monkeypatch.setattr("mediakin.result.revising._queues", {})  # as in another process
        append(store, b"c")
        return write_if(target, key, content, version)

    monkeypatch.setattr(Store, "write_if", cut_off)
    with nullcontext() if lands else pytest.raises(lease.LeaseLostError):
        append(store, b"b")
    assert store.read("word") == (b"abc" if lands else b"ac")
    assert store.keys() == [".mediakin-unfinished/lease", "word"]


def test_a_unit_waits_for_the_store_or_is_handed_back(link, store, tmp_path):
    registry = Registry(store)
    job_id = registry.submit(registry.reserve(), JobSpec(("upload:",))).id
    registry.job(job_id).uploads.write("a.txt", b"a red kite")
    runner, task_id = Runner(registry, look_seconds=0.5), TaskId(Attempt(job_id, 1), LIST)
    with closing(pool := runner.pool):
        pool.call(partial(exec, QUICK))
        report = through_outage(link, "reset", lambda: runner.run(task_id, False))
        assert (report.ending, report.reason) == ("done", "")

        pool.call(partial(exec, f"{QUICK}s3.PATIENCE_SECONDS = 0"))
        link.fault = "reset"
        assert runner.run(task_id, False).ending == "returned"
        # With its store in order, a job does not wait for its input without end.
        reading = Job.create(Store(tmp_path), JobSpec(("s3://linked/inputs",)))
        end = run_task(pool, Task(reading, LIST), lambda: False)
        assert (end.ending, type(end.error)) == ("failed", UnitStoppedError)

        pool.call(partial(exec, f"{QUICK}s3.PATIENCE_SECONDS = 600"))
        pool.limit_seconds = 0.1
        assert runner.run(task_id, isolate_items=True).ending == "returned"


@pytest.fixture(scope="module")
def gateway(shared_link, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gateway")
    env = {"MEDIAKIN_STORE": "s3://linked/gateway"} | startup_environment(folder, QUICK_GATEWAY)
    with Gateway(folder, env, ["--workers", "1"]) as gateway:
        yield gateway


def test_a_gateway_answers_503_in_an_outage_and_its_client_waits(link, gateway):
    link.fault = "busy"
    assert [gateway.get(path).status_code for path in ("/api/jobs", "/readyz")] == [503, 503]
    assert gateway.get("/healthz").status_code == 200
    assert through_outage(link, "busy", gateway.client.jobs, refusals=10) == []


def test_an_outage_after_an_edits_commit_delays_its_answer(link, gateway):
    """A 503 would have the sender make the edit again."""
    registry, job_id = Registry(Store("s3://linked/gateway")), new_id()
    job = Job.create(registry.job(job_id).store, JobSpec(("upload:",)))
    with zipfile.ZipFile(Path(__file__).parents[1] / "stored" / "format-2.zip") as result:
        for name in result.namelist():
            if not name.endswith("/") and not re.match(
                "data/(clips|originals|signatures|undo)", name
            ):
                job.result.write(name, result.read(name))
    given = {"sources": job.spec.sources, "options": job.spec.options, "created": datetime.now(UTC)}
    for state in ("queued", "succeeded"):
        registry.states.record(JobStatus(id=job_id, state=state, attempt=1, **given))

    def break_once_unlocked(sent):
        if b'"held":false' in sent:
            link.mend()
            link.fault = "busy"

    link.loses_answer = break_once_unlocked
    edit = {"kind": "rename", "cluster": 0, "name": "Kites"}
    answer = through_outage(
        link, None, partial(gateway.post, f"/api/jobs/{job_id}/edits", json=edit)
    )
    assert answer.status_code == 200, answer.text
    assert link.refused
    assert answer.json()[0]["name"] == "Kites"

    link.fault = "busy"  # the next request is not patient
    assert gateway.post(f"/api/jobs/{job_id}/edits", json=edit).status_code == 503
    link.mend()
    gateway.client.delete(job_id)


def test_a_stalled_upload_is_refused_and_leaves_no_file(link, gateway):
    head = f"POST /api/jobs HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {TOKEN}\r\n"
    head += "Content-Type: multipart/form-data; boundary=B\r\nContent-Length: 9000000\r\n\r\n"
    part = '--B\r\nContent-Disposition: form-data; name="files"; filename="{}"\r\n\r\n{}\r\n'
    form = part.format("whole.txt", "words") + part.format("half.txt", "x" * 2_000_000)
    stored = []
    link.loses_answer = lambda sent: stored.append(sent.startswith(b"PUT") and b"whole.txt" in sent)
    with socket.create_connection(("127.0.0.1", gateway.port), timeout=60) as sender:
        sender.sendall((head + form).encode())
        answer = sender.makefile("rb").read()  # to its end, so the gateway has hung up
    assert answer.startswith(b"HTTP/1.1 408")
    assert any(stored)
    assert Store("s3://linked/gateway/jobs").keys() == []


def test_a_client_waits_while_the_gateway_stores_its_upload(link, gateway, tmp_path, monkeypatch):
    (tmp_path / "large.txt").write_bytes(bytes(2_000_000))
    form = Form(b"{}", {"large.txt": tmp_path / "large.txt"}, lambda sent, total: None)
    monkeypatch.setattr(connection, "_TIMEOUTS", (30, 0.3))
    link.bytes_a_second = 2_500_000
    hasty = connection.Connection(gateway.url, TOKEN, patience=0)
    answer = hasty.send("POST", "/api/jobs", form, {"Content-Type": form.content_type})
    assert answer.status_code == 202
    monkeypatch.undo()
    gateway.client.delete(answer.json()["id"])
