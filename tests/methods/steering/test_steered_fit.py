import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediakin.methods.base import Channel
from mediakin.methods.consensus import fitting
from mediakin.methods.consensus.space import fit_shared_space
from mediakin.methods.steering.categories import Guidance, fit_steered
from mediakin.methods.steering.examples import ExampleRows
from mediakin.methods.steering.priors import NameMatches
from mediakin.numeric.blocks import normalise
from tests.support.embeddings import same_partition, topic_media

NONE = ExampleRows(np.empty(0, np.intp), np.empty(0, np.intp))


def groups(sizes, seed=0):
    rng, truth = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    points = rng.normal(size=(len(sizes), 24))[truth] + 0.4 * rng.normal(size=(len(truth), 24))
    return normalise(points - points.mean(axis=0)).astype(np.float32), truth


def matching(*masks, noise=0.2):
    scores = 2.0 * np.column_stack(masks)
    scores += np.random.default_rng(1).normal(0, noise, scores.shape)
    return [NameMatches(scores.astype(np.float32), 1)]


def named(points, guidance, k=None):
    partition = fit_steered(points, guidance, k, 0)
    return partition, np.array(partition.categories, object)[partition.labels(points)]


def test_the_structure_mends_what_the_nearest_name_gets_wrong():
    points, truth = groups([100, 100, 100])
    media = matching(truth == 0, truth == 1, truth == 2, noise=1.5)
    assert np.mean(media[0].scores.argmax(axis=1) == truth) < 0.8
    _, names = named(points, Guidance(("0", "1", "2"), media, NONE, only=True))
    assert names.astype(int).tolist() == truth.tolist()


@pytest.mark.parametrize("k", [None, 4])
def test_what_fits_no_category_forms_its_own_clusters(k):
    points, truth = groups([90, 80, 70, 60])
    partition, names = named(points, Guidance(("a", "b"), matching(truth == 1, truth < 0), NONE), k)
    assert partition.categories == (None, "a", None, None, "b")
    assert np.array_equal(names == "a", truth == 1)
    assert same_partition(partition.labels(points), truth)
    assert not partition.memberships(points)[:, -1].any()


def test_a_rare_category_does_not_take_the_cluster_around_it():
    points, truth = groups([150, 150, 6])
    points[truth == 2] = normalise(points[truth == 2] + 1.5 * points[truth == 0].mean(axis=0))
    _, names = named(points, Guidance(("rare",), matching(truth == 2), NONE))
    assert np.array_equal(names == "rare", truth == 2)


def test_a_small_distant_group_that_the_sample_misses_is_no_part_of_a_category(monkeypatch):
    monkeypatch.setattr(fitting, "SAMPLE_SIZE", 500)
    (features,), truth = topic_media([2000] * 3, media=1, noise=1.5, width=64)
    rng = np.random.default_rng(1)
    group = 2.4 * rng.normal(size=64) + 0.7 * rng.normal(size=(15, 64))
    media, truth = [np.vstack([features, group]).astype(np.float32)], np.append(truth, [3] * 15)
    space = fit_shared_space([Channel(media[0], False)], None, 0)
    points, rows = space.transform(media), np.flatnonzero(truth < 2)[::100]
    guidance = Guidance(("0", "1"), [], ExampleRows(rows, truth[rows]))
    labels = fit_steered(points, guidance, None, 0, space.remoteness(media)).labels(points)
    assert set(labels[-15:]) == {labels[-1]}
    assert np.mean(truth[labels == labels[-1]] == 3) > 0.8


@pytest.mark.parametrize("only", [False, True])
def test_a_name_that_only_echoes_another_stays_empty_but_for_what_it_surely_matches(only):
    points, truth = groups([100, 100, 100])
    points[:50] = normalise(points[:50] + 0.6 * points[0] - 0.3 * points[-1])
    (media,) = matching(truth == 0, truth == 1, truth == 2, 0.55 * (np.arange(300) < 50))
    media.scores[:, 0] += np.where(truth == 0, 0, 1)  # near everything, which centring hides
    guidance = Guidance(("0", "1", "2", "echo"), [media], NONE, only)
    assert named(points, guidance)[1].astype(int).tolist() == truth.tolist()
    media.scores[7] = 0, 0, 0, 4
    points[7] = normalise(points[7:8] + np.eye(24)[0])[0]
    assert np.flatnonzero(named(points, guidance)[1] == "echo").tolist() == [7]


def test_a_class_that_has_most_objects_keeps_them():
    rng, truth = np.random.default_rng(0), np.repeat([0, 1, 2], [400, 25, 25])
    points = rng.normal(size=(3, 24))[truth] + 1.0 * rng.normal(size=(450, 24))
    points = normalise(points - points.mean(axis=0)).astype(np.float32)
    rows = np.r_[:5, 400:405, 425:430]
    _, names = named(points, Guidance(("0", "1", "2"), [], ExampleRows(rows, truth[rows]), True))
    assert np.mean(names.astype(int) == truth) > 0.95


def test_a_category_may_span_most_clusters():
    points, truth = groups([70, 70, 70, 70, 30])
    _, names = named(points, Guidance(("most",), matching(truth < 4), NONE))
    assert np.mean((names == "most") == (truth < 4)) > 0.95


@settings(max_examples=25)
@given(st.lists(st.integers(1, 25), min_size=2, max_size=4), st.booleans(), st.data())
def test_any_examples_stay_in_their_categories_at_every_level(sizes, only, data):
    points, _ = groups(sizes)
    labels = data.draw(
        st.dictionaries(st.integers(0, len(points) - 1), st.integers(0, 3), min_size=1)
    )
    examples = ExampleRows(np.array([*labels]), np.array([*labels.values()]))
    k = data.draw(st.none() | st.integers(1, 8))
    partition, names = named(points, Guidance(("0", "1", "2", "3"), [], examples, only), k)
    assert names[examples.rows].astype(int).tolist() == examples.classes.tolist()
    assert not (only and None in partition.categories)
    for level, size in enumerate(partition.level_sizes):
        memberships = partition.memberships(points, level)
        assert memberships.shape == (len(points), size)
        assert np.allclose(memberships.sum(axis=1), 1, atol=1e-5)
        assert np.array_equal(memberships[-1:], partition.memberships(points[-1:], level))
        if level:
            above = partition.parents(level)[memberships.argmax(axis=1)]
            assert np.array_equal(above, partition.labels(points, level - 1))
