"""How much each medium counts, and why. 1 is a full weight."""

from collections.abc import Iterator, Sequence

import numpy as np

from mediakin.methods.consensus.agreement import UNRELATED_BELOW, MediumSample, coherence
from mediakin.numeric.blocks import Floats, Ints, Mask
from mediakin.numeric.neighbours import connected

FULL_WEIGHT_FROM = 0.15
AGREES = "agrees with the others"


def weigh(
    samples: Sequence[MediumSample],
    coverage: Floats,
    agreements: Floats,
    families: Sequence[Ints],
    asked: Sequence[float | None],
    rng: np.random.Generator,
) -> tuple[Floats, tuple[str, ...]]:
    """`coverage` is the share of the objects that has each medium."""
    varies = np.array([sampled.points.any() for sampled in samples])
    allowed = np.array([weight != 0 for weight in asked])
    verdicts: dict[int, tuple[float, str]] = {}
    for family in families:
        usable = allowed & np.isin(np.arange(len(samples)), family)
        if (usable & varies).any():
            for medium in np.flatnonzero(usable & ~varies).tolist():
                verdicts[medium] = 0.0, "the same on every object that has it"
            usable &= varies
        if usable.sum() == 1:
            verdicts[int(usable.argmax())] = 1.0, "the only medium to go by for its objects"
        elif usable.any():
            camps = connected(
                len(samples), *np.nonzero((agreements > 0) & _related(agreements, usable))
            )
            coherences = np.array([coherence(sampled, rng) for sampled in samples]) * usable
            leader = _leader(coverage * usable, coherences, camps, asked)
            verdicts |= _follow(leader, coverage, agreements, camps, usable)
    for medium, weight in enumerate(asked):
        if weight is not None:
            verdicts[medium] = float(weight), "the weight that was asked for"
    weights, notes = zip(*(verdicts[medium] for medium in range(len(samples))), strict=True)
    return np.array(weights), notes


def _related(agreements: Floats, usable: Mask) -> Mask:
    """Pairs of different media that agree, or that share too few objects to show otherwise."""
    pairs: Mask = ~(agreements < UNRELATED_BELOW) & usable & usable[:, None]
    np.fill_diagonal(pairs, False)
    return pairs


def _leader(
    coverage: Floats, coherences: Floats, camps: Ints, asked: Sequence[float | None]
) -> int:
    """The medium to follow where they differ.

    The data cannot say which of two unrelated media is the subject. So, short of the user's
    choice, it is the first that is widespread, is not just noise, and has others to back it up.
    """
    backing = np.bincount(camps, coverage)[camps]

    def claim(medium: int) -> tuple[float, ...]:
        weight = asked[medium] or 0
        return (
            weight if weight >= 1 else 0,
            coverage[medium] >= coverage.max() / 2,
            coherences[medium] >= coherences.max() / 4,
            backing[medium] >= 0.7 * backing.max(),
        )

    return int(max(np.flatnonzero(coverage).tolist(), key=claim))


def _follow(
    leader: int, coverage: Floats, agreements: Floats, camps: Ints, usable: Mask
) -> Iterator[tuple[int, tuple[float, str]]]:
    related = _related(agreements, usable)
    for medium in np.flatnonzero(usable).tolist():
        partners = related[medium] & (camps == camps[leader])
        if medium == leader:
            note = AGREES if related[medium].any() else "followed, as the media are unrelated"
            yield medium, (1.0, note)
        elif not partners.any():
            yield medium, (0.0, "unrelated to the others")
        else:
            support = np.nan_to_num(agreements[medium, partners], nan=1).max() / FULL_WEIGHT_FROM
            spread = coverage[medium] / coverage[leader]
            weight = float(min(1, support) * min(1, spread))
            doubt = (
                "only weakly related to the others" if support < spread else "many objects lack it"
            )
            yield medium, (weight, AGREES if weight > 0.9 else doubt)
