"""Principal components, and the linear maps made of them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mediakin.numeric.blocks import TINY, Floats, Ints, exact_directions, lengths_of, normalise

WIDEST_EXACT = 512  # beyond this, the exact method takes longer than the rest of a fit
NEGLIGIBLE_VARIANCE = 1e-5  # of the first component's: what is left by rounding in float32
# Components with less than this share of the first one's variance fade; the rest count alike.
FADE = 0.15
FEW = 20  # rows; with no more, all but the strongest components fade
# A row that is so many times as long as nearly all others would take the centre with it.
OVERLONG, NEARLY_ALL = 10, 0.95
# More columns add only noise to a large collection, and in a small one each object would get one
# to itself.
NARROWEST, USUAL_WIDTH, ROWS_PER_COLUMN = 8, 96, 8


@dataclass(frozen=True)
class Linear:
    """A matrix product whose result for a row is the same alone or in any batch."""

    axes: Floats
    gains: Floats

    @classmethod
    def of(cls, rows: Floats) -> Self:
        """The map `x -> x @ rows.T`."""
        return cls(exact_directions(rows), lengths_of(rows).astype(np.float32))

    def select(self, outputs: Ints) -> "Linear":
        return Linear(self.axes[outputs], self.gains[outputs])

    def __call__(self, rows: Floats) -> Floats:
        mapped: Floats = self.of_directions(rows) * lengths_of(rows)[:, None]
        return mapped

    def of_directions(self, rows: Floats) -> Floats:
        """The map of the rows scaled to length 1."""
        return exact_directions(rows) @ self.axes.T * self.gains


def width_for(rows: int) -> int:
    """How many components to cluster so many rows by."""
    return int(np.clip(rows // ROWS_PER_COLUMN, NARROWEST, USUAL_WIDTH))


def principal_axes(rows: Floats, count: int) -> tuple[Floats, Floats]:
    """From 1 to `count` axes (count, width), and the rows' mean square along each."""
    basis = None
    if len(rows) < rows.shape[1] and len(rows) <= WIDEST_EXACT:
        basis = np.linalg.qr(rows.T)[0]
    elif rows.shape[1] > max(WIDEST_EXACT, 2 * count):
        # Randomised subspace iteration: the exact method is cubic in the width.
        basis = np.random.default_rng(0).standard_normal((rows.shape[1], 2 * count), np.float32)
        for _ in range(3):
            basis = np.linalg.qr(rows.T @ (rows @ basis))[0]
    reduced = rows if basis is None else rows @ basis
    squares, vectors = np.linalg.eigh(reduced.T @ reduced / len(rows))
    kept = int(np.clip(np.sum(squares > NEGLIGIBLE_VARIANCE * squares[-1]), 1, count))
    axes = vectors[:, ::-1][:, :kept]
    return (axes if basis is None else basis @ axes).T, np.maximum(squares[::-1][:kept], TINY)


@dataclass(frozen=True)
class Scaling:
    """Centres a medium's features. Absent rows come out as zeros."""

    mean: Floats
    inverse_spread: Floats | None
    usual_length: float = 0.0  # to which overlong rows are cut, if the fit met any

    def __call__(self, features: Floats) -> Floats:
        if self.usual_length:
            features = _shortened(features, self.usual_length)
        centred = np.subtract(features, self.mean, dtype=np.float32)
        if self.inverse_spread is not None:
            centred *= self.inverse_spread
        centred[np.isnan(centred[:, 0])] = 0
        return centred


def _shortened(rows: Floats, usual: float) -> Floats:
    lengths = lengths_of(rows.astype(np.float64))[:, None]
    return np.where(lengths > OVERLONG * usual, rows * (usual / np.maximum(lengths, TINY)), rows)


def fit_scaling(rows: Floats, standardise: bool) -> Scaling:
    lengths = lengths_of(rows)
    usual = float(np.quantile(lengths, NEARLY_ALL, method="lower"))
    if not standardise and 0 < OVERLONG * usual < lengths.max():
        return replace(_fit_centre(_shortened(rows, usual), standardise), usual_length=usual)
    return _fit_centre(rows, standardise)


def _fit_centre(rows: Floats, standardise: bool) -> Scaling:
    mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
    inverse_spread = None
    if standardise:
        spread = rows.std(axis=0, dtype=np.float64)
        varies = spread > 1e-6 * np.abs(mean)
        inverse_spread = np.divide(1, spread, out=np.zeros_like(mean), where=varies)
    # The plain mean lies inside a dominant cluster, which would then have no direction. Distant
    # objects draw the centre out of it, and change little where all are about as far.
    pull = lengths_of(Scaling(mean, inverse_spread)(rows).astype(np.float64))
    centre = (pull @ rows / pull.sum()).astype(np.float32) if pull.any() else mean
    return Scaling(centre, inverse_spread)


@dataclass(frozen=True)
class Projection:
    """From one medium's features to its leading components, none with a variance above 1."""

    scaling: Scaling
    components: Linear

    def __call__(self, features: Floats) -> Floats:
        return self.components.of_directions(self.scaling(features))


def fit_projection(rows: Floats, count: int, standardise: bool) -> Projection:
    scaling = fit_scaling(rows, standardise)
    axes, variances = principal_axes(normalise(scaling(rows)), count)
    # Among a few objects, equal variances would put every one equally far from every other.
    fade = FADE + (FEW / len(rows)) ** 2
    gains = np.sqrt((1 + fade) / (1 + FADE) / (variances + fade * variances[0]))
    return Projection(scaling, Linear.of(axes * gains[:, None]))
