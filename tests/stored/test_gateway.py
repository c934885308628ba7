"""A gateway takes over the store of a released version, with the jobs that were under way."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from mediakin.storage.store import Store
from mediakin_services.jobs.registry import Registry
from tests.stored.make_gateway import ILLUSTRATED, LABELS, NAME, ROWS, VERSION, submit
from tests.support.collections import read_rows
from tests.support.gateway import Gateway

# For each unfinished job, a stage that it had finished and the one at which it was cut off.
CUT_BETWEEN = {
    "encoding": ("image.encode.", "text.encode."),
    "addition": ("separator.survey.", "text.encode."),
    "classic": ("separator.survey.", "image.fit_encoder."),
    "pages": ("separator.gather_pages.", "separator.read_pages."),
    "training": ("classifier.select.", "classifier.predict."),
}


@pytest.fixture(scope="module", params=range(1, VERSION + 1))
def stored(request, tmp_path_factory):
    """The archive's files, which no gateway touches."""
    folder = tmp_path_factory.mktemp(f"stored-{request.param}", numbered=False)
    with zipfile.ZipFile(Path(__file__).with_name(f"gateway-{request.param}.zip")) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def jobs(stored):
    return json.loads((stored / "jobs.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def gateway(stored, jobs, tmp_path_factory):
    """Once the jobs have ended, so that no test reads a result while the training writes to it."""
    gateway = Gateway(tmp_path_factory.mktemp("gateway"))
    shutil.copytree(stored / "store", gateway.store)
    with gateway:
        for job in jobs.values():
            gateway.ended(job)
        yield gateway


def receipts(store, job):
    return {path.name: path.read_bytes() for path in (store / "jobs" / job / "receipts").iterdir()}


def placed(result):
    return [(row.id, row.cluster, row.name) for row in result.assignments]


def test_every_job_is_listed(gateway, jobs):
    assert {status.id for status in gateway.client.jobs()} >= set(jobs.values())


def test_a_finished_job_opens_whole(gateway, stored, jobs, tmp_path):
    job, client = jobs["finished"], gateway.client
    clusters = gateway.get(f"/api/jobs/{job}/clusters").json()["items"]
    assert client.status(job).state == "succeeded"
    assert ([cluster["size"] for cluster in clusters], clusters[0]["name"]) == ([5, 4, 3], NAME)
    assert client.classification(job).labels == LABELS

    searcher, photo = client.searcher(job), stored / "inputs" / "rows" / f"{ILLUSTRATED[1]}.png"
    assert searcher.search(ROWS[-1]["text"], n=1)[0].id == ROWS[-1]["id"]
    assert searcher.search(files=photo, n=1)[0].id == ILLUSTRATED[1]

    result, before = client.download(job, tmp_path / "out"), stored / "store/jobs" / job / "result"
    rows = read_rows(before / "assignments.csv")
    assert placed(result) == [(row["id"], int(row["cluster"]), row["name"]) for row in rows]
    np.testing.assert_array_equal(result.memberships, np.load(before / "memberships.npy"))
    assert result.info.media["image"].objects == len(ILLUSTRATED)
    assert result.classification.labels == LABELS
    [renaming] = (entry.id for entry in result.history if entry.kind == "rename")
    assert NAME not in {cluster.name for cluster in result.undo(renaming).clusters}


@pytest.mark.parametrize("kind", CUT_BETWEEN)
def test_an_unfinished_job_goes_on_from_its_finished_units(gateway, stored, jobs, kind):
    gateway.client.wait(jobs[kind])
    before, after = (receipts(store, jobs[kind]) for store in (stored / "store", gateway.store))
    done, cut_off = CUT_BETWEEN[kind]
    assert any(name.startswith(done) for name in before)
    assert not any(name.startswith(cut_off) for name in before)
    # A receipt holds the seconds that its unit took, so a second run would change it.
    assert after.items() > before.items()


@pytest.mark.parametrize("kind", ["encoding", "addition", "classic", "pages"])
def test_a_resumed_job_gives_what_a_fresh_one_does(gateway, stored, jobs, kind, tmp_path):
    client = gateway.client
    preset = "fast" if stored.name == "stored-1" else "default"
    again = submit(client, stored / "inputs", kind, jobs["finished"], preset)
    resumed, fresh = (
        client.download(client.wait(job).id, tmp_path / job) for job in (jobs[kind], again)
    )
    assert placed(resumed) == placed(fresh)
    assert resumed.info.options.preset == fresh.info.options.preset
    assert (resumed.skipped, resumed.info.media.keys()) == ([], fresh.info.media.keys())
    # The stored features may come from another kind of processor.
    np.testing.assert_allclose(resumed.memberships, fresh.memberships, atol=0.05)


def test_a_resumed_addition_keeps_the_clusters_and_the_typed_name(gateway, jobs, tmp_path):
    base, grown = (
        gateway.client.download(gateway.client.wait(jobs[kind]).id, tmp_path / kind)
        for kind in ("finished", "addition")
    )
    assert placed(grown) == [*placed(base), ("new", 0, NAME)]


def test_a_resumed_training_predicts_what_a_fresh_one_does(gateway, jobs):
    gateway.client.wait(jobs["training"])
    remote = gateway.client.classification(jobs["finished"])
    resumed = {entry.id: entry.label for entry in remote.predictions}
    assert resumed == {row["id"]: row["topic"] for row in ROWS if row["id"] not in LABELS}
    assert remote.report.current

    gateway.client.wait(remote.train().id)
    assert {entry.id: entry.label for entry in remote.predictions} == resumed


def test_an_unfinished_addition_keeps_its_originals_when_its_base_goes(stored, jobs, tmp_path):
    gateway = Gateway(tmp_path)
    shutil.copytree(stored / "store", gateway.store)
    registry = Registry(Store(gateway.store))
    for job in set(jobs.values()) - {jobs["addition"]}:
        registry.delete(job)
    with gateway:
        gateway.client.wait(jobs["addition"])
        content = gateway.get(f"/api/jobs/{jobs['addition']}/export/zip").content
    archive = zipfile.ZipFile(io.BytesIO(content))
    pictures = {archive.read(name) for name in archive.namelist() if not name.endswith(".txt")}
    assert pictures == {path.read_bytes() for path in stored.glob("inputs/rows/*.png")}
