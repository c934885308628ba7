"""The joint vector, seen through a Gaussian kernel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mediakin.methods.base import Channel
from mediakin.methods.geometry import sample_rows
from mediakin.methods.joint import JointSpace, fit_joint_space
from mediakin.methods.papers.kernel import LANDMARKS, KernelMap, fit_kernel_map
from mediakin.numeric.blocks import Floats
from mediakin.numeric.sampling import presence

# Between unit vectors, this makes the kernel exp(cosine - 1).
GAMMA = 0.5


@dataclass(frozen=True)
class KernelSpace(JointSpace):
    kernel: KernelMap

    def place(self, block: Sequence[Floats]) -> Floats:
        return self.kernel(super().place(block))


def fit_kernel_space(channels: Sequence[Channel], seed: int, count: int = LANDMARKS) -> KernelSpace:
    joint = fit_joint_space(channels, seed)
    rows = np.flatnonzero(np.any([presence(each.features) for each in channels], axis=0))
    rows = rows[sample_rows(len(rows), LANDMARKS, np.random.default_rng(seed))]
    landmarks = joint.place([each.features[rows] for each in channels])
    kernel = fit_kernel_map(landmarks, count, GAMMA)
    return KernelSpace(joint.scalings, joint.weights, joint.notes, kernel)
