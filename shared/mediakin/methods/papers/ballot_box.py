"""The weighted vote: every medium's memberships, mapped onto common clusters and averaged."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from mediakin.methods.papers.voters import KernelVoter
from mediakin.numeric.blocks import Floats, Ints, in_blocks, one_hot
from mediakin.numeric.sampling import presence


@dataclass(frozen=True)
class BallotBox:
    """A space whose points are the combined memberships."""

    voters: tuple[KernelVoter, ...]
    targets: tuple[Ints, ...]  # per medium, the common cluster for each of its own
    k: int
    qualities: Floats  # per medium: Q, times whatever else scales its vote
    sized: bool  # whether S counts non-zero features, or is just 1 for a medium that is there
    weights: Floats
    notes: tuple[str, ...]
    agreement: Floats

    def transform(self, media: Sequence[Floats]) -> Floats:
        def vote(rows: slice) -> Floats:
            block = [features[rows] for features in media]
            says = say_of_media(media_sizes(block, self.sized), self.qualities)
            return np.asarray(np.einsum("im,mij->ij", says, self._ballots(block)), np.float32)

        return in_blocks(vote, len(media[0]))

    def disagreement(self, media: Sequence[Floats]) -> Floats:
        """The share of membership that an object's two most different media place differently."""

        def measure(rows: slice) -> Floats:
            ballots = self._ballots([features[rows] for features in media])
            widest = np.full(ballots.shape[1], np.nan, np.float32)
            for ours, theirs in combinations(ballots, 2):
                both = ours.any(axis=1) & theirs.any(axis=1)
                widest[both] = np.fmax(widest, np.abs(ours - theirs).sum(axis=1) / 2)[both]
            return widest

        return in_blocks(measure, len(media[0]))

    def _ballots(self, block: Sequence[Floats]) -> Floats:
        """(media, objects, k)."""
        media = zip(self.voters, self.targets, block, strict=True)
        return np.array([voter.memberships(x) @ one_hot(to, self.k) for voter, to, x in media])


def media_sizes(block: Sequence[Floats], sized: bool) -> Ints:
    """(objects, media): S without its denominator, which is the same along a row and so cancels."""
    counts = (np.count_nonzero(x, axis=1).clip(min=1) if sized else 1 for x in block)
    return np.column_stack([presence(x) * count for x, count in zip(block, counts, strict=True)])


def say_of_media(sizes: Ints, qualities: Floats) -> Floats:
    """(objects, media): Q[r] * S[r, i], with rows that sum to 1."""
    says = sizes * qualities
    shares: Floats = says / says.sum(axis=1, keepdims=True)
    return shares
