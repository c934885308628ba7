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


def shop():
    """Five kinds of goods, in rows 0 to 19, 20 to 39 and so on, and a picture that shows none."""
    rng = np.random.default_rng(0)
    kinds = {medium: rng.normal(size=(5, 64)).repeat(20, axis=0) for medium in ("text", "image")}
    goods = {medium: np.float32(it + rng.normal(size=it.shape)) for medium, it in kinds.items()}
    return goods, rng.normal(size=64)


@pytest.mark.parametrize("rows", [[0, 20, 40], [0, 1, 20, 21], [0, 1, 2, 3]])
def test_a_few_uses_make_a_placeholder_of_a_picture_that_does_not_fit_its_texts(rows):
    features, unrelated = shop()
    features["image"][rows] = unrelated
    assert len(find_placeholders(features)) == 1


def test_listings_of_one_kind_keep_a_photo_of_that_kind():
    features, _ = shop()
    features["image"][:5] = features["image"][0]
    assert not len(find_placeholders(features))


@pytest.mark.parametrize("sizes", [4, 12])
def test_the_sizes_of_one_unusual_product_keep_its_photo(sizes):
    features, unrelated = shop()
    features["image"][:sizes] = unrelated
    features["text"][:sizes] = features["text"][:sizes] / 4 + unrelated[::-1]
    assert not len(find_placeholders(features))


@pytest.mark.parametrize("per_topic", [5, 16])
def test_a_placeholder_makes_no_cluster(tmp_path, per_topic):
    rows = topic_rows(tmp_path, per_topic)
    (tmp_path / "soon.jpg").write_bytes(media.image_bytes(media.scene(0), "JPEG"))
    for row in rows[::3]:
        row["images"] = ["soon.jpg"]
    manifest = write_manifest(tmp_path / "rows.jsonl", rows)

    result = mediakin.run(manifest, tmp_path / "out", k=3, workers=1, preset="fast")

    assert adjusted_rand_score([row["topic"] for row in rows], result.labels) == 1
