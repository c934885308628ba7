import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import mediakin
from mediakin.collection import Collection
from mediakin.methods.catalogue import HOMES
from mediakin.numeric.matrices import dense
from mediakin.options import METHODS, Options
from mediakin.result import describing
from mediakin.result.model import Mapping, Model, channels
from mediakin.result.placement import place
from mediakin.storage.store import Store
from tests.support.collections import mediakin_command, topic_rows, write_manifest

QUICK = {"preset": "classic", "workers": 1}


def test_every_name_has_a_method():
    assert tuple(HOMES) == METHODS


def test_the_default_method_loads_no_other_methods_libraries():
    program = (
        "import sys, mediakin.result.model, mediakin.methods.consensus;"
        "print(*{'sklearn', 'scipy', 'numba'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b""


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"method": "stars", "k": 3}, "stars takes no k"),
        ({"threshold": 0.2}, "consensus takes no threshold"),
        ({"method": "cliques", "threshold": 1.5}, "from 0 to 1"),
        ({"method": "kmeans"}, "kmeans"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused_before_any_work(tmp_path, options, named):
    with pytest.raises(mediakin.MediakinError, match=named):
        mediakin.run(tmp_path, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("in")
    rows = topic_rows(folder, per_topic=8)
    return [row | {"images": [str(folder / row["images"][0])]} for row in rows]


@pytest.fixture(scope="module")
def voted(rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("voted")
    manifest = write_manifest(tmp_path_factory.mktemp("rows") / "rows.jsonl", rows[:-1])
    mediakin.run(manifest, folder, method="vote", k=3, **QUICK)
    return folder


@pytest.mark.parametrize("name", METHODS)
def test_a_stored_model_places_objects_as_the_fitted_one(name, voted, tmp_path):
    result, options = mediakin.load(voted), Options(method=name)
    inputs = channels(result.collection, ("text", "image"), result.slots, options)
    model = Model(Collection(Store(tmp_path)))
    model.adopt(name)
    model.write("text", voter := model.method.fit_voter(inputs[0], options))
    space, partition, points = model.method.fit(inputs, options)
    model.write("mapping", Mapping(("text", "image"), space, np.empty(0, np.uint64)))
    model.write("partition", partition)

    text = inputs[0].features
    np.testing.assert_array_equal(model.voter("text").labels(text), voter.labels(text))
    again = model.partition().memberships(model.method.points(model.mapping().space, inputs))
    np.testing.assert_array_equal(dense(again), dense(partition.memberships(points)))
    np.testing.assert_allclose(again.sum(axis=1), 1, rtol=1e-5)
    assert np.bincount(again.argmax(axis=1), minlength=again.shape[1]).all()


def test_small_clusters_among_many_are_named_after_one_text(voted, monkeypatch):
    monkeypatch.setattr(describing, "SAMPLED_CLUSTERS", 1)
    result = mediakin.load(voted)
    namer = describing.Namer.of(result.collection, result.info)
    _, *others = namer.names(place(result.collection, 0), 0)
    assert len(others) == 2
    for naming in others:
        assert any(all(term in row["text"] for term in naming.terms) for row in topic_rows())


def test_compare_scores_every_method_on_a_result(voted, rows, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text("id,label\n" + "".join(f"{row['id']},{row['topic']}\n" for row in rows))
    ran = mediakin_command("compare", voted, "-k", 3, "--labels", labels, "--json")
    found = {row["method"]: row for row in json.loads(ran.stdout)}
    assert list(found) == list(METHODS)
    assert found["vote-joint"]["clusters"] == 3 < found["best-star"]["clusters"]
    assert found["vote"].items() >= mediakin.load(voted).evaluate(labels).items()


def test_compare_reads_sources_and_prints_one_table(tmp_path):
    manifest = write_manifest(tmp_path / "rows.jsonl", topic_rows(per_topic=4))
    arguments = ["compare", manifest, "--preset", "classic", "--workers", 1, "--methods"]
    lines = mediakin_command(*arguments, "consensus,cliques", "-k", 2).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["Method", "consensus", "cliques"]
    assert lines[1].split()[1] == "2"
    assert "takes no k" in mediakin_command(*arguments, "cliques", "-k", 2).stderr


def test_a_result_grows_and_changes_its_method(voted, rows, tmp_path):
    folder = shutil.copytree(voted, tmp_path / "result")
    before = mediakin.load(folder).memberships
    added = write_manifest(tmp_path / "added.jsonl", rows[-1:])
    grown = mediakin.add(folder, added, workers=1)
    np.testing.assert_allclose(grown.memberships[:-1], before, atol=1e-6)
    assert adjusted_rand_score([row["topic"] for row in rows], grown.labels) == 1

    starred = mediakin.add(
        folder, refit=True, method="full-stars", threshold=0.1, weights={"image": 0}, workers=1
    )
    assert [file.name for file in folder.glob("memberships.*")] == ["memberships.npz"]
    assert "fuzzy grade" in starred.info.media["text"].note
    shares = starred.memberships.toarray()
    assert (np.count_nonzero(shares, axis=1) > 1).any()
    assert [starred.clusters[at].id for at in shares.argmax(axis=1)] == starred.labels.tolist()
    with pytest.raises(mediakin.MediakinError, match=r"cannot place new objects.*--refit"):
        mediakin.add(folder, added)

    assert (
        mediakin.add(folder, refit=True, method="two-stage", workers=1).info.options.threshold
        is None
    )
    assert [file.name for file in folder.glob("memberships.*")] == ["memberships.npy"]
