"""A variational Dirichlet process Gaussian mixture that starts from given clusters."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import BayesianGaussianMixture

from mediakin.numeric.blocks import TINY, Floats, Ints, one_hot, softmax

MOST_STEPS = 100
TOLERANCE = 1e-4  # of the lower bound, per point


@dataclass(frozen=True)
class Mixture:
    means: Floats
    whiteners: Floats  # (components, width, width)
    peaks: Floats  # each component's weighted log density at its mean

    def memberships(self, points: Floats) -> Floats:
        return softmax(self.peaks - self._squared_distances(points) / 2)

    def closeness(self, points: Floats) -> Floats:
        return np.asarray(1 / (self._squared_distances(points) + points.shape[1]))

    def _squared_distances(self, points: Floats) -> Floats:
        whitened = (points - self.means[:, None]) @ self.whiteners
        squares: Floats = np.einsum("kij,kij->ik", whitened, whitened)
        return squares


class _StartedMixture(BayesianGaussianMixture):  # type: ignore[misc]
    """scikit-learn has no public way to give the variational mixture its first clusters."""

    first_memberships: Floats

    def _initialize_parameters(self, points: Floats, *_: Any, **__: Any) -> None:
        self._initialize(points, self.first_memberships)


def fit_mixture(points: Floats, labels: Ints) -> Mixture:
    """A component starts as each label, from 0 with no gaps. Those that are not needed die out."""
    k, width = int(labels.max()) + 1, points.shape[1]
    points = points.astype(np.float64)
    if k == 1:
        spread = points.std(axis=0) + TINY
        return Mixture(points.mean(axis=0)[None], np.diag(1 / spread)[None], np.zeros(1))
    variances = points.var(axis=0)
    fitted = _StartedMixture(
        n_components=k,
        covariance_prior=np.diag(variances + 1e-6 * variances.max()),
        degrees_of_freedom_prior=width,
        reg_covar=1e-6 * variances.max(),
        tol=TOLERANCE * len(points),
        max_iter=MOST_STEPS,
    )
    fitted.first_memberships = one_hot(labels, k).astype(np.float64)
    # Every step improves the bound, so the last one is of use even if it is not the best.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        alive = np.unique(fitted.fit_predict(points))
    means = fitted.means_[alive]
    own_shares = fitted.predict_proba(means)[np.arange(len(alive)), alive]
    peaks = fitted.score_samples(means) + np.log(own_shares)
    return Mixture(means, fitted.precisions_cholesky_[alive], peaks)
