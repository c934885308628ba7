import numpy as np
from sklearn.cluster import MeanShift
from sklearn.metrics import adjusted_rand_score

from mediakin import TwoStageClustering
from mediakin.methods.base import Channel
from mediakin.methods.papers.kernel_space import fit_kernel_space
from mediakin.methods.papers.mean_shift import modes
from mediakin.methods.papers.mixture import _StartedMixture, fit_mixture
from mediakin.numeric.blocks import one_hot

RNG = np.random.default_rng(0)
TRUTH = np.repeat(range(3), [50, 30, 20])
POINTS = np.array([[0, 0], [8, 0], [0, 8]])[TRUTH] + RNG.normal(size=(100, 2))


def test_mean_shift_by_hand():
    points = np.array([[0.0], [1], [2], [10], [11]])
    peaks, support = modes(points, points, bandwidth=2.5)
    assert (peaks.ravel().tolist(), support.tolist()) == ([1, 10.5], [3, 2])


def test_mean_shift_finds_scikit_learns_peaks():
    expected = MeanShift(bandwidth=3, seeds=POINTS[::5]).fit(POINTS).cluster_centers_
    np.testing.assert_allclose(modes(POINTS, POINTS[::5], 3)[0], expected, atol=0.05)


def test_distances_in_the_space_follow_the_exponential_of_the_cosine():
    features = RNG.normal(size=(20, 6))
    points = fit_kernel_space([Channel(features)], 0).transform([features])
    cosines = np.corrcoef(np.hstack([centred := features - features.mean(axis=0), -centred]))
    squares = np.square(points[:, None] - points).sum(axis=2)
    np.testing.assert_allclose(squares, 2 - 2 * np.exp(cosines - 1), atol=1e-4)


def test_the_mixture_starts_from_the_given_clusters():
    for names in ([0, 1, 2], [2, 0, 1]):
        labels = np.array(names)[TRUTH]
        assert np.array_equal(fit_mixture(POINTS, labels).memberships(POINTS).argmax(1), labels)


def test_the_mixture_drops_clusters_that_it_does_not_need():
    too_fine = np.where((TRUTH == 0) & (POINTS[:, 0] > 0.5), 3, TRUTH)
    assert len(fit_mixture(POINTS, too_fine).means) == 3


def test_the_stored_mixture_predicts_as_scikit_learns():
    points = POINTS + RNG.normal(0, 1.5, POINTS.shape)
    theirs = _StartedMixture(n_components=3, covariance_prior=np.diag(points.var(axis=0)), tol=0.01)
    theirs.first_memberships = one_hot(TRUTH, 3).astype(float)
    expected = theirs.fit(points).predict_proba(points)
    np.testing.assert_allclose(fit_mixture(points, TRUTH).memberships(points), expected, atol=1e-3)


def test_the_number_of_clusters_is_found():
    truth = np.repeat(range(6), 20)
    features = RNG.normal(size=(6, 40))[truth] + RNG.normal(0, 0.4, (120, 40))
    assert adjusted_rand_score(truth, TwoStageClustering().fit_predict(features)) == 1
