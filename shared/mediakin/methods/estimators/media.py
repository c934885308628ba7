"""Estimators for one or more media. They do what `--method` does."""

from collections.abc import Sequence
from dataclasses import replace

from mediakin.methods.base import Channel, Partition, Space
from mediakin.methods.estimators import checks
from mediakin.methods.estimators.base import MediaClustering
from mediakin.methods.papers.joint_vector import JOINT_VECTOR
from mediakin.methods.papers.mappers import adequacy_mapper, optimal_mapper
from mediakin.methods.papers.two_stage import TWO_STAGE
from mediakin.methods.papers.vote import WEIGHTINGS, Vote
from mediakin.methods.papers.voters import fit_kernel_voter
from mediakin.numeric.matrices import Matrix
from mediakin.options import Options

MAPPERS = {"adequacy": adequacy_mapper, "optimal": optimal_mapper}


class VoteClustering(MediaClustering):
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


class TwoStageClustering(MediaClustering):
    """A coarse clustering, from which a Dirichlet process Gaussian mixture settles the clusters.

    With `n_clusters` the coarse one is k-means, and the mixture may end with fewer. Without, it is
    mean shift. The other parameters and the attributes are as for `VoteClustering`.
    """

    def _fit(self, channels: list[Channel], seed: int) -> tuple[Space, Partition, Matrix]:
        return TWO_STAGE.fit(channels, Options(k=checks.cluster_count(self.n_clusters), seed=seed))
