"""How much each view counts, and why. 1 is a full weight."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mediakin.methods.base import Channel
from mediakin.methods.consensus.agreement import FEWEST_COMPARED, UNRELATED_BELOW, MediumSample
from mediakin.numeric.blocks import Floats, Ints, Mask
from mediakin.numeric.neighbours import connected

# Texts and pictures of the same objects agree by 0.3 to 0.6, and a clip's sound by about 0.1.
FULL_WEIGHT_FROM = 0.15
# For the view of a video that does not lead. In full, it halves the ARI of clips by genre.
MOTION_WEIGHT = 0.4
FAINT = 0.1  # a strength that noise and random words do not reach
AGREES = "agrees with the others"
ALONE = "the only medium to go by for its objects"
UNRELATED = "unrelated to the others"
BY_MOTION = "its motion counts, as the clips look alike"

Verdicts = dict[int, tuple[float, str]]


@dataclass(frozen=True)
class Evidence:
    """Each has an entry per view."""

    channels: Sequence[Channel]
    samples: Sequence[MediumSample]
    owners: Ints  # the medium that it is a view of
    coverage: Floats  # the share of the objects that has it
    agreements: Floats  # with every other

    @property
    def is_motion(self) -> Mask:
        return np.asarray(self.owners != np.arange(len(self.owners)))

    def related(self, usable: Mask) -> Mask:
        """Pairs of different views that agree, or that share too few objects to show otherwise."""
        pairs: Mask = ~(self.agreements < UNRELATED_BELOW) & usable & usable[:, None]
        np.fill_diagonal(pairs, False)
        return pairs


def weigh(
    evidence: Evidence, families: Sequence[Ints], rng: np.random.Generator
) -> tuple[Floats, tuple[str, ...]]:
    """A weight for each view, and a note for each medium."""
    asked = [channel.weight for channel in evidence.channels]
    varies = np.array([sampled.points.any() for sampled in evidence.samples])
    allowed = np.array([weight != 0 for weight in asked])
    verdicts: Verdicts = {}
    for family in families:
        usable = allowed & np.isin(np.arange(len(asked)), family)
        if (usable & varies).any():
            for view in np.flatnonzero(usable & ~varies).tolist():
                verdicts[view] = 0.0, "the same on every object that has it"
            usable &= varies
        if usable.sum() == 1:
            verdicts[int(usable.argmax())] = 1.0, ALONE
        elif usable.any():
            links = (evidence.agreements > 0) & evidence.related(usable)
            camps = connected(len(asked), *np.nonzero(links))
            verdicts |= _follow(_leader(evidence, usable, camps, rng), evidence, usable, camps)
    weights = np.array([verdicts.get(view, (0.0, ""))[0] for view in range(len(asked))])
    for medium in np.flatnonzero(~evidence.is_motion).tolist():
        if (weight := asked[medium]) is not None:
            own = evidence.owners == medium
            weights[own] = weight and weight * _shares(evidence, weights, own, varies, rng)
            verdicts[medium] = weight, "the weight that was asked for"
    notes = [verdicts[view][1] for view in np.flatnonzero(~evidence.is_motion).tolist()]
    for view in np.flatnonzero(evidence.is_motion).tolist():
        medium = evidence.owners[view]
        if weights[view] > weights[medium] and asked[medium] is None:
            notes[medium] = BY_MOTION
    return weights, tuple(notes)


def _shares(
    evidence: Evidence, weights: Floats, own: Mask, varies: Mask, rng: np.random.Generator
) -> Floats:
    """How one medium's views take the user's weight. The one that leads has all of it."""
    if weights[own].any():
        return np.asarray(weights[own] / weights[own].max())
    views = np.flatnonzero(own)
    if (own & varies).sum() > 1:
        return np.asarray(views == _leader(evidence, own, evidence.owners, rng), float)
    return np.asarray(views == views[varies[own].argmax()], float)


def _leader(evidence: Evidence, usable: Mask, camps: Ints, rng: np.random.Generator) -> int:
    """The view to follow where they differ.

    Short of the user's choice, it is the first that is widespread, says different things of
    different objects, has clusters, and has other media to back it up.
    """
    coverage, views = evidence.coverage * usable, np.flatnonzero(usable).tolist()
    backing = np.bincount(camps, coverage * ~evidence.is_motion)[camps]
    # It takes a moment to measure, and changes nothing where all count in full.
    in_doubt = (evidence.agreements[usable][:, usable] < FULL_WEIGHT_FROM).any()
    in_doubt |= evidence.is_motion.any()
    structure = {view: _structure(evidence.samples[view], rng) if in_doubt else 1 for view in views}

    variety = [sampled.variety for sampled in evidence.samples]
    # In clips of one scene, the framing or a colour may still vary, but less than the action does.
    outdone = {
        medium
        for view in views
        if (medium := int(evidence.owners[view])) in views
        and variety[view] > variety[medium]
        and structure[view] > structure[medium] + FAINT
    }

    def claim(view: int) -> tuple[float, ...]:
        channel = evidence.channels[view]
        return (
            channel.weight if channel.weight and channel.weight >= 1 else 0,
            coverage[view] >= coverage.max() / 2,
            variety[view] >= channel.least_variety and view not in outdone,
            structure[view] >= min(FAINT, max(structure.values()) / 4),
            backing[view] >= 0.7 * backing.max(),
        )

    return max(views, key=claim)


def _structure(sampled: MediumSample, rng: np.random.Generator) -> float:
    from mediakin.methods.consensus.strength import structure_of  # loads SciPy

    points = sampled.points[sampled.has]
    return structure_of(points, rng) if len(points) >= FEWEST_COMPARED else 1.0


def _follow(
    leader: int, evidence: Evidence, usable: Mask, camps: Ints
) -> Iterator[tuple[int, tuple[float, str]]]:
    related, coverage = evidence.related(usable), evidence.coverage
    for view in np.flatnonzero(usable).tolist():
        others = usable & (evidence.owners != evidence.owners[view])
        partners = related[view] & (camps == camps[leader])
        if view == leader:
            agrees = (related[view] & others).any()
            note = AGREES if agrees else "followed, as the media are unrelated"
            yield view, (1.0, note if others.any() else ALONE)
        elif not partners.any():
            yield view, (0.0, UNRELATED)
        else:
            support = np.nan_to_num(evidence.agreements[view, partners], nan=1).max()
            support /= FULL_WEIGHT_FROM
            spread = coverage[view] / coverage[leader]
            weight = float(min(1, support) * min(1, spread))
            doubt = (
                "only weakly related to the others" if support < spread else "many objects lack it"
            )
            note = AGREES if weight > 0.9 else doubt
            second = evidence.is_motion[view] or evidence.owners[leader] == view
            yield view, (weight * (MOTION_WEIGHT if second else 1), note)
