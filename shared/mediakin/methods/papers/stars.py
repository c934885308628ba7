"""Star clustering as a method. Its fit is the placement itself, so it can place nothing new."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mediakin.methods.base import Channel, Method
from mediakin.methods.joint import JointSpace, fit_joint_space
from mediakin.methods.papers import star_rules
from mediakin.methods.papers.similarity import Cosine, FuzzyGrade, Similarity
from mediakin.methods.papers.star_partition import StarPartition, fit_stars
from mediakin.numeric.blocks import Floats, Ints, Mask
from mediakin.numeric.matrices import Matrix
from mediakin.numeric.sampling import presence
from mediakin.options import Options


@dataclass(frozen=True)
class StarVoter:
    found: StarPartition  # among the objects that have the medium

    @property
    def quality(self) -> float:
        return float(np.mean(self.found.typicality() * ~self.found.fits_nowhere()))

    def labels(self, features: Floats) -> Ints:
        labels = np.full(len(features), -1, np.int32)
        labels[presence(features)] = self.found.labels()
        return labels


@dataclass(frozen=True)
class StarSpace(JointSpace):
    """An object's point is its bonds with the stars."""

    found: StarPartition


class StarMethod(Method[StarVoter, StarSpace, StarPartition]):
    """By the fuzzy grade if only words count. Other features are no frequencies: by cosine."""

    voter_type = StarVoter
    space_type = StarSpace
    partition_type = StarPartition

    def __init__(self, rule: star_rules.Rule) -> None:
        self._rule = rule

    def fit_voter(self, channel: Channel, options: Options) -> StarVoter:
        return StarVoter(
            self._find([replace(channel, weight=None)], options, presence(channel.features))
        )

    def fit_space(
        self, channels: Sequence[Channel], voters: Sequence[StarVoter], options: Options
    ) -> StarSpace:
        found, count = voters[0].found, len(channels[0].features)
        # A lone medium has found the stars already, unless objects were replaced since.
        if len(channels) > 1 or len(found.typicality()) != count:
            found = self._find(channels, options, np.ones(count, bool))
        joint = fit_joint_space(channels, options.seed)
        measure = "the fuzzy grade" if _terms_alone(channels) else "cosine"
        notes = tuple(f"{note}; compared by {measure}" for note in joint.notes)
        return StarSpace(joint.scalings, joint.weights, notes, found)

    def points(self, space: StarSpace, channels: Sequence[Channel]) -> Matrix:
        return space.found.matrix()

    def fit_partition(
        self, points: Matrix, options: Options, remoteness: Floats | None = None
    ) -> StarPartition:
        return StarPartition.of(points)

    def _find(self, channels: Sequence[Channel], options: Options, among: Mask) -> StarPartition:
        similarity: Similarity
        if terms := _terms_alone(channels):
            similarity = FuzzyGrade(terms()[among])
        else:
            joint = fit_joint_space(channels, options.seed)
            similarity = Cosine(joint.transform([each.features for each in channels])[among])
        return fit_stars(self._rule, similarity, options.threshold)[0]


def _terms_alone(channels: Sequence[Channel]) -> Callable[[], Matrix] | None:
    counted = [channel for channel in channels if channel.weight != 0]
    return counted[0].terms if len(counted) == 1 else None


STARS = StarMethod(star_rules.stars)
CLIQUES = StarMethod(star_rules.cliques)
BEST_STAR = StarMethod(star_rules.best_star)
FULL_STARS = StarMethod(star_rules.full_stars)
