"""Coordinates in the feature space of a Gaussian kernel, so that a kernel method is a plain one.

They are exact for up to LANDMARKS objects. Beyond, they are Nyström's approximation on a sample of
that size, and cost time in proportion to the objects.
"""

from dataclasses import dataclass

import numpy as np

from mediakin.methods.geometry import squared_distances
from mediakin.numeric.blocks import Floats, serial_blas

LANDMARKS = 1000
NEGLIGIBLE = 1e-7


@dataclass(frozen=True)
class KernelMap:
    """For the kernel exp(-gamma * |a - b|²)."""

    landmarks: Floats
    gamma: float
    mean: Floats
    axes: Floats

    def __call__(self, rows: Floats) -> Floats:
        kernel = np.exp(-self.gamma * squared_distances(rows, self.landmarks))
        return np.asarray((kernel - self.mean) @ self.axes, np.float32)


def fit_kernel_map(
    landmarks: Floats, count: int = LANDMARKS, gamma: float | None = None
) -> KernelMap:
    """The leading `count` coordinates. `gamma` defaults to one over the mean squared distance."""
    with serial_blas():
        squares = squared_distances(landmarks, landmarks)
        gamma = float(gamma or 1 / (squares.mean() or 1))
        kernel = np.exp(-gamma * squares)
        mean = kernel.mean(axis=0)
        values, vectors = np.linalg.eigh(kernel - mean - mean[:, None] + mean.mean())
    kept = np.flatnonzero(values > NEGLIGIBLE)[::-1][:count]
    axes = vectors[:, kept] / np.sqrt(values[kept]) if len(kept) else np.zeros((len(mean), 1))
    return KernelMap(landmarks, gamma, mean, axes)
