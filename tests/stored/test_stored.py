"""What a released version stored opens whole."""

import csv
import io
import json
import zipfile
from pathlib import Path

import msgspec
import numpy as np
import pytest

import mediakin
from mediakin.errors import MediakinError
from mediakin.medium import MEDIA
from mediakin.options import Options
from mediakin.result.records import FORMAT_VERSION, RunInfo
from tests.stored.make import NAME, PAGES, QUERY
from tests.support.collections import picture, write_manifest


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_result_can_be_read_searched_edited_and_added_to(version, tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name(f"format-{version}.zip")) as archive:
        archive.extractall(tmp_path / "result")
        rows = list(csv.DictReader(io.StringIO(archive.read("assignments.csv").decode())))
        memberships = np.load(io.BytesIO(archive.read("memberships.npy")))
    stored = [(row["id"], int(row["cluster"]), row["name"]) for row in rows]
    result = mediakin.load(tmp_path / "result")

    assert [(row.id, row.cluster, row.name) for row in result.assignments] == stored
    assert (len(stored), result.clusters[0].name, len(result.info.additions)) == (PAGES, NAME, 1)
    assert sorted(it.kind for it in result.history) == ["addition", "labels", "rename", "split"]
    assert all(np.isfinite(result.features(medium)).any() for medium in MEDIA)
    assert len(result.search(QUERY, n=3)) == 3
    assert len(result.classification.labels) == PAGES - 2

    manifest = write_manifest(tmp_path / "more.jsonl", [{"id": "new", "text": QUERY}])
    result = mediakin.add(tmp_path / "result", manifest, workers=1)
    assert [(row.id, row.cluster, row.name) for row in result.assignments[:-1]] == stored
    assert result.search(rows[0]["id"])[0].matched_in == "id"  # it has gained the index of words
    np.testing.assert_allclose(result.memberships[:-1], memberships, atol=1e-5)
    edits = [it.id for it in result.history if it.kind in ("rename", "split")]
    assert NAME not in {it.name for it in result.undo().undo(edits[1]).undo(edits[0]).clusters}
    assert [row.id for row in result.assignments] == [row[0] for row in stored]

    refitted = mediakin.add(result.redo().redo().store.folder, refit=True, k=7, workers=1)
    assert NAME in {name for it in refitted.clusters for name in it.name.split(" + ")}
    assert len(refitted.classification.labels) == PAGES - 2


@pytest.fixture
def format_1(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        archive.extractall(tmp_path / "result")
    return tmp_path / "result"


@pytest.mark.parametrize("change", ["rename", "merge", "add"])
def test_the_default_of_format_1_is_fast_before_and_after_a_change(format_1, tmp_path, change):
    result = mediakin.load(format_1)
    assert result.info.options.preset == "fast"
    if change == "add":
        picture("astronomy", 0).save(tmp_path / "new.png")
        with pytest.raises(MediakinError, match="features of the preset fast"):
            mediakin.add(format_1, tmp_path / "new.png", preset="default")
        mediakin.add(format_1, tmp_path / "new.png", preset="fast", workers=1)
    elif change == "merge":
        result.merge([cluster.id for cluster in result.clusters[:2]])
    else:
        result.rename(0, "Another name")
    info = json.loads((format_1 / "run.json").read_bytes())
    assert (info["format_version"], info["options"]["preset"]) == (FORMAT_VERSION, "fast")
    assert info["media"]["image"]["encoder"] == "dinov2"
    assert mediakin.load(format_1).undo().info.options.preset == "fast"


def test_the_best_of_format_1_derives_no_text(format_1):
    info = json.loads((format_1 / "run.json").read_bytes()) | {"options": {"preset": "best"}}
    expected = Options(preset="best", transcribe=False, read_scans=False)
    assert msgspec.convert(info, RunInfo).options == expected
