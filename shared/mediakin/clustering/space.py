"""One space for all media, in which what they share dominates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mediakin.clustering.blocks import Floats, directions, in_blocks, serial_blas
from mediakin.clustering.components import Projection, fit_projection, principal_axes
from mediakin.clustering.sampling import distinct_rows, presence

SAMPLE_SIZE = 4000


@dataclass(frozen=True)
class SharedSpace:
    projections: tuple[Projection, ...]
    axes: Floats
    lengths: Floats
    weights: Floats
    agreement: Floats
    notes: tuple[str, ...]

    def transform(self, media: Sequence[Floats]) -> Floats:
        def place(rows: slice) -> Floats:
            parts = zip(self.projections, media, self.weights, strict=True)
            joined = np.hstack([project(x[rows]) * (w + 1e-3) for project, x, w in parts])
            return directions(directions(joined) @ self.axes.T * self.lengths)

        return in_blocks(place, len(media[0]))


def fit_shared_space(
    media: Sequence[Floats],
    k: int | None,
    seed: int,
    weights: Sequence[float | None] | None = None,
    standardise: Sequence[bool] | None = None,
) -> SharedSpace:
    rng = np.random.default_rng(seed)
    projections = []
    with serial_blas():
        for x, scaled in zip(media, standardise or [False] * len(media), strict=True):
            rows = distinct_rows([x], rng.permutation(np.flatnonzero(presence(x))), SAMPLE_SIZE)
            projections.append(fit_projection(x[rows], 128, scaled))
        rows = distinct_rows(media, rng.permutation(len(media[0])), SAMPLE_SIZE)
        shares = np.array([1 if w is None else w for w in weights or [1] * len(media)], "f4")
        shares /= shares.sum()
        parts = zip(projections, media, shares, strict=True)
        joined = np.hstack([project(x[rows]) * (w + 1e-3) for project, x, w in parts])
        axes, lengths = principal_axes(joined, 3 * k if k else 48)
    notes = ("counted in full",) * len(media)
    return SharedSpace(tuple(projections), axes, lengths, shares, np.eye(len(media)), notes)
