"""The user's own vectors, from a table's column or an array to everything that a result does."""

import json

import numpy as np
import pandas as pd
import pytest

import mediakin
from mediakin.errors import MediakinError
from tests.support.collections import topic_rows, write_manifest
from tests.support.embeddings import grouped_vectors, same_partition

TOPICS = ["sourdough bread", "sailing boats", "steam trains"]
GROUPS = np.arange(90) % 3
VECTORS = grouped_vectors(GROUPS, 24)


@pytest.fixture(scope="module")
def table():
    texts = [f"Note {row} is about {TOPICS[group]}." for row, group in enumerate(GROUPS)]
    ids = [f"n{row}" for row in range(len(GROUPS))]
    return pd.DataFrame({"id": ids, "text": texts, "vec": list(VECTORS), "group": GROUPS})


@pytest.fixture(scope="module")
def result(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors")
    without = pd.DataFrame({"id": ["bare"], "text": ["It has no vector."]})
    pd.concat([table[:75], without], ignore_index=True).to_parquet(folder / "notes.parquet")
    source = folder / "notes.parquet"
    return mediakin.run(source, folder / "out", embedding_columns=["vec"], workers=1)


def test_vectors_make_the_clusters_and_texts_name_them(result):
    assert same_partition(result.labels, GROUPS[:75])
    np.testing.assert_array_equal(result.features("embedding"), VECTORS[:75])
    assert (list(result.info.media), result.info.items_encoded) == (["embedding"], 0)
    for column, group in zip(result.labels[:3], GROUPS, strict=False):
        assert any(word in result.clusters[column].name.lower() for word in TOPICS[group].split())
    assert [(row.id, row.reason[:13]) for row in result.skipped] == [("bare", "has no vector")]


def test_they_are_searched_by_example_by_vector_and_by_exact_words(result, tmp_path):
    assert {int(hit.id[1:]) % 3 for hit in result.search(like=["n1"], n=10)} == {1}
    np.save(tmp_path / "query.npy", VECTORS[5])
    best = result.search(files=[tmp_path / "query.npy"])[0]
    assert (best.id, best.medium, best.excerpt) == (
        "n5",
        "embedding",
        "Note 5 is about steam trains.",
    )
    assert result.search(vectors=VECTORS[5])[0] == best
    assert {hit.id for hit in result.search(vectors=VECTORS[[5, 8]], n=25)} >= {"n5", "n8"}
    with pytest.raises(MediakinError, match=r"vector 1.*with 9 numbers"):
        result.search(vectors=VECTORS[5, :9].tolist())
    assert result.search('"Note 7 is"')[0].id == "n7"
    with pytest.raises(MediakinError, match="cannot be searched by meaning"):
        result.search("zeppelins")
    np.save(tmp_path / "query.npy", VECTORS[5, :9])
    with pytest.raises(MediakinError, match="no vectors of yours with 9 numbers"):
        result.search(files=[tmp_path / "query.npy"])


def test_new_vectors_are_placed_from_any_kind_of_source(result, table, tmp_path):
    expected = [result.clusters[result.labels[group]].id for group in GROUPS[75:]]
    np.save(tmp_path / "new.npy", np.asfortranarray(VECTORS[75:], np.float64))
    rows = [{"vec": vector.tolist()} for vector in VECTORS[75:]]
    lines = write_manifest(tmp_path / "new.jsonl", rows)
    pd.DataFrame(rows).to_csv(tmp_path / "new.csv", index=False)
    for source in (
        table[75:],
        VECTORS[75:],
        VECTORS[75:].tolist(),
        lines,
        *tmp_path.glob("*.[cn]*"),
    ):
        assert [it.cluster for it in result.predict(source)] == expected, source
    assert [it.cluster for it in result.predict(table.vec[75:])] == expected
    assert result.predict(rows[0])[0].cluster == expected[0]
    texts = list(table.text[75:])
    assert [it.cluster for it in result.predict(texts, embeddings=VECTORS[75:])] == expected
    with pytest.raises(MediakinError, match=r"has 9 numbers .* before it have 24"):
        result.predict(VECTORS[:, :9])
    with pytest.raises(MediakinError, match="has 15 rows, and 'embedding' has 3 vectors"):
        result.predict(texts, embeddings=VECTORS[:3])


def test_a_bad_vector_costs_only_its_row(result, tmp_path):
    cells = [json.dumps(VECTORS[0].tolist()), "[0.1 0.2 ... 0.3]", "none", "[0, 0]", "[1, nan]"]
    pd.DataFrame({"vec": cells}).to_csv(tmp_path / "bad.csv", index=False)
    good, *bad = result.predict(tmp_path / "bad.csv")
    assert (good.cluster, good.skipped) == (result.clusters[result.labels[0]].id, ())
    for placed, cause in zip(bad, ["cut short", "not a list", "zeros", "missing"], strict=True):
        assert placed.cluster is None
        assert cause in placed.skipped[0]
    rows = [{"vec": [None, *VECTORS[0, 1:].tolist()]}, {"vec": VECTORS[0].tolist()}]
    with_gap, whole = result.predict(write_manifest(tmp_path / "gap.jsonl", rows))
    assert (with_gap.cluster, whole.cluster) == (None, good.cluster)


def test_an_addition_replaces_and_adds_and_the_result_exports(result, table, tmp_path):
    result.save(tmp_path / "copy")
    moved = table[74:].assign(vec=[VECTORS[0], *VECTORS[75:]])
    grown = mediakin.add(tmp_path / "copy", moved, workers=1)
    assert (grown.info.additions[-1].added, grown.info.additions[-1].replaced) == (15, 1)
    assert same_partition(grown.labels, [*GROUPS[:74], 0, *GROUPS[75:]])
    assert grown.search(like=["n0"])[0].id == "n74"
    grown.export(tmp_path / "folders")
    assert {path.suffix for path in (tmp_path / "folders").glob("*/*")} == {".txt"}
    assert list(grown.to_pandas()["group"]) == list(GROUPS)


def test_each_column_is_weighed_beside_pictures_and_a_missing_one_is_no_fault(tmp_path):
    rows = topic_rows(tmp_path, per_topic=12)
    groups = np.unique([row["topic"] for row in rows], return_inverse=True)[1]
    noise = np.random.default_rng(0).normal(size=(len(rows), 40))
    for at, (row, vector) in enumerate(zip(rows, 1e4 * grouped_vectors(groups, 16), strict=True)):
        row |= {"noise": noise[at].tolist(), "good": vector.tolist() if at % 7 else None}
    manifest = write_manifest(tmp_path / "items.jsonl", rows)
    options = {"embedding_columns": ["noise", "good"], "weights": {"text": 1}, "preset": "fast"}

    result = mediakin.run(manifest, tmp_path / "out", k=3, workers=1, **options)

    media = result.info.media
    assert list(media) == ["text", "image", "embedding", "embedding2"]
    assert (media["embedding2"].encoder, media["embedding2"].objects) == ("good", 30)
    assert media["embedding"].weight < 0.05 < media["embedding2"].weight
    assert same_partition(result.labels, groups)


def test_an_array_alone_gets_numbered_clusters():
    result = mediakin.run(VECTORS, workers=1)
    assert result.ids[:2] == ["0", "1"]
    assert same_partition(result.labels, GROUPS)
    assert [cluster.name.split()[0] for cluster in result.clusters] == ["Objects"] * 3
