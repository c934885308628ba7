import json
import signal
import subprocess

import numpy as np
import pytest

import mediakin
from mediakin.result.folder import OutputFolder
from tests.support.collections import (
    MEDIAKIN,
    mediakin_command,
    picture,
    topic_rows,
    write_manifest,
)
from tests.support.faults import crash_on_opening
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("topics")
    return write_manifest(folder / "objects.jsonl", topic_rows(folder, per_topic=4))


def test_a_run_shows_its_stages_and_its_clusters(manifest, tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit('shadowed')")
    ran = mediakin_command("run", manifest, "--out", "out", "-k", 3, cwd=tmp_path)

    assert ran.returncode == 0, ran.stderr
    assert "image: encode 1/1" in ran.stderr
    assert "12 objects in 3 clusters" in ran.stdout
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        *("assignments.csv", "clusters.json", "data", "hierarchy.json", "memberships.npy"),
        *("report.html", "run.json", "skipped.csv"),
    }


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["-k", "0"], "k must be at least 1"),
        (["-k", "99"], "99"),
        (["-k", "few"], "'few'"),
        (["--workers", "0"], "workers"),
        (["--weight", "smell=1"], "smell"),
        (["--weight", "text=0", "--weight", "image=0"], "weight 0"),
        (["--colour"], "--colour"),
        (["no-such-folder"], "no-such-folder"),
    ],
)
def test_a_bad_command_gets_one_line_and_leaves_nothing(manifest, tmp_path, arguments, named):
    ran = mediakin_command("run", manifest, "--out", tmp_path / "out", *arguments)

    assert ran.returncode in (1, 2)
    assert "Traceback" not in ran.stderr
    assert ran.stderr.splitlines()[-1].startswith("mediakin: ")
    assert named in ran.stderr.splitlines()[-1]
    assert not (tmp_path / "out").exists()


def test_a_failed_run_keeps_the_earlier_result(manifest, tmp_path):
    before = mediakin.run(manifest, tmp_path, k=3).memberships
    assert mediakin_command("run", manifest, "--out", tmp_path, "-k", 99).returncode == 1
    np.testing.assert_array_equal(mediakin.load(tmp_path).memberships, before)


@pytest.mark.parametrize("within", [None, "_encode_item"])
def test_an_item_that_crashes_its_process_is_skipped_by_name(manifest, tmp_path, within):
    env = crash_on_opening("005.png", tmp_path / "site", within)
    ran = mediakin_command("run", manifest, "--out", tmp_path / "out", "--no-cache", env=env)

    assert ran.returncode == 0, ran.stderr
    result = mediakin.load(tmp_path / "out")
    assert len(result.ids) == 12
    [skipped] = result.skipped
    assert (skipped.id, skipped.source[-7:]) == ("005", "005.png")
    assert "crashed" in skipped.reason
    assert skipped.reason in ran.stdout


def interrupted_run(source, out, how, *options):
    """Stop a run once it has encoded its pictures, and return that unit's receipt."""
    command = [MEDIAKIN, "run", source, "--out", out, "-k", "3", "--no-cache", "--workers", "1"]
    receipts = OutputFolder(out).workspace / "receipts"
    with subprocess.Popen([*command, *options], stderr=subprocess.PIPE, text=True) as process:
        receipt = receipts / "image.encode.00000-000"
        wait_until(lambda: receipt.exists() or process.poll() is not None)
        process.send_signal(how)
        assert "Traceback" not in process.communicate()[1]
    assert not (out / "run.json").exists()
    return json.loads(receipt.read_bytes())


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_resumes(manifest, tmp_path, how):
    receipt = interrupted_run(manifest, tmp_path / "out", how)
    resumed = mediakin.run(manifest, tmp_path / "out", k=3, cache=False)

    assert resumed.info.seconds["image.encode"] == round(receipt["seconds"], 4)
    whole = mediakin.run(manifest, tmp_path / "whole", k=3)
    np.testing.assert_array_equal(resumed.memberships, whole.memberships)


@pytest.mark.parametrize("preset", ["default", "fast"])
def test_a_run_that_the_first_release_began_resumes_as_fast(manifest, tmp_path, preset):
    receipt = interrupted_run(manifest, tmp_path, signal.SIGKILL, "--preset", "fast")
    path = OutputFolder(tmp_path).workspace / "spec.json"
    spec = json.loads(path.read_bytes())
    del spec["version"], spec["options"]["preset"]
    path.write_text(json.dumps(spec), encoding="utf-8")

    info = mediakin.run(manifest, tmp_path, k=3, cache=False, preset=preset, workers=1).info

    assert info.seconds["image.encode"] == round(receipt["seconds"], 4)
    assert (info.options.preset, info.media["image"].encoder) == ("fast", "dinov2")


def test_a_run_starts_again_if_its_files_changed_meanwhile(tmp_path):
    manifest = write_manifest(tmp_path / "in/rows.jsonl", topic_rows(tmp_path / "in", per_topic=4))
    interrupted_run(manifest, tmp_path / "out", signal.SIGKILL)
    picture("astronomy", 99).save(tmp_path / "in/000.png")

    resumed = mediakin.run(manifest, tmp_path / "out", k=3, cache=False)
    whole = mediakin.run(manifest, tmp_path / "whole", k=3)
    np.testing.assert_array_equal(resumed.features("image"), whole.features("image"))
