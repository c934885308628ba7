"""How far one object's media contradict each other, as with the wrong photo on a listing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mediakin.clustering.blocks import Floats, Mask, unit
from mediakin.clustering.components import Linear

# With more directions than this allows, the fit would explain the mismatched objects too.
OBJECTS_PER_DIRECTION = 8


@dataclass(frozen=True)
class Comparison:
    """Maps two media onto the directions in which they vary together (their canonical pairs)."""

    first: int
    second: int
    from_first: Linear
    from_second: Linear
    weight: float

    def cosines(self, parts: Sequence[Floats]) -> Floats:
        ours = unit(self.from_first(parts[self.first]))
        theirs = unit(self.from_second(parts[self.second]))
        cosines: Floats = np.einsum("ij,ij->i", ours, theirs)
        return cosines


def fit_comparison(
    first: int, second: int, ours: Floats, theirs: Floats, weight: float
) -> Comparison:
    left, strengths, right = np.linalg.svd(ours.T @ theirs, full_matrices=False)
    kept = slice(max(2, len(ours) // OBJECTS_PER_DIRECTION))
    gains = np.sqrt(strengths[kept, None])
    maps = Linear.of(gains * left.T[kept]), Linear.of(gains * right[kept])
    return Comparison(first, second, *maps, weight)


def mean_disagreement(
    comparisons: Sequence[Comparison], parts: Sequence[Floats], has: Mask
) -> Floats:
    total, weights = np.zeros((2, len(has)), np.float32)
    for pair in comparisons:
        weight = np.float32(pair.weight) * (has[:, pair.first] & has[:, pair.second])
        total += weight * (1 - pair.cosines(parts)).clip(0, 2) / 2
        weights += weight
    scores: Floats = np.divide(total, weights, out=np.full_like(total, np.nan), where=weights > 0)
    return scores
