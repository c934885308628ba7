"""What the estimators for one or more media share."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted

from mediakin.methods.base import Channel, Partition, Space
from mediakin.methods.estimators import checks
from mediakin.methods.estimators.checks import InvalidInputError
from mediakin.numeric.blocks import Floats, Ints, Mask, in_blocks
from mediakin.numeric.matrices import Matrix
from mediakin.numeric.sampling import presence


class MediaClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        n_clusters: int | Sequence[int | None] | None = None,
        random_state: checks.RandomState = 0,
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
        if not all(presence(features).any() for features in media):
            raise InvalidInputError("One medium is NaN for every object; leave it out.")
        standardise = checks.per_medium("standardise", self.standardise, len(media))
        weights = checks.per_medium("weights", self.weights, len(media))
        channels = list(map(Channel, media, map(bool, standardise), weights))
        seed = checks.seed_of(self.random_state)
        with checks.as_value_errors():
            self.space_, self.partition_, points = self._fit(channels, seed)
        self.memberships_ = self.partition_.memberships(points)
        del points
        self.labels_ = self.memberships_.argmax(axis=1)
        self.n_clusters_ = self.memberships_.shape[1]
        self.medium_weights_ = self.space_.weights
        self.widths_ = [features.shape[1] for features in media]
        self.n_features_in_ = sum(self.widths_)
        self._explain(channels, seed)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Memberships (n, n_clusters_). For the fitted objects they equal `memberships_`."""
        points = self._points(X)
        return np.asarray(self.partition_.memberships(points))

    def predict(self, X: Any) -> Ints:
        return np.asarray(self.predict_proba(X).argmax(axis=1))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _points(self, arrays: Any) -> Floats:
        check_is_fitted(self)
        media = as_media(arrays)
        if (widths := [features.shape[1] for features in media]) != self.widths_:
            raise InvalidInputError(
                f"X has {sum(widths)} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input, in media of {self.widths_}. Pass the "
                "same media in the same order, with NaN rows where one is absent."
            )
        return self.space_.transform(media)

    def _explain(self, channels: list[Channel], seed: int) -> None:
        """Set the attributes that follow from the memberships."""

    def _fit(self, channels: list[Channel], seed: int) -> tuple[Space, Partition, Matrix]:
        raise NotImplementedError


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
