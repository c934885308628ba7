"""How well a fuzzy clustering fits its own points, with no labels."""

import numpy as np

from mediakin.clustering.blocks import BLOCK_ROWS, TINY, Floats
from mediakin.matrices import Matrix


def xie_beni(points: Floats, memberships: Matrix, centres: Floats | None = None) -> float | None:
    """Σ u² |x - v|² / (n * min |v_a - v_b|²). Lower is better. None without two distinct centres.

    Centres that are not given are the means of the points under u².
    """
    weights = (memberships * memberships).astype(np.float64)
    totals = weights.sum(axis=0)
    held = totals > 0
    totals, sums = totals[held], (weights.T @ points)[held]
    centres = sums / totals[:, None] if centres is None else centres[held]
    norms = np.einsum("ij,ij->i", centres, centres)
    squares = np.einsum("ij,ij->i", points, points, dtype=np.float64)
    scatter = weights.sum(axis=1) @ squares - 2 * np.vdot(sums, centres) + totals @ norms
    separation = np.inf
    for start in range(0, len(centres), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        gaps = norms[rows, None] + norms - 2 * centres[rows] @ centres.T
        np.fill_diagonal(gaps[:, rows], np.inf)
        separation = min(separation, gaps.min())
    if not TINY * norms.max() < separation < np.inf:
        return None
    return float(max(scatter, 0) / (len(points) * separation))
