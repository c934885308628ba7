"""The two-stage clustering of Cho, Na, Choi and Lee (2013)."""

from collections.abc import Sequence

import numpy as np

from mediakin.methods.base import Channel
from mediakin.methods.consensus import ExplainedByKMeans
from mediakin.methods.consensus.votes import MediumClustering
from mediakin.methods.flat import SoftPartition, soft_partition
from mediakin.methods.geometry import count_distinct, kmeans, require_distinct, sample_rows
from mediakin.methods.papers.kernel_space import KernelSpace, fit_kernel_space
from mediakin.methods.papers.mean_shift import mean_shift
from mediakin.methods.papers.mixture import Mixture, fit_mixture
from mediakin.numeric.blocks import Floats, serial_blas
from mediakin.numeric.neighbours import renumbered
from mediakin.options import Options

SAMPLE_SIZE = 5000
STARTS = 5
WIDEST = 16


class TwoStage(ExplainedByKMeans[KernelSpace, SoftPartition[Mixture]]):
    """The first stage is k-means if k is given, else mean shift. The mixture may drop clusters."""

    space_type = KernelSpace
    partition_type = SoftPartition[Mixture]

    def fit_space(
        self, channels: Sequence[Channel], voters: Sequence[MediumClustering], options: Options
    ) -> KernelSpace:
        # Covariances can be estimated in only so many dimensions.
        width = np.clip(round(len(channels[0].features) ** 0.5 / 2), 2, WIDEST)
        return fit_kernel_space(channels, options.seed, int(width))

    def fit_partition(
        self, points: Floats, options: Options, remoteness: Floats | None = None
    ) -> SoftPartition[Mixture]:
        rng = np.random.default_rng(options.seed)
        sample = points[sample_rows(len(points), SAMPLE_SIZE, rng)]
        with serial_blas():
            if options.k:
                require_distinct(options.k, count_distinct(sample))
                coarse = renumbered(kmeans(sample, options.k, rng, STARTS)[1])
            else:
                coarse = mean_shift(sample, rng)
            return soft_partition(fit_mixture(sample, coarse), points)


TWO_STAGE = TwoStage()
