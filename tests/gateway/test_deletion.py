"""Deleting a job takes no originals from the jobs that were added to it."""

import io
import shutil
import zipfile
from contextlib import ExitStack

import pytest

from mediakin.storage.store import Store
from tests.support.gateway import Gateway
from tests.support.ingest import write_files
from tests.support.media import sound_bytes, tone
from tests.support.services import StoreFaults, s3_server

SOUNDS = {name: sound_bytes(tone(200 + 150 * at)) for at, name in enumerate("abcdef")}


@pytest.fixture(params=["folder", "bucket"])
def served(request, tmp_path, monkeypatch):
    """A gateway, its store, and a way to hold a job at one of its writes."""
    faults, location = StoreFaults(tmp_path / "faults"), str(tmp_path / "store")
    with ExitStack() as stack:
        if request.param == "bucket":
            location = f"s3://mediakin/{tmp_path.name}"
            for name, value in stack.enter_context(s3_server(tmp_path)).items():
                monkeypatch.setenv(name, value)
        env = faults.env | {"MEDIAKIN_STORE": location}
        with Gateway(tmp_path, env, ["--workers", "1"]) as gateway:
            yield gateway, Store(location) / "jobs", faults


def sounds(folder, names):
    return write_files(folder, {f"{name} #%.wav": SOUNDS[name] for name in names})


def exported(gateway, job):
    archive = zipfile.ZipFile(io.BytesIO(gateway.get(f"/api/jobs/{job}/export/zip").content))
    return sorted(map(archive.read, archive.namelist()))


def test_a_chain_of_additions_outlasts_the_jobs_that_it_grew_from(served, tmp_path):
    gateway, jobs, faults = served
    client = gateway.client
    packed = shutil.make_archive(tmp_path / "packed", "zip", sounds(tmp_path / "zipped", "c"))
    first = client.wait(client.submit([sounds(tmp_path / "one", "ab"), packed], k=1).id).id
    second = client.wait(client.submit(sounds(tmp_path / "two", "de"), add_to=first).id).id
    faults.hold("receipts/separator.survey")
    third = client.submit(sounds(tmp_path / "three", "f"), add_to=second).id
    faults.next_held()
    client.delete(first)
    client.delete(second)
    faults.clear()
    client.wait(third)

    assert exported(gateway, third) == sorted(SOUNDS.values())
    (jobs / third / "result" / "data" / "clips").clear()
    for row in range(len(SOUNDS)):
        assert gateway.get(f"/api/jobs/{third}/explorer/objects/{row}/clips/0").status_code == 200
    left = [(jobs / first).read(key) for key in (jobs / first).keys() if key != "spec.json"]  # noqa: SIM118
    assert left == [SOUNDS["a"], SOUNDS["b"]]

    client.delete(third)
    assert jobs.keys() == []


def test_files_that_were_sent_again_are_freed(gateway, tmp_path):
    client, folder = gateway.client, sounds(tmp_path / "tones", "ab")
    first = client.wait(client.submit(folder, k=1).id).id
    second = client.wait(client.submit(folder, add_to=first).id).id
    client.delete(first)
    assert Store(gateway.store / "jobs" / first).keys() == ["spec.json"]
    assert set(exported(gateway, second)) == {SOUNDS["a"], SOUNDS["b"]}
