"""The default method: one space for all media, and nested fuzzy clusters in it."""

from collections.abc import Sequence

from mediakin.methods.base import Channel, Method, P, S
from mediakin.methods.consensus.partition import NestedPartition, fit_partition
from mediakin.methods.consensus.space import SharedSpace, fit_shared_space
from mediakin.methods.consensus.votes import MediumClustering, fit_medium
from mediakin.numeric.matrices import Matrix
from mediakin.options import Options


class ExplainedByKMeans(Method[MediumClustering, S, P]):
    """For methods in which each medium's own clustering only explains the result."""

    voter_type = MediumClustering

    def fit_voter(self, channel: Channel, options: Options) -> MediumClustering:
        return fit_medium(channel.features, options.k, options.seed, channel.standardise)


class Consensus(ExplainedByKMeans[SharedSpace, NestedPartition]):
    space_type = SharedSpace
    partition_type = NestedPartition

    def fit_space(
        self, channels: Sequence[Channel], voters: Sequence[MediumClustering], options: Options
    ) -> SharedSpace:
        return fit_shared_space(
            [channel.features for channel in channels],
            options.k,
            options.seed,
            weights=[channel.weight for channel in channels],
            standardise=[channel.standardise for channel in channels],
        )

    def fit_partition(self, points: Matrix, options: Options) -> NestedPartition:
        return fit_partition(points, options.k, options.seed)

    def indices(self, partition: NestedPartition) -> dict[str, float]:
        return {"silhouette": partition.silhouette, "modularity": partition.modularity}


CONSENSUS = Consensus()
