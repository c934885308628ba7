import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count

import pytest

import mediakin
from mediakin.result.revising import revising
from mediakin.storage import lease
from mediakin.storage.store import Store
from tests.support.collections import topic_rows, write_manifest
from tests.support.gateway import Gateway
from tests.support.services import s3_server

WRITER = """
import sys, mediakin
for number in range(60):
    mediakin.load(sys.argv[1]).classification.update_labels({f"{sys.argv[2]}{number}": "x"})
"""
BUCKETS = count()


@pytest.fixture(scope="module")
def aws(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as env, pytest.MonkeyPatch.context() as patch:
        for name, value in env.items():
            patch.setenv(name, value)
        yield env


@pytest.fixture
def bucket(aws, monkeypatch):
    monkeypatch.setattr(lease, "SILENCE_SECONDS", 1.5)
    store = Store(f"s3://mediakin/revising-{next(BUCKETS)}")
    for key in "abc":
        store.write(key, b"old")
    return store


def contents(store):
    return {key: store.read(key) for key in store.keys() if "/" not in key}  # noqa: SIM118


def test_processes_that_label_one_folder_are_neither_refused_nor_lost(tmp_path):
    manifest = write_manifest(tmp_path / "rows.jsonl", topic_rows(per_topic=2))
    out = mediakin.run(manifest, tmp_path / "out", workers=1).store.folder
    before = {path.name for path in out.iterdir()}

    writers = [subprocess.Popen([sys.executable, "-c", WRITER, out, name]) for name in "abc"]

    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len(mediakin.load(out).classification.labels) == len(mediakin.load(out).history) == 180
    assert {path.name for path in out.iterdir()} == before | {"user"}


def test_two_gateways_on_a_bucket_lose_no_label_and_no_name(aws, tmp_path):
    manifest = write_manifest(tmp_path / "rows.jsonl", topic_rows(per_topic=2))
    env = aws | {"MEDIAKIN_STORE": "s3://mediakin/shared"}
    with ExitStack() as stack:
        gateways = []
        for name in "ab":
            (tmp_path / name).mkdir()
            gateways.append(stack.enter_context(Gateway(tmp_path / name, env, ["--workers", "1"])))
            if name == "a":
                client = gateways[0].client
                job = client.wait(client.submit(manifest, k=3).id).id

        def write(number):
            gateway = gateways[number % 2]
            if number >= 3:
                return gateway.client.classification(job).update_labels({str(number): "x"})
            edit = {"kind": "rename", "cluster": number, "name": f"Mine {number}"}
            return gateway.post(f"/api/jobs/{job}/edits", json=edit).raise_for_status()

        with ThreadPoolExecutor(6) as threads:
            list(threads.map(write, range(18)))

        result = client.download(job, tmp_path / "out")
    assert result.classification.labels.keys() == set(map(str, range(3, 18)))
    assert [cluster.name for cluster in result.clusters] == ["Mine 0", "Mine 1", "Mine 2"]


def test_a_revision_reads_its_own_changes_and_others_see_none_until_it_ends(bucket):
    with revising(bucket) as revised:
        revised.write("a", b"new")
        revised.delete("b")
        assert contents(revised) == {"a": b"new", "c": b"old"}
        assert contents(bucket) == dict.fromkeys("abc", b"old")
    assert contents(bucket) == {"a": b"new", "c": b"old"}


def test_the_next_writer_completes_a_revision_that_was_cut_short(bucket, monkeypatch):
    write_if = Store.write_if

    def die_at_b(store, key, *arguments):
        if key == "b":
            raise KeyboardInterrupt
        return write_if(store, key, *arguments)

    def revise():
        with revising(bucket) as revised:
            for key in "abc":
                revised.write(key, b"new")

    with monkeypatch.context() as patch:
        patch.setattr(Store, "write_if", die_at_b)
        with pytest.raises(KeyboardInterrupt):
            revise()

    with revising(bucket) as revised:
        assert contents(revised) == dict.fromkeys("abc", b"new")


def test_a_holder_that_falls_silent_loses_the_lease_and_cannot_commit(bucket, monkeypatch):
    monkeypatch.setattr(lease.Lease, "_renew", lambda *_: None)
    silent, other = (lease.Lease(bucket, "lease") for _ in range(2))
    with silent.held(), other.held():
        assert (silent.set_note(b"late"), other.set_note(b"mine")) == (False, True)


def test_a_holder_that_is_alive_keeps_the_lease_however_long(bucket):
    holder, waiter = (lease.Lease(bucket, "lease") for _ in range(2))

    def note_on_getting_it():
        with waiter.held():
            return waiter.note

    with ThreadPoolExecutor() as threads:
        with holder.held():
            waiting = threads.submit(note_on_getting_it)
            with pytest.raises(TimeoutError):
                waiting.result(2 * lease.SILENCE_SECONDS)
            assert holder.set_note(b"still mine")
        assert waiting.result() == b"still mine"
