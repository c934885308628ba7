"""Estimators for one or more media. They do what `--method` does."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mediakin.clustering import checks
from mediakin.clustering.blocks import Floats, Ints
from mediakin.clustering.checks import InvalidInputError
from mediakin.clustering.consensus import as_media
from mediakin.clustering.sampling import presence
from mediakin.matrices import Matrix
from mediakin.methods.base import Channel, Partition, Space
from mediakin.methods.joint_vector import JOINT_VECTOR
from mediakin.methods.mappers import adequacy_mapper, optimal_mapper
from mediakin.methods.two_stage import TWO_STAGE
from mediakin.methods.vote import WEIGHTINGS, Vote
from mediakin.methods.voters import fit_kernel_voter
from mediakin.options import Options

MAPPERS = {"adequacy": adequacy_mapper, "optimal": optimal_mapper}


class _MediaClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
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
        with checks.as_value_errors():
            fitted = self._fit(channels, checks.seed_of(self.random_state))
        self.space_, self.partition_, points = fitted
        self.memberships_ = self.partition_.memberships(points)
        self.labels_ = self.memberships_.argmax(axis=1)
        self.n_clusters_ = self.memberships_.shape[1]
        self.medium_weights_ = self.space_.weights
        self.widths_ = [features.shape[1] for features in media]
        self.n_features_in_ = sum(self.widths_)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Memberships (n, n_clusters_). For the fitted objects they equal `memberships_`."""
        check_is_fitted(self)
        media = as_media(X)
        if (widths := [features.shape[1] for features in media]) != self.widths_:
            raise InvalidInputError(
                f"X has {sum(widths)} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input, in media of {self.widths_}."
            )
        return np.asarray(self.partition_.memberships(self.space_.transform(media)))

    def predict(self, X: Any) -> Ints:
        return np.asarray(self.predict_proba(X).argmax(axis=1))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fit(self, channels: list[Channel], seed: int) -> tuple[Space, Partition, Matrix]:
        raise NotImplementedError


class VoteClustering(_MediaClustering):
    """Kernel fuzzy c-means per medium, mapped onto the best-covered medium's clusters and averaged.

    `X`, `weights` and `standardise` are as for `ConsensusClustering`.

    Parameters
    ----------
    n_clusters : int, None, or one of these per medium
        None lets a medium find its own number.
    combine : "xie-beni", "inverse", "printed", "equal" or "joint"
        A medium's vote is weighted by its Xie-Beni index, by the inverse, or not at all.
        "joint" holds no vote, and clusters the media's features side by side.
    mapper : "adequacy" or "optimal"
    by_size : bool
        For counts and histograms: also weigh a vote by the object's number of non-zero features
        in that medium, over the medium's mean. "printed" takes the number itself.

    Attributes
    ----------
    labels_, memberships_, n_clusters_, medium_weights_
    """

    def __init__(
        self,
        n_clusters: int | Sequence[int | None] | None = None,
        random_state: checks.RandomState = 0,
        *,
        weights: Sequence[float | None] | None = None,
        standardise: Sequence[bool] | None = None,
        combine: str = "xie-beni",
        mapper: str = "adequacy",
        by_size: bool = False,
    ) -> None:
        super().__init__(n_clusters, random_state, weights=weights, standardise=standardise)
        self.combine = combine
        self.mapper = mapper
        self.by_size = by_size

    def _fit(self, channels: list[Channel], seed: int) -> tuple[Space, Partition, Matrix]:
        checks.check_choice("combine", self.combine, [*WEIGHTINGS, "joint"])
        checks.check_choice("mapper", self.mapper, MAPPERS)
        if self.combine == "joint":
            options = Options(k=checks.cluster_count(self.n_clusters), seed=seed)
            return JOINT_VECTOR.fit(channels, options)
        vote = Vote(WEIGHTINGS[self.combine], MAPPERS[self.mapper])
        channels = [replace(channel, sparse=self.by_size) for channel in channels]
        if not isinstance(self.n_clusters, list | tuple):
            return vote.fit(channels, Options(k=checks.cluster_count(self.n_clusters), seed=seed))
        counts = map(
            checks.cluster_count, checks.per_medium("n_clusters", self.n_clusters, len(channels))
        )
        voters = [fit_kernel_voter(*each, seed) for each in zip(channels, counts, strict=True)]
        return vote.fit(channels, Options(seed=seed), voters)


class TwoStageClustering(_MediaClustering):
    """A coarse clustering, from which a Dirichlet process Gaussian mixture settles the clusters.

    With `n_clusters` the coarse one is k-means, and the mixture may end with fewer. Without, it is
    mean shift. The other parameters and the attributes are as for `VoteClustering`.
    """

    def _fit(self, channels: list[Channel], seed: int) -> tuple[Space, Partition, Matrix]:
        return TWO_STAGE.fit(channels, Options(k=checks.cluster_count(self.n_clusters), seed=seed))
