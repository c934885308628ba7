"""Whole runs through the Python interface, with the real encoders."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import mediakin
from tests.support import media
from tests.support.collections import picture, read_rows, topic_rows, write_manifest


@pytest.fixture(scope="module")
def rows_and_manifest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("topics")
    rows = topic_rows(folder)
    del rows[1]["text"], rows[14]["images"]
    rows[2]["images"] += rows[3]["images"]
    rows.append(rows[5] | {"id": "=copy", "cluster": "theirs"})
    return rows, write_manifest(folder / "objects.jsonl", rows)


@pytest.fixture(scope="module")
def folder(rows_and_manifest, tmp_path_factory):
    out = tmp_path_factory.mktemp("result")
    mediakin.run(rows_and_manifest[1], out, k=3, workers=2)
    return out


def test_topics_are_found_and_named(rows_and_manifest, folder):
    rows, result = rows_and_manifest[0], mediakin.load(folder)
    assert result.ids == [row["id"] for row in rows]
    assert adjusted_rand_score([row["topic"] for row in rows], result.labels) == 1
    assert len({cluster.name for cluster in result.clusters if cluster.name.strip()}) == 3
    label_of = dict(zip(result.ids, result.labels, strict=True))
    for cluster in result.clusters:
        assert {label_of[exemplar] for exemplar in cluster.exemplars} == {cluster.id}
        assert not {"005", "=copy"} <= set(cluster.exemplars)
    assert sum(medium.weight for medium in result.info.media.values()) == pytest.approx(1, abs=1e-3)


def test_the_files_agree_with_each_other(folder):
    rows = read_rows(folder / "assignments.csv")
    memberships = np.load(folder / "memberships.npy")
    clusters = json.loads((folder / "clusters.json").read_bytes())

    np.testing.assert_allclose(memberships.sum(axis=1), 1, atol=1e-5)
    chosen = [clusters[column] for column in memberships.argmax(axis=1)]
    assert [(row["cluster"], row["name"]) for row in rows] == [
        (str(cluster["id"]), cluster["name"]) for cluster in chosen
    ]
    assert [cluster["size"] for cluster in clusters] == [chosen.count(each) for each in clusters]
    assert (rows[1]["text_vote"], rows[14]["image_vote"]) == ("", "")
    assert rows[0]["text_vote"] == rows[0]["image_vote"] == rows[0]["cluster"]
    assert [rows[-1][key] for key in ("id", "topic", "input_cluster")] == [
        *("'=copy", "cooking", "theirs")
    ]
    np.testing.assert_array_equal(memberships[5], memberships[-1])


def test_workers_and_the_cache_change_nothing(rows_and_manifest, folder, tmp_path):
    alone = mediakin.run(rows_and_manifest[1], tmp_path / "a", k=3, workers=1, cache=False)
    cached = mediakin.run(rows_and_manifest[1], tmp_path / "b", k=3, workers=3)

    assert (alone.info.items_from_cache, cached.info.items_encoded) == (0, 0)
    for result in (alone, cached):
        np.testing.assert_array_equal(result.memberships, mediakin.load(folder).memberships)
        assert result.clusters == mediakin.load(folder).clusters


def test_another_k_encodes_nothing_again(rows_and_manifest, folder, tmp_path):
    shutil.copytree(folder, tmp_path / "moved")
    result = mediakin.run(rows_and_manifest[1], tmp_path / "moved", k=5)
    assert (len(result.clusters), result.info.items_encoded) == (5, 0)


def test_the_estimator_gives_the_pipelines_result(folder):
    result = mediakin.load(folder)
    features = [result.features("text"), result.features("image")]
    estimator = mediakin.ConsensusClustering(3, random_state=0).fit(features)
    np.testing.assert_array_equal(estimator.predict_proba(features), result.memberships)


def test_a_bad_item_costs_its_object_nothing_else(tmp_path):
    rows = topic_rows(tmp_path, per_topic=3)
    (tmp_path / "000.png").write_bytes((tmp_path / "000.png").read_bytes()[:40])
    (tmp_path / "001.png").unlink()
    rows.append({"id": "nothing", "images": ["000.png"]})

    result = mediakin.run(write_manifest(tmp_path / "rows.jsonl", rows), tmp_path / "out")

    assert result.ids == [row["id"] for row in rows[:-1]]
    assert [list(row.votes) for row in result.assignments[:2]] == [["text"], ["text"]]
    assert {skipped.id for skipped in result.skipped} == {"000", "001", "nothing"}
    assert all(skipped.reason for skipped in result.skipped)


def test_media_that_never_meet_are_kept_apart(tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    for seed in range(6):
        picture("cooking", seed).save(source / f"photo{seed}.jpg")
        (source / f"sound{seed}.mp3").write_bytes(media.sound_bytes(media.tone(300 + seed), "mp3"))

    result = mediakin.run(source, tmp_path / "out", k=2)

    assert adjusted_rand_score([name[:5] for name in result.ids], result.labels) == 1
    assert "Sounds 0.1" in {cluster.name for cluster in result.clusters}


@pytest.mark.parametrize(("texts", "clusters"), [(["one"], 1), (["the same"] * 7, 1)])
def test_the_smallest_collections_give_a_result(tmp_path, texts, clusters):
    manifest = write_manifest(tmp_path / "rows.jsonl", [{"text": text} for text in texts])
    result = mediakin.run(manifest, tmp_path / "out")
    assert result.memberships.shape == (len(texts), clusters)


def test_a_script_needs_no_main_guard(rows_and_manifest, folder, tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import sys, mediakin\nprint(mediakin.run(sys.argv[1], 'out', k=3))\n")
    printed = subprocess.check_output([sys.executable, script, rows_and_manifest[1]], cwd=tmp_path)
    assert printed.decode().strip() == "<Result: 37 objects in 3 clusters>"


def test_a_newer_format_is_refused_by_name(folder, tmp_path):
    info = json.loads((folder / "run.json").read_bytes())
    (tmp_path / "run.json").write_text(json.dumps(info | {"format_version": 999}))
    with pytest.raises(mediakin.MediakinError, match="newer mediakin"):
        mediakin.load(tmp_path)
