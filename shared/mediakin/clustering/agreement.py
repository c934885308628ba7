"""How far the media agree with each other, and how much each should therefore count."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from mediakin.clustering.blocks import Floats, Ints, Mask, unit
from mediakin.clustering.neighbours import connected, largest

MOST_COMPARED = 800
# Fewer shared objects than this cannot show that two media are unrelated.
FEWEST_COMPARED = 20
NEIGHBOURS = 15
SHUFFLES = 24
SIGNIFICANT = 3.5
UNRELATED_BELOW = 0.025
FULL_WEIGHT_FROM = 0.15
AGREES = "agrees with the others"


@dataclass(frozen=True)
class View:
    """One medium over the sample. `points` are its components, and zeros where `has` is false."""

    points: Floats
    has: Mask
    coverage: float
    # How well one half of its feature columns agrees with the other: 0 for pure noise.
    coherence: float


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


def weigh(
    views: Sequence[View], agreements: Floats, asked: Sequence[float | None]
) -> list[tuple[float, str]]:
    """A weight and its reason for each of some media that meet. 1 is a full weight."""
    usable = np.array([view.points.any() for view in views]) & [w != 0 for w in asked]
    related = ~(agreements < UNRELATED_BELOW) & usable & usable[:, None]
    camp = connected(len(views), *np.nonzero(agreements * related > 0))
    leader = _leader(views, camp, usable, asked)
    followed = camp == camp[leader]

    def automatic(medium: int) -> tuple[float, str]:
        if not usable[medium]:
            return 0.0, "the same on every object that has it"
        if medium == leader:
            return 1.0, _leader_note(usable, related[medium])
        others = followed & (np.arange(len(views)) != medium)
        if not related[medium, others].any():
            return 0.0, "unrelated to the others"
        support = np.nan_to_num(agreements[medium, others], nan=1).max() / FULL_WEIGHT_FROM
        coverage = views[medium].coverage / views[leader].coverage
        weight = float(min(1, support) * min(1, coverage))
        if weight > 0.9:
            return weight, AGREES
        if support < coverage:
            return weight, "only weakly related to the others"
        return weight, "many objects lack it"

    return [
        automatic(medium) if weight is None else (weight, "the weight that was asked for")
        for medium, weight in enumerate(asked)
    ]


def _leader_note(usable: Mask, related: Mask) -> str:
    if usable.sum() == 1:
        return "the only medium to go by for its objects"
    return AGREES if related.sum() > 1 else "followed, as the media are unrelated"


def _leader(views: Sequence[View], camp: Ints, usable: Mask, asked: Sequence[float | None]) -> int:
    """The medium to follow where they differ.

    The data cannot say which of two unrelated media is the subject. So after the user's choice,
    and the media that back each other up, it is the first that is widespread and not just noise.
    """
    coverage = np.array([view.coverage for view in views]) * usable
    coherence = np.nan_to_num([view.coherence for view in views], nan=1) * usable
    backing = np.bincount(camp, coverage)[camp]

    def claim(medium: int) -> tuple[float, ...]:
        weight = asked[medium] or 0
        return (
            usable[medium],
            weight if weight >= 1 else 0,
            coverage[medium] >= coverage.max() / 2,
            coherence[medium] >= coherence.max() / 4,
            backing[medium] >= 0.7 * backing.max(),
        )

    return max(range(len(views)), key=claim)
