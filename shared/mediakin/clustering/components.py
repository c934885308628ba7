"""Principal components, and the linear maps made of them."""

from dataclasses import dataclass

import numpy as np

from mediakin.clustering.blocks import Floats, directions, unit

WIDEST_EXACT = 512
NEGLIGIBLE_VARIANCE = 1e-5


def principal_axes(rows: Floats, count: int) -> tuple[Floats, Floats]:
    """Up to `count` axes (count, width), and the variance along each as a share of the first's."""
    basis = None
    if len(rows) < rows.shape[1] and len(rows) <= WIDEST_EXACT:
        basis = np.linalg.qr(rows.T)[0]
    elif rows.shape[1] > max(WIDEST_EXACT, 2 * count):
        basis = np.random.default_rng(0).standard_normal((rows.shape[1], 2 * count), np.float32)
        for _ in range(3):
            basis = np.linalg.qr(rows.T @ (rows @ basis))[0]
    reduced = rows if basis is None else rows @ basis
    variances, vectors = np.linalg.eigh(reduced.T @ reduced)
    shares = variances[::-1][:count] / variances[-1] if variances[-1] > 0 else np.ones(1, "f4")
    shares = shares[shares > NEGLIGIBLE_VARIANCE]
    axes = vectors[:, ::-1][:, : len(shares)]
    return directions((axes if basis is None else basis @ axes).T), shares


@dataclass(frozen=True)
class Projection:
    """From raw features to unit vectors over their leading components."""

    mean: Floats
    inverse_spread: Floats
    axes: Floats
    lengths: Floats

    def __call__(self, features: Floats) -> Floats:
        """Absent rows come out as zeros."""
        centred = (features - self.mean) * self.inverse_spread
        centred[np.isnan(centred[:, 0])] = 0
        return directions(directions(centred) @ self.axes.T * self.lengths)


def fit_projection(rows: Floats, count: int, standardise: bool) -> Projection:
    mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
    spread = rows.std(axis=0) if standardise else np.ones_like(mean)
    inverse_spread = np.divide(1, spread, out=np.zeros_like(mean), where=spread > 1e-6 * abs(mean))
    axes, shares = principal_axes(unit((rows - mean) * inverse_spread), count)
    return Projection(mean, inverse_spread, axes, np.sqrt(1 / (shares + 0.15)))
