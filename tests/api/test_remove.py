"""Nothing of a removed object stays, and the others stay where they were."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mediakin
from mediakin.result.history import History
from tests.support.collections import picture, topic_rows, write_manifest
from tests.support.in_use import files, holding, in_process, write_texts
from tests.support.ingest import zip_bytes

pytestmark = pytest.mark.usefixtures(in_process.__name__)
ROWS = topic_rows(per_topic=4)


def test_no_file_holds_its_content_id_or_words(tmp_path):
    out, photos = tmp_path / "out", {}
    for name, topic in {"zq7patient": "cooking", "000": "astronomy"}.items():
        picture(topic, 7).save(photo := io.BytesIO(), "PNG")
        photos[f"{name}.png"] = photo.getvalue()
    texts = {f"{row['id']}.txt": row["text"] for row in ROWS}
    secret = {"zq7patient.txt": "Zorbulon fever needs zorbulon pills. " * 3}
    (tmp_path / "notes.zip").write_bytes(zip_bytes(texts | photos | secret))
    result = mediakin.run(tmp_path / "notes.zip", out, k=4, preset="fast")
    own = next(it for it in result.clusters if "zorbulon" in it.name.lower())
    result = result.rename(own.id, "Medical").move(["zq7patient", "001"], "Mine")
    result.classify({"zq7patient": "a", "000": "a", "004": "b", "005": "b"})
    result.give_feedback("fever", saved=["zq7patient", "002"])
    result = mediakin.add(out, write_manifest(tmp_path / "b.jsonl", [{"id": "x", "text": "Goal"}]))
    before = {row.id: row.cluster for row in result.assignments}
    with zipfile.ZipFile(next(out.rglob("thumbnails/image/*.zip"))) as pack:
        secrets = [photos["zq7patient.png"], pack.read(pack.namelist()[-1])]
    secrets.append(np.load(next(out.rglob("features/image/*.npz")))["vectors"][-1].tobytes())
    secrets.append(np.load(out / "data/search/text/vectors.npy")[-2].tobytes())
    secrets.append(np.load(out / "data/points.npy")[-2].tobytes())
    assert all(holding(secret, files(out)) for secret in secrets)
    (out / "notes.txt").write_text("My own file")
    (stale := out / ".mediakin-unfinished/job/work/base").mkdir(parents=True)
    (stale / "copy").write_text("zorbulon")

    removed = result.remove("zq7patient")

    assert [holding(secret, files(out)) for secret in secrets] == [[]] * len(secrets)
    lowered = {name: content.lower() for name, content in files(out).items()}
    assert holding(b"zorbulon", lowered) == holding(b"zq7patient", lowered) == []
    del before["zq7patient"]
    assert {row.id: row.cluster for row in removed.assignments} == before
    assert len(removed.search("fever", n=99)) == len(before)
    assert list(removed.classification.labels) == ["000", "004", "005"]
    assert (out / "notes.txt").exists()
    assert (removed.entry.kind, removed.entry.description) == ("removal", "Remove 1 object")
    with pytest.raises(mediakin.MediakinError, match="content is erased"):
        removed.undo()
    assert "Mine" not in [it.name for it in removed.undo(2).clusters]
    assert "zq7patient" not in mediakin.add(out, refit=True).ids


def test_what_a_sync_dropped_can_be_erased_and_a_wrong_request_changes_nothing(tmp_path):
    notes, out = write_texts(tmp_path / "notes", ROWS), tmp_path / "out"
    mediakin.run(notes, out, k=3)
    (notes / "000.txt").unlink()
    result = mediakin.add(out, notes, sync=True)
    before = files(out)
    for ids, cause in [(["001", "nobody"], "'nobody'"), (result.ids, "no object"), ([], "Name")]:
        with pytest.raises(mediakin.MediakinError, match=cause):
            result.remove(ids)
    assert files(out) == before

    result = result.remove([row["id"] for row in ROWS[:4]])

    assert holding(ROWS[0]["text"].encode(), files(out)) == []
    assert sorted(it.size for it in result.clusters if it.size) == [4, 4]


def test_a_split_outlasts_the_objects_that_marked_it(tmp_path, monkeypatch):
    monkeypatch.setattr("mediakin.editing.requests.ANCHORS", 1)
    table = write_manifest(tmp_path / "a.jsonl", ROWS[:8])
    result = mediakin.run(table, tmp_path / "out", k=1).split(0)
    before = {row.id: row.cluster for row in result.assignments}
    parts = History(result.store).entries[0].edit.parts

    result = result.remove(name for part in parts for name in part.anchors)

    assert {row.id: row.cluster for row in result.assignments}.items() < before.items()


def test_a_category_that_only_it_had_goes_too(tmp_path):
    frame = pd.DataFrame([*ROWS, {"id": "x", "text": "Goal", "topic": "zorbulon"}])
    result = mediakin.run(frame.astype({"topic": "category"}), tmp_path / "out").remove("x")
    assert holding(b"zorbulon", files(tmp_path / "out")) == []
    assert len(result.to_pandas().topic.cat.categories) == 3


def test_a_star_method_clusters_the_rest_again(tmp_path):
    table = write_manifest(tmp_path / "a.jsonl", ROWS)
    result = mediakin.run(table, tmp_path / "out", method="stars").remove(["000"])
    assert result.memberships.shape[0] == len(result.ids) == 11
    with pytest.raises(mediakin.MediakinError, match="cannot place new objects"):
        result.predict(table)


def test_a_frames_own_ids_and_one_columns_name_need_no_list(tmp_path):
    frame = pd.DataFrame({"id": range(100, 112), "blurb": [row["text"] for row in ROWS]})
    result = mediakin.run(frame, tmp_path / "out", text_columns="blurb").remove(frame.id[0])
    assert holding(bytes(Path.cwd()), files(tmp_path / "out")) == []
    assert result.to_pandas().id.tolist() == list(range(101, 112))
    assert {hit.id for hit in result.search(like=101, n=2)} == {"102", "103"}
