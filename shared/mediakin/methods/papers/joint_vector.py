"""What the vote is measured against: one kernel fuzzy c-means of all media side by side."""

from collections.abc import Sequence

import numpy as np

from mediakin.methods.base import Channel
from mediakin.methods.cmeans import CMeans, fit_cmeans
from mediakin.methods.consensus import ExplainedByKMeans
from mediakin.methods.consensus.votes import MediumClustering
from mediakin.methods.flat import SoftPartition, soft_partition
from mediakin.methods.geometry import sample_rows
from mediakin.methods.papers.kernel_space import KernelSpace, fit_kernel_space
from mediakin.methods.papers.voters import SAMPLE_SIZE
from mediakin.numeric.blocks import Floats
from mediakin.options import Options


class JointVector(ExplainedByKMeans[KernelSpace, SoftPartition[CMeans]]):
    space_type = KernelSpace
    partition_type = SoftPartition[CMeans]

    def fit_space(
        self, channels: Sequence[Channel], voters: Sequence[MediumClustering], options: Options
    ) -> KernelSpace:
        return fit_kernel_space(channels, options.seed)

    def fit_partition(
        self, points: Floats, options: Options, remoteness: Floats | None = None
    ) -> SoftPartition[CMeans]:
        rows = sample_rows(len(points), SAMPLE_SIZE, np.random.default_rng(options.seed))
        return soft_partition(fit_cmeans(points[rows], options.k, options.seed), points)

    def indices(self, partition: SoftPartition[CMeans]) -> dict[str, float]:
        return {"fuzzifier": partition.model.fuzzifier}


JOINT_VECTOR = JointVector()
