"""The default method: one space for all media, and nested fuzzy clusters in it."""

from collections.abc import Sequence

from mediakin.methods.base import Channel, Method, P, S
from mediakin.methods.consensus.partition import NestedPartition
from mediakin.methods.consensus.space import SharedSpace, fit_shared_space
from mediakin.methods.consensus.votes import MediumClustering, fit_medium
from mediakin.numeric.blocks import Floats
from mediakin.numeric.matrices import Matrix
from mediakin.options import Options

# Scores differ by about so much between seeds.
NEARLY_AS_GOOD = 0.02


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
        return fit_shared_space(channels, options.k, options.seed)

    def remoteness(self, space: SharedSpace, channels: Sequence[Channel]) -> Floats:
        return space.remoteness([channel.features for channel in channels])

    def fit_partition(
        self, points: Matrix, options: Options, remoteness: Floats | None = None
    ) -> NestedPartition:
        from mediakin.methods.consensus.fitting import fit_partition  # loads SciPy

        return fit_partition(points, options.k, options.seed, remoteness)

    def indices(self, partition: NestedPartition) -> dict[str, float]:
        return partition.indices

    def strengths(self, partition: NestedPartition, level: int) -> Floats | None:
        return partition.standings[level].strengths if partition.standings else None

    def rival_levels(self, partition: NestedPartition) -> list[int]:
        scores = [standing.score for standing in partition.standings]
        return [
            level
            for level, score in enumerate(scores)
            if level != partition.level and score >= scores[partition.level] - NEARLY_AS_GOOD
        ]


CONSENSUS = Consensus()
