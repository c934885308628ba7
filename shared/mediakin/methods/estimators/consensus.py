"""The whole method as a scikit-learn estimator."""

from typing import Any, cast

import numpy as np

from mediakin.methods.base import Channel, Partition, Space
from mediakin.methods.consensus import CONSENSUS
from mediakin.methods.consensus.fitting import fit_partition
from mediakin.methods.consensus.partition import NestedPartition
from mediakin.methods.consensus.votes import correspondence, fit_medium
from mediakin.methods.estimators.base import MediaClustering
from mediakin.methods.estimators.checks import cluster_count
from mediakin.numeric.blocks import Floats, Ints
from mediakin.options import Options


class ConsensusClustering(MediaClustering):
    """Fuzzy clusters of objects described by one or more media, each given as embeddings.

    `X` is one array (n, width), or a list of them with NaN rows where a medium is absent.

    Parameters
    ----------
    n_clusters : int or None
        None finds the number from the data.
    random_state : int, RandomState or None
    weights : sequence of float or None, one per medium
        1 counts a medium in full and 0 leaves it out. None weighs it by its agreement with the
        others; of two unrelated media, the earlier is followed unless it has no clusters or hardly
        varies.
    standardise : sequence of bool, one per medium
        Scale that medium's columns to equal variance first.

    Attributes
    ----------
    labels_ : (n,) the argmax of `memberships_`; clusters are numbered by falling size
    memberships_ : (n, n_clusters_) rows sum to 1
    strengths_ : (n_clusters_,) how real each is: 0 if a cloud without clusters gives as good a one
    votes_ : (n, media) the cluster that each medium alone points to, -1 where it is absent
    medium_weights_ : (media,) sums to 1
    medium_notes_ : why each medium counted as it did
    """

    def predict(self, X: Any) -> Ints:
        """Without holding all memberships."""
        points = self._points(X)
        return cast(NestedPartition, self.partition_).labels(points)

    def score_samples(self, X: Any) -> Floats:
        """How typical each object is of its cluster, from 0 (it fits nowhere) to 1."""
        points = self._points(X)
        return self.partition_.typicality(points)

    def _fit(self, channels: list[Channel], seed: int) -> tuple[Space, Partition, Floats]:
        options = Options(k=cluster_count(self.n_clusters), seed=seed)
        space = CONSENSUS.fit_space(channels, (), options)
        points = CONSENSUS.points(space, channels)
        remoteness = CONSENSUS.remoteness(space, channels)
        partition = fit_partition(points, options.k, seed, remoteness, nested=False)
        self.strengths_ = partition.standings[0].strengths
        return space, partition, points

    def _explain(self, channels: list[Channel], seed: int) -> None:
        votes = []
        for channel in channels:
            own = fit_medium(channel.features, self.n_clusters_, seed, channel.standardise)
            labels = own.labels(channel.features)
            final = correspondence(labels, own.k, self.memberships_)
            votes.append(np.where(labels < 0, -1, final[labels]))
        self.votes_, self.medium_notes_ = np.column_stack(votes), self.space_.notes
