"""The clustering ensemble of Oviedo and Ortega (2012)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mediakin.errors import MediakinError
from mediakin.methods.base import Channel, Method
from mediakin.methods.flat import SoftPartition, soft_partition
from mediakin.methods.geometry import require_distinct
from mediakin.methods.papers.ballot_box import BallotBox, media_sizes, say_of_media
from mediakin.methods.papers.mappers import (
    Ballot,
    Mapper,
    adequacy_mapper,
    common_clusters,
    concentration,
    optimal_mapper,
    overlaps,
)
from mediakin.methods.papers.voters import KernelVoter, fit_kernel_voter
from mediakin.methods.weights import LAST_RESORT, asked_weights, notes_on
from mediakin.numeric.blocks import Floats, Ints, Mask, in_blocks
from mediakin.numeric.neighbours import connected, renumbered
from mediakin.numeric.sampling import presence
from mediakin.options import Options

# A perfect clustering has index 0, and would otherwise silence every other medium or itself.
LEAST_XIE_BENI = 1e-3


@dataclass(frozen=True)
class Weighting:
    quality: Callable[[float], float]  # Q, from the Xie-Beni index
    # S is the number of non-zero features: as it is, or over the medium's mean number.
    size: Literal["count", "relative"] | None
    note: str


WEIGHTINGS = {
    # A plain count would hand the vote to whichever medium has the densest features.
    "xie-beni": Weighting(lambda index: index, "relative", "weighted by Xie-Beni"),
    "inverse": Weighting(lambda index: 1 / index, "relative", "weighted by 1 / Xie-Beni"),
    "printed": Weighting(lambda index: index, "count", "weighted by Xie-Beni"),
    "equal": Weighting(lambda _: 1, None, "one equal vote"),
}


@dataclass(frozen=True)
class Tally:
    """The model of points that are memberships already."""

    def memberships(self, points: Floats) -> Floats:
        return points

    def closeness(self, points: Floats) -> Floats:
        return points


class Vote(Method[KernelVoter, BallotBox, SoftPartition[Tally]]):
    voter_type = KernelVoter
    space_type = BallotBox
    partition_type = SoftPartition[Tally]

    def __init__(self, weighting: Weighting, mapper: Mapper) -> None:
        self._weighting, self._mapper = weighting, mapper

    def fit_voter(self, channel: Channel, options: Options) -> KernelVoter:
        return fit_kernel_voter(channel, options.k, options.seed)

    def fit_space(
        self, channels: Sequence[Channel], voters: Sequence[KernelVoter], options: Options
    ) -> BallotBox:
        media = [channel.features for channel in channels]
        has = np.column_stack([presence(features) for features in media])
        families = renumbered(connected(len(media), *np.nonzero(has.T @ has)))
        if options.k and families.any():
            shares = _shares(options.k, has, families)
            voters = [
                fit_kernel_voter(*each, options.seed) for each in zip(channels, shares, strict=True)
            ]
        asked = asked_weights(channels)
        ballots = [
            Ballot(voter.labels(features), voter.k)
            for voter, features in zip(voters, media, strict=True)
        ]

        def claim(medium: int) -> tuple[float, ...]:
            """To be the one that the others are mapped to."""
            own_k = voters[medium].k
            return own_k if options.k else own_k > 1, asked[medium] > 0, has[:, medium].sum()

        ranking = sorted(range(len(media)), key=claim, reverse=True)
        targets, k = common_clusters(ballots, ranking, self._mapper)
        require_distinct(options.k or 1, k)

        sized = self._weighting.size is not None and all(each.sparse for each in channels)
        sizes = in_blocks(lambda rows: media_sizes([x[rows] for x in media], sized), len(has))
        qualities = asked * [self._quality(voter) for voter in voters]
        if self._weighting.size == "relative":
            qualities /= sizes.sum(axis=0) / has.sum(axis=0)
        qualities = qualities / (qualities.max() or 1) + LAST_RESORT
        return BallotBox(
            tuple(voters),
            targets,
            k,
            qualities,
            sized,
            weights=say_of_media(sizes, qualities).mean(axis=0),
            notes=notes_on(channels, self._weighting.note + (" and by size" if sized else "")),
            agreement=np.array([[concentration(overlaps(a, b)) for b in ballots] for a in ballots]),
        )

    def fit_partition(
        self, points: Floats, options: Options, remoteness: Floats | None = None
    ) -> SoftPartition[Tally]:
        return soft_partition(Tally(), points)

    def _quality(self, voter: KernelVoter) -> float:
        """A medium with one cluster has nothing to say."""
        index = max(voter.xie_beni, LEAST_XIE_BENI)
        return self._weighting.quality(index) if np.isfinite(index) else 0


def _shares(k: int, has: Mask, families: Ints) -> list[int]:
    """Each medium's k. Groups of media that never meet on an object share it out by their size."""
    sizes = np.array([has[:, families == each].any(axis=1).sum() for each in np.unique(families)])
    if k < len(sizes):
        raise MediakinError(
            f"k = {k} is too small for a vote: {len(sizes)} groups of objects have no medium in "
            "common, and each needs a cluster. Raise k, or leave it out."
        )
    shares = np.ones(len(sizes), int)
    for _ in range(k - len(sizes)):
        shares[(sizes / (shares + 0.5)).argmax()] += 1
    return list(shares[families].tolist())


VOTE = Vote(WEIGHTINGS["xie-beni"], adequacy_mapper)
OPTIMAL = Vote(WEIGHTINGS["xie-beni"], optimal_mapper)
INVERSE = Vote(WEIGHTINGS["inverse"], adequacy_mapper)
PRINTED = Vote(WEIGHTINGS["printed"], adequacy_mapper)
AVERAGE = Vote(WEIGHTINGS["equal"], adequacy_mapper)
