"""The default method, whose mathematics is in `mediakin.clustering`."""

from collections.abc import Sequence

from mediakin.clustering.partition import Partition, fit_partition
from mediakin.clustering.space import SharedSpace, fit_shared_space
from mediakin.clustering.votes import MediumClustering, fit_medium
from mediakin.matrices import Matrix
from mediakin.methods.base import Channel, Method, P, S
from mediakin.options import Options


class ExplainedByKMeans(Method[MediumClustering, S, P]):
    """For methods in which each medium's own clustering only explains the result."""

    voter_type = MediumClustering

    def fit_voter(self, channel: Channel, options: Options) -> MediumClustering:
        return fit_medium(channel.features, options.k, options.seed, channel.standardise)


class Consensus(ExplainedByKMeans[SharedSpace, Partition]):
    space_type = SharedSpace
    partition_type = Partition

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

    def fit_partition(self, points: Matrix, options: Options) -> Partition:
        return fit_partition(points, options.k, options.seed)

    def indices(self, partition: Partition) -> dict[str, float]:
        return {"silhouette": partition.silhouette, "modularity": partition.modularity}


CONSENSUS = Consensus()
