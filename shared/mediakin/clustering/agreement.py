"""How far the media agree with each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from mediakin.clustering.blocks import Floats, Ints, Mask, unit
from mediakin.clustering.neighbours import largest

MOST_COMPARED = 800
# Fewer shared objects than this cannot show that two media are unrelated.
FEWEST_COMPARED = 20
NEIGHBOURS = 15
SHUFFLES = 24
SIGNIFICANT = 3.5
UNRELATED_BELOW = 0.025


@dataclass(frozen=True)
class View:
    """One medium over the sample: its features and components, zero where `has` is false."""

    centred: Floats
    points: Floats
    has: Mask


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
    similarity = unit(points) @ unit(points).T
    np.fill_diagonal(similarity, -2)
    return similarity, largest(similarity, min(NEIGHBOURS, len(points) // 8))


def agreement_matrix(views: Sequence[View], rng: np.random.Generator) -> Floats:
    """Symmetric, with NaN for two media that too few objects share."""
    table = np.eye(len(views))
    for a, b in permutations(range(len(views)), 2):
        both = views[a].has & views[b].has
        table[a, b] = agreement(views[a].points[both], views[b].points[both], rng)
    return (table + table.T) / 2


def coherence(view: View, rng: np.random.Generator) -> float:
    """How well one half of a medium's columns agrees with the other: 0 for pure noise."""
    features = view.centred[view.has]
    if features.shape[1] < 2 or len(features) < FEWEST_COMPARED:
        return 1.0
    return agreement(features[:, 0::2], features[:, 1::2], rng)
