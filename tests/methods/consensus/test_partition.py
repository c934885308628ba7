import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score as ari

from mediakin.errors import MediakinError
from mediakin.methods.consensus import fitting
from mediakin.methods.consensus.fitting import fit_partition
from mediakin.methods.consensus.partition import NestedPartition
from mediakin.storage.arrayfile import read_model, write_model
from mediakin.storage.store import Store
from tests.support.embeddings import space_of, topic_media


@pytest.fixture(scope="module")
def tree():
    """Two fields, of three topics each, of two subtopics each."""
    rng = np.random.default_rng(0)
    leaf = rng.permutation(np.repeat(np.arange(12), 25))
    truths = leaf // 6, leaf // 2, leaf
    parts = zip(truths, (1.2, 1, 0.5), strict=True)
    features = sum(scale * rng.normal(size=(12, 64))[truth] for truth, scale in parts)
    media = [(features + 0.4 * rng.normal(size=features.shape)).astype(np.float32)]
    points = space_of(media, 6).transform(media)
    return fit_partition(points, 6, 0), points, truths


def test_the_levels_recover_a_planted_tree(tree):
    partition, points, (fields, topics, leaves) = tree
    assert partition.level_sizes[: partition.level + 2] == (2, 6, 12)
    assert ari(fields, partition.labels(points, 0)) == 1
    assert ari(topics, partition.labels(points)) == 1
    assert ari(leaves, partition.labels(points, partition.level + 1)) == 1


def test_levels_nest_for_fitted_and_new_points(tree):
    partition, fitted, _ = tree
    new = np.random.default_rng(1).normal(size=fitted.shape).astype(np.float32)
    for level in range(1, len(partition.level_sizes)):
        for points in (fitted, new):
            parents = partition.parents(level)[partition.labels(points, level)]
            np.testing.assert_array_equal(parents, partition.labels(points, level - 1))


def test_every_level_is_a_sound_clustering(tree):
    partition, points, _ = tree
    for level, k in enumerate(partition.level_sizes):
        memberships = partition.memberships(points, level)
        sizes = np.bincount(memberships.argmax(axis=1), minlength=k)
        assert memberships.shape == (len(points), k)
        assert sizes.min() > 0
        assert (np.diff(sizes) <= 0).all()
        assert partition.typicality(points, level).min() > 0.5
        np.testing.assert_allclose(memberships.sum(axis=1), 1, atol=1e-5)
    with pytest.raises(MediakinError, match="no level 9"):
        partition.memberships(points, 9)


def test_a_stored_partition_gives_the_same_memberships(tree, tmp_path):
    partition, points, _ = tree
    write_model(Store(tmp_path), "partition.npz", partition)
    stored = read_model(Store(tmp_path), "partition.npz", NestedPartition)
    np.testing.assert_array_equal(stored.memberships(points, 2), partition.memberships(points, 2))


def test_only_objects_of_an_unseen_topic_fit_nowhere():
    media, labels = topic_media([40] * 7, width=256)
    fitted = (labels < 6) & (np.arange(len(labels)) % 2 == 0)
    space = space_of([features[fitted] for features in media], None)
    points = space.transform(media)
    partition = fit_partition(points[fitted], None, 0)
    np.testing.assert_array_equal(partition.fits_nowhere(points), labels == 6)


def test_objects_beyond_the_sample_are_placed_and_counted(monkeypatch):
    monkeypatch.setattr(fitting, "SAMPLE_SIZE", 200)
    media, labels = topic_media([503, 502, 501, 500])
    points = space_of(media, None).transform(media)
    np.testing.assert_array_equal(fit_partition(points, None, 0).labels(points), labels)


@pytest.mark.parametrize("k", [30, 59, 60])
def test_a_k_near_the_number_of_objects_is_met(k):
    media, _ = topic_media([30, 30])
    points = space_of(media, k).transform(media)
    assert set(fit_partition(points, k, 0).labels(points)) == set(range(k))
