"""Collections of awkward shapes, made of embeddings with known groups."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score as ari

from mediakin import ConsensusClustering
from mediakin.methods.consensus import fitting
from tests.support.embeddings import topic_media, without


def cloud(count, width=128, seed=0):
    """One Gaussian whose spread falls from column to column, as that of real embeddings does."""
    spread = 1 / np.sqrt(np.arange(width) + 10)
    return (np.random.default_rng(seed).normal(size=(count, width)) * spread).astype(np.float32)


def holds_its_own(labels, rows):
    """Whether one cluster holds most of the rows and is mostly them."""
    cluster = labels == np.bincount(labels[rows]).argmax()
    return cluster[rows].mean() > 0.8 and cluster[rows].sum() > 0.8 * cluster.sum()


@pytest.mark.parametrize(("groups", "size"), [(2, 600), (40, 30), (300, 15), (60, 6)])
def test_the_number_of_clusters_has_no_resolution_limit(groups, size):
    media, labels = topic_media([size] * groups, media=1, noise=0.8, width=192)
    model = ConsensusClustering().fit(media)
    assert model.n_clusters_ == groups
    assert ari(labels, model.labels_) > 0.99


@pytest.mark.parametrize("k", [5, None])
def test_small_topics_that_lie_one_way_from_a_dominant_one_each_get_a_cluster(k):
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(5), [1400, 40, 40, 40, 40])
    topics = 0.09 * (rng.normal(size=128) + rng.normal(size=(5, 128)))
    topics[0] = 0
    found = ConsensusClustering(k).fit_predict(cloud(len(labels)) + topics[labels])
    assert all(holds_its_own(found, labels == topic) for topic in range(1, 5))


def test_a_small_distant_group_is_found_when_the_sample_misses_it(monkeypatch):
    monkeypatch.setattr(fitting, "SAMPLE_SIZE", 500)
    (features,), labels = topic_media([2000] * 3, media=1, noise=1.5, width=64)
    rng = np.random.default_rng(1)
    group = 2.4 * rng.normal(size=64) + 0.7 * rng.normal(size=(15, 64))
    found = ConsensusClustering().fit_predict(np.vstack([features, group]))
    assert holds_its_own(found, np.arange(len(found)) >= len(labels))
    assert ari(labels, found[:-15]) > 0.99


@pytest.mark.parametrize("k", [None, 2, 10])
@pytest.mark.parametrize("count", [150, 1000])
def test_a_cloud_without_groups_gives_weak_clusters_and_little_confidence(count, k):
    model = ConsensusClustering(k).fit(cloud(count))
    assert model.n_clusters_ < 25
    assert model.strengths_[model.labels_].mean() < 0.15
    assert np.median(model.memberships_.max(axis=1)) < 1 / model.n_clusters_ + 0.3


def test_only_the_real_cluster_in_a_cloud_is_strong_and_sure():
    features = cloud(900)
    features[:100] = 0.6 * features[:100] + 0.15
    model = ConsensusClustering(6).fit(features)
    real, confidence = model.labels_[0], model.memberships_.max(axis=1)
    assert holds_its_own(model.labels_, np.arange(900) < 100)
    assert model.strengths_[real] > 0.9 > 0.3 > np.delete(model.strengths_, real).max()
    assert np.median(confidence[:100]) > 0.9 > 0.6 > np.median(confidence[100:])


def test_few_members_of_loose_clusters_fit_nowhere():
    model = ConsensusClustering(3).fit(features := cloud(1000))
    assert model.partition_.fits_nowhere(model.space_.transform([features])).mean() <= 0.011


@settings(max_examples=12)
@given(st.integers(0, 10_000), st.sampled_from([12, 70, 400]), st.none() | st.integers(2, 6))
def test_any_order_of_the_rows_gives_the_same_memberships(seed, count, k):
    rng = np.random.default_rng(seed)
    rows = rng.integers(count, size=count)  # with copies
    media = [
        cloud(count, 24, seed)[rows],
        without(cloud(count, 16, seed + 1), slice(0, None, 4))[rows],
    ]
    moved = rng.permutation(count)
    ours = ConsensusClustering(k and min(k, count // 4)).fit(media)
    theirs = ConsensusClustering(k and min(k, count // 4)).fit([x[moved] for x in media])
    np.testing.assert_array_equal(ours.memberships_[moved], theirs.memberships_)
    np.testing.assert_array_equal(ours.votes_[moved], theirs.votes_)


def test_the_order_does_not_choose_the_sample(monkeypatch):
    monkeypatch.setattr(fitting, "SAMPLE_SIZE", 300)
    monkeypatch.setattr("mediakin.methods.consensus.space.SAMPLE_SIZE", 300)
    features = cloud(2000)
    ours, theirs = (ConsensusClustering().fit(x).memberships_ for x in (features, features[::-1]))
    np.testing.assert_array_equal(ours, theirs[::-1])


def test_a_medium_without_clusters_or_variety_is_not_followed():
    (subject,), labels = topic_media([60] * 4, media=1)
    (templates,), _ = topic_media([80] * 3, media=1, seed=1)
    for junk in (cloud(240), templates + 5):
        model = ConsensusClustering().fit([junk, subject])
        assert model.medium_weights_.tolist() == [0, 1]
        assert ari(labels, model.labels_) == 1
