import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import rbf_kernel

import mediakin
from mediakin.methods import cmeans
from mediakin.methods.papers.kernel import LANDMARKS


def blobs(k, each, width, noise, seed=0):
    rng = np.random.default_rng(seed)
    truth = np.repeat(range(k), each)
    return rng.normal(size=(k, width))[truth] + rng.normal(0, noise, (k * each, width)), truth


def textbook_memberships(squares, m):
    return 1 / ((squares[:, :, None] / squares[:, None, :]) ** (1 / (m - 1))).sum(axis=2)


def test_memberships_by_hand():
    # At distances 1 and 2, the odds are 1 : 1/4 for m = 2, and 1 : 1/2 for m = 3.
    squares = np.array([[1.0, 4], [0, 9]])
    np.testing.assert_allclose(cmeans.memberships(squares, 2), [[0.8, 0.2], [1, 0]], atol=1e-12)
    np.testing.assert_allclose(cmeans.memberships(squares, 3)[0], [2 / 3, 1 / 3])


@given(st.sampled_from([7, 1025, 17000]), st.integers(1, 5), st.sampled_from([1.2, 1.5, 2, 3]))
def test_a_step_is_the_textbooks(count, k, m):
    rng = np.random.default_rng(count + k)
    points, centres = (rng.standard_normal((rows, 4), np.float32) for rows in (count, k))
    squares = np.square(points[:, None] - centres).sum(axis=2, dtype=float)
    weights = textbook_memberships(squares, m) ** m
    stepped = cmeans.step(points, np.square(points).sum(axis=1), centres, m)
    np.testing.assert_allclose(stepped, weights.T @ points / weights.sum(0)[:, None], atol=1e-3)


def test_the_kernel_fit_is_a_fixed_point_of_kernel_cmeans_on_the_whole_kernel_matrix():
    points, _ = blobs(3, 20, 5, 0.7)
    fitted = mediakin.KernelFuzzyCMeans(3, fuzzifier=1.5, gamma=0.1).fit(points)
    kernel, weights = rbf_kernel(points, gamma=0.1), fitted.memberships_**1.5
    weights /= weights.sum(axis=0)
    squares = 1 - 2 * kernel @ weights + np.diag(weights.T @ kernel @ weights)
    np.testing.assert_allclose(fitted.memberships_, textbook_memberships(squares, 1.5), atol=5e-3)


def test_the_kernel_keeps_a_fixed_number_of_landmarks():
    points, truth = blobs(4, 1500, 10, 0.3)
    fitted = mediakin.KernelFuzzyCMeans(4).fit(points)
    assert len(fitted.kernel_.landmarks) == LANDMARKS
    assert adjusted_rand_score(truth, fitted.labels_) > 0.99


@pytest.mark.parametrize("estimator", [mediakin.FuzzyCMeans, mediakin.KernelFuzzyCMeans])
@pytest.mark.parametrize(("k", "width", "noise"), [(10, 384, 2), (25, 8, 0.15)])
def test_it_does_not_collapse(estimator, k, width, noise):
    points, truth = blobs(k, 24, width, noise)
    fitted = estimator(k).fit(points)
    assert adjusted_rand_score(truth, fitted.labels_) > 0.95
    assert 0.6 < fitted.memberships_.max(axis=1).mean() < 0.999


def test_a_collapse_at_a_given_fuzzifier_is_reported():
    with pytest.warns(ConvergenceWarning, match="merged at fuzzifier 2"):
        fitted = mediakin.FuzzyCMeans(10, fuzzifier=2).fit(blobs(10, 24, 384, 2)[0])
    assert fitted.memberships_.max() < 0.15


def test_k_is_found_whatever_the_offset_and_scale():
    points, truth = blobs(5, 20, 30, 0.2)
    for moved in (points, points * 1e-5, points + 1e7):
        assert adjusted_rand_score(truth, mediakin.FuzzyCMeans().fit_predict(moved)) == 1


def test_more_clusters_than_distinct_points_are_refused():
    with pytest.raises(ValueError, match="k = 3 cannot be met"):
        mediakin.FuzzyCMeans(3).fit([[0, 1], [0, 1], [2, 2], [2, 2]])
