"""A prediction is where an addition would place the objects, and changes nothing."""

import json
import random
import shutil

import numpy as np
import pandas as pd
import pytest

import mediakin
from tests.support.collections import mediakin_command, topic_rows, write_manifest
from tests.support.in_use import files, in_process

pytestmark = pytest.mark.usefixtures(in_process.__name__)


def assert_as_added(result, source, folder):
    before = files(result.store.folder)
    predicted = result.predict(source)
    assert files(result.store.folder) == before

    added = mediakin.add(shutil.copytree(result.store.folder, folder), source)

    fields = ("id", "cluster", "name", "confidence", "typicality", "fits_nowhere", "disagreement")
    rows = added.assignments[-len(predicted) :]
    for mine, row, shares in zip(predicted, rows, added.memberships[-len(rows) :], strict=True):
        assert [getattr(mine, name) for name in fields] == [getattr(row, name) for name in fields]
        own = [mine.memberships.get(cluster.id, 0) for cluster in added.clusters]
        assert own == np.round(shares.astype(float), 4).tolist()


@pytest.fixture(scope="module")
def listings(tmp_path_factory, in_process):
    """A result of texts with pictures, and a manifest of other such objects."""
    folder = tmp_path_factory.mktemp("listings")
    rows = topic_rows(folder, per_topic=8)
    fitted = write_manifest(folder / "fitted.jsonl", [row for row in rows if int(row["id"]) % 4])
    later = [*rows[::4], {"id": "words", "text": "Tax forms"}, {"id": "look", "image": "001.png"}]
    mediakin.run(fitted, folder / "out", k=3, preset="fast")
    return folder / "out", write_manifest(folder / "later.jsonl", later)


@pytest.mark.parametrize("seed", range(3))
def test_whatever_the_edits(listings, tmp_path, seed):
    rng, result = random.Random(seed), mediakin.load(shutil.copytree(listings[0], tmp_path / "out"))
    result.predict(listings[1])  # what this loads must not outlast the edits

    def any_id():
        return rng.choice(result.clusters).id

    def members(cluster):
        return [row.id for row in result.assignments if row.cluster == cluster]

    edits = [
        lambda: result.rename(any_id(), "Mine"),
        lambda: result.split(max(result.clusters, key=lambda it: it.size).id),
        lambda: result.merge(it.id for it in rng.sample(result.clusters, 2)),
        lambda: result.move(members(any_id()), "Moved"),
        lambda: result.move(rng.sample(result.ids, 2), any_id()),
    ]
    if seed == 2:
        result.take_level(len(result.hierarchy) - 1)
    for edit in rng.sample(edits, len(edits)):
        edit()
    assert_as_added(result, listings[1], tmp_path / "added")


@pytest.mark.parametrize("options", [{"preset": "classic"}, {"method": "vote"}])
def test_by_other_features_and_methods_and_the_columns_of_the_run(tmp_path, options):
    rows = [{"key": row["id"], "story": row["text"]} for row in topic_rows(per_topic=6)]
    table = write_manifest(tmp_path / "a.jsonl", rows[::2])
    columns = {"id_column": "key", "text_columns": ["story"]}
    result = mediakin.run(table, tmp_path / "out", k=3, **columns, **options)
    assert_as_added(result, write_manifest(tmp_path / "b.jsonl", rows[1::2]), tmp_path / "added")


def test_texts_and_frames_are_placed_in_their_order(listings):
    result = mediakin.load(listings[0])
    football, cooking = (result.assignments[result.ids.index(it)].cluster for it in ("009", "001"))
    texts = ["The striker scored a goal.", "Bake the bread with butter."]
    assert [it.cluster for it in result.predict(texts)] == [football, cooking]
    frame = pd.DataFrame({"text": [texts[0], None, texts[1]], "price": [1, 2, 3]})
    assert [it.cluster for it in result.predict(frame)] == [football, None, cooking]


def test_what_cannot_be_used_keeps_its_place_and_says_why(listings, tmp_path):
    rows = [{"id": "a", "image": "no.png"}, {"id": "b", "text": "A goal", "image": "no.png"}]
    table = write_manifest(tmp_path / "rows.jsonl", rows)

    done = mediakin_command("predict", listings[0], table, "--json", "--workers", 1)

    unusable, partial = json.loads(done.stdout)
    assert (unusable["id"], unusable["cluster"], partial["id"]) == ("a", None, "b")
    assert partial["name"] in [it.name for it in mediakin.load(listings[0]).clusters]
    assert "no.png: was not found" in partial["skipped"][0]
    assert "no.png: was not found" in done.stderr
    with pytest.raises(mediakin.MediakinError, match="was not found"):
        mediakin.load(listings[0]).predict(write_manifest(table, rows[:1]))


def test_rows_that_share_an_id_each_get_their_answer(listings):
    frame = pd.DataFrame({"id": [7, 7], "text": ["The comet is bright.", "A late goal."]})
    first, second = mediakin.load(listings[0]).predict(frame)
    assert (first.id, first.skipped, second.source) == ("7", (), "DataFrame, row 2")
    assert first.cluster != second.cluster
