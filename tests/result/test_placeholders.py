import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import mediakin
from mediakin.result.placeholders import find_placeholders, hide_placeholders
from tests.support import media
from tests.support.collections import topic_rows, write_manifest


def hidden_rows(shared_by, without_text=()):
    rng = np.random.default_rng(0)
    features = {medium: rng.random((60, 8), np.float32) for medium in ("text", "image")}
    features["image"][:shared_by] = features["image"][0]
    features["text"][list(without_text)] = np.nan
    hide_placeholders(features, find_placeholders(features))
    return np.flatnonzero(np.isnan(features["image"][:, 0])).tolist()


def test_a_placeholder_is_hidden_except_where_it_is_all_that_an_object_has():
    assert hidden_rows(12, without_text=[0]) == list(range(1, 12))


@pytest.mark.parametrize("shared_by", [9, 40, 60])
def test_a_picture_that_few_or_most_objects_have_stays(shared_by):
    assert hidden_rows(shared_by) == []


def test_a_placeholder_makes_no_cluster(tmp_path):
    rows = topic_rows(tmp_path, per_topic=16)
    (tmp_path / "soon.jpg").write_bytes(media.image_bytes(media.scene(0), "JPEG"))
    for row in rows[::3]:
        row["images"] = ["soon.jpg"]
    manifest = write_manifest(tmp_path / "rows.jsonl", rows)

    result = mediakin.run(manifest, tmp_path / "out", k=3, workers=1)

    assert adjusted_rand_score([row["topic"] for row in rows], result.labels) == 1
