"""The whole method as a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_array, check_is_fitted

from mediakin.clustering.blocks import Floats, Ints, Mask, in_blocks
from mediakin.clustering.checks import InvalidInputError, as_value_errors, cluster_count, per_medium
from mediakin.clustering.partition import fit_partition
from mediakin.clustering.sampling import presence
from mediakin.clustering.space import fit_shared_space
from mediakin.clustering.votes import correspondence, fit_medium


class ConsensusClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Fuzzy clusters of objects described by one or more media, each given as embeddings.

    `X` is one array (n, width), or a list of them with NaN rows where a medium is absent.

    Parameters
    ----------
    n_clusters : int or None
        None finds the number from the data.
    random_state : int, RandomState or None
    weights : sequence of float or None, one per medium
        1 counts a medium in full and 0 leaves it out. None weighs it by its agreement with the
        others; of two unrelated media, the earlier is followed.
    standardise : sequence of bool, one per medium
        Scale that medium's columns to equal variance first.

    Attributes
    ----------
    labels_ : (n,) the argmax of `memberships_`; clusters are numbered by falling size
    memberships_ : (n, n_clusters_) rows sum to 1
    votes_ : (n, media) the cluster that each medium alone points to, -1 where it is absent
    medium_weights_ : (media,) sums to 1
    medium_notes_ : why each medium counted as it did
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        *,
        weights: Sequence[float | None] | None = None,
        standardise: Sequence[bool] | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.weights = weights
        self.standardise = standardise

    def fit(self, X: Any, y: object = None) -> Self:
        media = as_media(X)
        k = cluster_count(self.n_clusters)
        weights = per_medium("weights", self.weights, len(media))
        standardise = list(map(bool, per_medium("standardise", self.standardise, len(media))))
        seed = self._seed()
        with as_value_errors():
            self.space_ = fit_shared_space(media, k, seed, weights, standardise)
            points = self.space_.transform(media)
            self.partition_ = fit_partition(points, k, seed, nested=False)
        self.memberships_ = self.partition_.memberships(points)
        del points
        self.labels_ = self.memberships_.argmax(axis=1)
        self.n_clusters_ = self.partition_.k
        self.medium_weights_, self.medium_notes_ = self.space_.weights, self.space_.notes
        self.widths_ = [features.shape[1] for features in media]
        self.n_features_in_ = sum(self.widths_)
        self.votes_ = np.column_stack(
            [self._vote(x, seed, scaled) for x, scaled in zip(media, standardise, strict=True)]
        )
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Memberships (n, n_clusters_). For the fitted objects they equal `memberships_`."""
        points = self._points(X)
        return self.partition_.memberships(points)

    def predict(self, X: Any) -> Ints:
        points = self._points(X)
        return self.partition_.labels(points)

    def score_samples(self, X: Any) -> Floats:
        """How typical each object is of its cluster, from 0 (it fits nowhere) to 1."""
        points = self._points(X)
        return self.partition_.typicality(points)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _points(self, arrays: Any) -> Floats:
        check_is_fitted(self)
        media = as_media(arrays)
        if (widths := [features.shape[1] for features in media]) != self.widths_:
            raise InvalidInputError(
                f"The media have {widths} features, but {self.widths_} were fitted; "
                "pass the same media in the same order, with NaN rows where one is absent."
            )
        return self.space_.transform(media)

    def _vote(self, features: Floats, seed: int, standardise: bool) -> Ints:
        own = fit_medium(features, self.n_clusters_, seed, standardise)
        labels = own.labels(features)
        return np.where(labels < 0, -1, correspondence(labels, own.k, self.memberships_)[labels])

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer) and self.random_state >= 0:
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))


def as_media(arrays: Any) -> list[Floats]:
    """The arrays, checked. Floating-point ones are not copied, so memory maps stay on disk."""
    several = isinstance(arrays, list | tuple) and any(np.ndim(x) >= 2 for x in arrays[:1])
    media = [
        check_array(x, dtype=[np.float32, np.float64, np.float16], ensure_all_finite=False)
        for x in (arrays if several else [arrays])
    ]
    if len({len(features) for features in media}) > 1:
        raise InvalidInputError(
            f"The media have {[len(features) for features in media]} rows; give each a row for "
            "every object, of NaN where the medium is absent."
        )
    for number, features in enumerate(media):
        if (broken := _broken_rows(features)).any():
            raise InvalidInputError(
                f"Row {broken.argmax()} of medium {number} holds infinity or is only partly NaN; "
                "a row is all finite, or all NaN where the medium is absent."
            )
    if not (described := np.any([presence(features) for features in media], axis=0)).all():
        raise InvalidInputError(f"Row {described.argmin()} is NaN in every medium; leave it out.")
    return media


def _broken_rows(features: Floats) -> Mask:
    def check(rows: slice) -> Mask:
        broken = np.asarray(~np.isfinite(features[rows]).all(axis=1))
        broken[broken] = ~np.isnan(features[rows][broken]).all(axis=1)
        return broken

    return in_blocks(check, len(features))
