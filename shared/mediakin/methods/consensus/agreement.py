"""How far the media agree: over the collection, and on one object, such as a listing's photo."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from mediakin.numeric.blocks import TINY, Floats, Ints, Mask, normalise
from mediakin.numeric.components import Linear
from mediakin.numeric.neighbours import largest

MOST_COMPARED = 800  # enough to tell UNRELATED_BELOW from chance; the cost is its square
# Fewer shared objects than this cannot show that two media are unrelated.
FEWEST_COMPARED = 20
NEIGHBOURS = 15
SHUFFLES = 24  # they give the spread under chance to about a seventh
SIGNIFICANT = 3.5  # standard deviations: luck then passes for one pair of media in a thousand
UNRELATED_BELOW = 0.025  # films' plots and their posters, the weakest true pair seen, have 0.04
# With more directions than this allows, the fit would explain the mismatched objects too.
OBJECTS_PER_DIRECTION = 8


@dataclass(frozen=True)
class MediumSample:
    """One medium over the sample: its features and components, zero where `has` is false."""

    centred: Floats
    points: Floats
    has: Mask
    variety: float


def variety_of(features: Floats) -> float:
    """The share of the features' energy that differs between objects."""
    return float(features.var(axis=0).sum() / (np.square(features).mean(axis=0).sum() + TINY))


def agreement(ours: Floats, theirs: Floats, rng: np.random.Generator) -> float:
    """How alike our neighbours are in their medium: 0 as by chance, 1 as its own neighbours are.

    NaN when there are too few objects to tell.
    """
    if len(ours) < FEWEST_COMPARED:
        return np.nan
    rows = rng.permutation(len(ours))[:MOST_COMPARED]
    _, our_neighbours = _neighbourhood(ours[rows])
    similarity, their_neighbours = _neighbourhood(theirs[rows])

    def likeness(neighbours: Ints, order: Ints) -> float:
        return float(similarity[order[:, None], order[neighbours]].mean())

    shuffled = [likeness(our_neighbours, rng.permutation(len(rows))) for _ in range(SHUFFLES)]
    found, ceiling = (
        likeness(neighbours, np.arange(len(rows))) - float(np.mean(shuffled))
        for neighbours in (our_neighbours, their_neighbours)
    )
    return min(1.0, found / ceiling) if found > SIGNIFICANT * np.std(shuffled) + 1e-6 else 0.0


def _neighbourhood(points: Floats) -> tuple[Floats, Ints]:
    similarity = normalise(points) @ normalise(points).T
    np.fill_diagonal(similarity, -2)
    return similarity, largest(similarity, min(NEIGHBOURS, len(points) // 8))


def agreement_matrix(samples: Sequence[MediumSample], rng: np.random.Generator) -> Floats:
    """Symmetric, with NaN for two media that too few objects share."""
    table = np.eye(len(samples))
    for a, b in permutations(range(len(samples)), 2):
        both = samples[a].has & samples[b].has
        table[a, b] = agreement(samples[a].points[both], samples[b].points[both], rng)
    return (table + table.T) / 2


@dataclass(frozen=True)
class Comparison:
    """Maps two media onto the directions in which they vary together (their canonical pairs)."""

    first: int
    second: int
    from_first: Linear
    from_second: Linear
    weight: float

    def cosines(self, components: Sequence[Floats]) -> Floats:
        ours = normalise(self.from_first(components[self.first]))
        theirs = normalise(self.from_second(components[self.second]))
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
    comparisons: Sequence[Comparison], components: Sequence[Floats], has: Mask
) -> Floats:
    total, weights = np.zeros((2, len(has)), np.float32)
    for pair in comparisons:
        weight = np.float32(pair.weight) * (has[:, pair.first] & has[:, pair.second])
        total += weight * (1 - pair.cosines(components)).clip(0, 2) / 2
        weights += weight
    scores: Floats = np.divide(total, weights, out=np.full_like(total, np.nan), where=weights > 0)
    return scores
