"""Fuzzy c-means, plain and with a kernel."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from mediakin.methods.cmeans import fit_cmeans
from mediakin.methods.estimators import checks
from mediakin.methods.geometry import sample_rows
from mediakin.methods.papers.kernel import LANDMARKS, fit_kernel_map
from mediakin.numeric.blocks import Floats, Ints, in_blocks


class _CMeans(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        n_clusters: int | None = None,
        random_state: checks.RandomState = 0,
        *,
        fuzzifier: float | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.fuzzifier = fuzzifier

    def predict_proba(self, X: Any) -> Floats:
        """Memberships (n, n_clusters_), each row summing to 1."""
        check_is_fitted(self)
        return self._memberships(self._points(self._checked(X, reset=False)))

    def predict(self, X: Any) -> Ints:
        return np.asarray(self.predict_proba(X).argmax(axis=1))

    def _checked(self, features: Any, *, reset: bool) -> Floats:
        return np.asarray(validate_data(self, features, reset=reset, dtype=["float32", "float64"]))

    def _points(self, features: Floats) -> Floats:
        return features

    def _memberships(self, points: Floats) -> Floats:
        return in_blocks(lambda rows: self.model_.memberships(points[rows]), len(points))

    def _fit_points(self, points: Floats, seed: int) -> Self:
        checks.check_above("fuzzifier", self.fuzzifier, 1)
        k = checks.cluster_count(self.n_clusters)
        with checks.as_value_errors():
            self.model_ = fit_cmeans(points, k, seed, self.fuzzifier)
        self.fuzzifier_, self.n_iter_ = self.model_.fuzzifier, self.model_.steps
        self.n_clusters_ = len(self.model_.centres)
        self.memberships_ = self._memberships(points)
        self.labels_ = self.memberships_.argmax(axis=1)
        if self.model_.collapsed:
            message = f"Some centres merged at fuzzifier {self.fuzzifier_:.3g}; try a lower one."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self


class FuzzyCMeans(_CMeans):
    """Fuzzy c-means, started from k-means.

    Parameters
    ----------
    n_clusters : int or None
        None takes the number with the best silhouette.
    random_state : int, RandomState or None
    fuzzifier : float above 1, or None
        None takes the largest, up to 2, at which the clusters stay apart.

    Attributes
    ----------
    labels_, memberships_, cluster_centers_, n_clusters_, fuzzifier_, n_iter_
    """

    def fit(self, X: Any, y: object = None) -> Self:
        self._fit_points(self._checked(X, reset=True), checks.seed_of(self.random_state))
        self.cluster_centers_ = self.model_.centres
        return self


class KernelFuzzyCMeans(_CMeans):
    """`FuzzyCMeans` in the feature space of the kernel exp(-gamma * |a - b|²), in linear time.

    `gamma=None` is one over the mean squared distance between objects.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        random_state: checks.RandomState = 0,
        *,
        fuzzifier: float | None = None,
        gamma: float | None = None,
    ) -> None:
        super().__init__(n_clusters, random_state, fuzzifier=fuzzifier)
        self.gamma = gamma

    def fit(self, X: Any, y: object = None) -> Self:
        checks.check_above("gamma", self.gamma, 0)
        features, seed = self._checked(X, reset=True), checks.seed_of(self.random_state)
        landmarks = features[sample_rows(len(features), LANDMARKS, np.random.default_rng(seed))]
        self.kernel_ = fit_kernel_map(landmarks, gamma=self.gamma)
        return self._fit_points(self._points(features), seed)

    def _points(self, features: Floats) -> Floats:
        return in_blocks(lambda rows: self.kernel_(features[rows]), len(features))
