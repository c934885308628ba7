"""One medium's kernel fuzzy c-means."""

import math
from dataclasses import dataclass

import numpy as np

from mediakin.methods.base import Channel
from mediakin.methods.cmeans import CMeans, fit_cmeans
from mediakin.methods.geometry import count_distinct, sample_rows
from mediakin.methods.papers.kernel_space import KernelSpace, fit_kernel_space
from mediakin.numeric.blocks import Floats, Ints, in_blocks, serial_blas
from mediakin.numeric.metrics import xie_beni
from mediakin.numeric.sampling import presence

SAMPLE_SIZE = 10_000


@dataclass(frozen=True)
class KernelVoter:
    space: KernelSpace
    cmeans: CMeans
    xie_beni: float  # in the kernel's space; infinite for a single cluster

    @property
    def k(self) -> int:
        return len(self.cmeans.centres)

    @property
    def quality(self) -> float:
        return 1 / (1 + self.xie_beni)

    def memberships(self, block: Floats) -> Floats:
        """(objects, k), with zeros where the medium is absent."""
        shares, present = np.zeros((len(block), self.k)), presence(block)
        shares[present] = self.cmeans.memberships(self.space.place([block[present]]))
        return shares

    def labels(self, features: Floats) -> Ints:
        def label(rows: slice) -> Ints:
            best = self.memberships(features[rows]).argmax(axis=1)
            return np.where(presence(features[rows]), best, -1).astype(np.int32)

        return in_blocks(label, len(features))


def fit_kernel_voter(channel: Channel, k: int | None, seed: int) -> KernelVoter:
    """`k` clusters, or as many as the medium's distinct objects allow."""
    rows = np.flatnonzero(presence(channel.features))
    rows = rows[sample_rows(len(rows), SAMPLE_SIZE, np.random.default_rng(seed))]
    sample = channel.features[rows]
    space = fit_kernel_space([Channel(sample, channel.standardise)], seed)
    points = space.transform([sample])
    cmeans = fit_cmeans(points, k and min(k, count_distinct(points)), seed)
    with serial_blas():
        index = xie_beni(points, cmeans.memberships(points), cmeans.centres)
    return KernelVoter(space, cmeans, math.inf if index is None else index)
