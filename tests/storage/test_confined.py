"""Links that appear under the input root after it has been listed."""

import io
import os
import sys
import zipfile

import pytest

from mediakin.errors import BadItemError
from mediakin.options import Options
from mediakin.pipeline.job import Access, Job, JobSpec
from mediakin.pipeline.plan import ingest_steps
from mediakin.pipeline.task import run_unit
from mediakin.pipeline.units import Unit
from mediakin.storage import confined
from mediakin.storage.confined import NOT_ORDINARY, OUTSIDE, list_folder, open_under
from mediakin.storage.store import Store
from tests.support.gateway import Gateway
from tests.support.ingest import Ingested, ingest, write_files
from tests.support.media import image_bytes, scene, sound_bytes, tone

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links")
SWAPS = ["deep/in/a.txt", "deep/in", "deep"]


@pytest.fixture
def root(tmp_path):
    write_files(tmp_path / "root", {"deep/in/a.txt": "open words", "b.txt": "other words"})
    write_files(tmp_path / "outside", {"deep/in/a.txt": "private words", "deep/in/private": ""})
    return tmp_path / "root"


def swap(root, name, target):
    (root / name).rename(root.parent / "removed")
    (root / name).symlink_to(target)


@pytest.mark.parametrize("name", SWAPS)
@pytest.mark.parametrize(
    ("is_confined", "target", "text"),
    [
        (True, "outside", None),
        (True, "root/copy", "moved words"),
        (False, "outside", "private words"),
    ],
)
def test_a_link_made_after_the_listing(root, name, is_confined, target, text):
    access = Access(roots=(str(root),) if is_confined else None)
    job = Job.create(Store(root.parent / "job"), JobSpec((str(root),), Options(), access))
    receipts = {}
    for step in ingest_steps(receipts):
        for unit in step:
            receipts[unit] = run_unit(job.store, unit)
            if unit.stage == "list_sources":
                write_files(root, {"copy/deep/in/a.txt": "moved words"})
                swap(root, name, root.parent / target / name)
    result = Ingested(job)
    assert result.texts.get("deep/in/a") == text
    assert result.reasons == ({} if text else {"a.txt": OUTSIDE})


@pytest.mark.parametrize("isolate_items", [False, True])
def test_an_item_is_confined_for_the_later_stages(root, isolate_items):
    write_files(root, {"deep/c.png": image_bytes(scene(1))})
    write_files(root.parent / "outside", {"deep/c.png": image_bytes(scene(1))})
    job = ingest(root.parent, root, access=Access(roots=(str(root),))).job
    swap(root, "deep", root.parent / "outside/deep")
    run_unit(job.store, Unit.parse("image.encode.00000-000"), isolate_items)
    assert [OUTSIDE in row.reason for row in job.skipped()] == [True]


@pytest.mark.parametrize("name", SWAPS)
def test_a_link_made_between_the_check_and_the_opening_is_not_followed(root, name, monkeypatch):
    def swapping(path, roots, resolve=confined.resolve_under):
        real = resolve(path, roots)
        swap(root, name, root.parent / "outside" / name)
        return real

    monkeypatch.setattr(confined, "resolve_under", swapping)
    with pytest.raises(OSError, match=r"Not a directory|symbolic links"):
        open_under(str(root / "deep/in/a.txt"), [root])
    if name != "deep/in/a.txt":
        (root / name).unlink()
        (root.parent / "removed").rename(root / name)
        with pytest.raises(OSError, match=r"Not a directory|symbolic links"):
            list_folder(str(root / "deep/in"), [root])


def test_a_pipe_in_a_files_place_is_not_waited_for(root):
    os.mkfifo(root / "pipe")
    with pytest.raises(BadItemError, match=NOT_ORDINARY):
        open_under(str(root / "pipe"), [root])


def test_playback_and_export_stay_inside_even_for_the_same_content(tmp_path):
    sounds = {f"{name}.wav": sound_bytes(tone(200 + 300 * at)) for at, name in enumerate("abc")}
    with Gateway(tmp_path, arguments=["--workers", "1"]) as gateway:
        folder = write_files(gateway.inputs / "tones", sounds)
        job = gateway.client.wait(gateway.client.submit("server:tones", k=1).id).id
        for clip in (gateway.store / "jobs" / job / "result/data/clips").iterdir():
            clip.unlink()
        for name, place in (("a.wav", tmp_path), ("b.wav", gateway.inputs)):
            (folder / name).symlink_to((folder / name).rename(place / name))
        route = f"/api/jobs/{job}"
        played = [gateway.get(f"{route}/explorer/objects/{row}/clips/0").ok for row in range(3)]
        assert played == [False, True, True]
        shown = gateway.post(f"{route}/explorer/objects", json={"rows": [0, 1, 2]}).json()
        assert [bool(it["items"][0]["clip"]) for it in shown] == played
        with zipfile.ZipFile(io.BytesIO(gateway.get(f"{route}/export/zip").content)) as archive:
            exported = set(map(archive.read, archive.namelist()))
        assert [content in exported for content in sounds.values()] == played
