"""What a released version stored opens whole."""

import csv
import io
import zipfile
from pathlib import Path

import numpy as np
import pytest

import mediakin
from mediakin.medium import MEDIA
from mediakin.result.records import FORMAT_VERSION
from tests.stored.make import NAME, PAGES, QUERY
from tests.support.collections import write_manifest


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
    assert all(np.isfinite(result.features(medium)).any() for medium in MEDIA)
    assert len(result.search(QUERY, n=3)) == 3
    assert len(result.classification.labels) == PAGES - 2

    manifest = write_manifest(tmp_path / "more.jsonl", [{"id": "new", "text": QUERY}])
    result = mediakin.add(tmp_path / "result", manifest, workers=1)
    assert [(row.id, row.cluster, row.name) for row in result.assignments[:-1]] == stored
    np.testing.assert_allclose(result.memberships[:-1], memberships, atol=1e-5)
    assert NAME not in {cluster.name for cluster in result.undo().undo().clusters}
