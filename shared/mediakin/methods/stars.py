"""Star clustering as a method. Its fit is the placement itself, so it places nothing new."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from mediakin.clustering.blocks import Floats, Ints, Mask, serial_blas
from mediakin.clustering.sampling import presence
from mediakin.matrices import Matrix, is_sparse
from mediakin.methods import star_rules
from mediakin.methods.base import Channel, Method
from mediakin.methods.flat import OneLevel, by_falling_size
from mediakin.methods.joint import JointSpace, fit_joint_space
from mediakin.methods.similarity import Cosine, FuzzyGrade, Similarity
from mediakin.methods.star_rules import Rule
from mediakin.options import Options


@dataclass(frozen=True)
class StarPartition(OneLevel):
    """Stars by falling size. `starts`, `stars` and `bonds` are a compressed sparse row matrix."""

    centres: Ints
    starts: Ints
    stars: Ints
    bonds: Floats  # above 0, and 1 for a centre

    @property
    def level_sizes(self) -> tuple[int, ...]:
        return (len(self.centres),)

    def memberships(self, points: Matrix = None, level: int | None = None) -> Matrix:
        """Sparse. An object in several stars is shared out in proportion to its bonds."""
        totals = np.repeat(np.add.reduceat(self.bonds, self.starts[:-1]), np.diff(self.starts))
        shape = len(self.starts) - 1, len(self.centres)
        return csr_array((self.bonds / totals, self.stars, self.starts), shape)

    def labels(self) -> Ints:
        return np.asarray(self.memberships().argmax(axis=1))

    def typicality(self, points: Matrix = None, level: int | None = None) -> Floats:
        return np.maximum.reduceat(self.bonds, self.starts[:-1])

    def fits_nowhere(self, points: Matrix = None) -> Mask:
        """Those that are alone in their star."""
        alone: Mask = np.bincount(self.stars)[self.labels()] == 1
        return alone


def fit_stars(rule: Rule, similarity: Similarity, threshold: float | None) -> StarPartition:
    with serial_blas():
        found = list(rule(similarity, threshold))
    rows = np.concatenate([[star.centre, *star.members] for star in found])
    bonds = np.concatenate([[1, *star.bonds] for star in found], dtype=np.float32)
    columns = np.repeat(np.arange(len(found)), [1 + len(star.members) for star in found])
    matrix = csr_array((bonds, (rows, columns)))
    order = by_falling_size(matrix.argmax(axis=1))
    matrix = matrix[:, order].sorted_indices()
    centres = np.array([star.centre for star in found])[order]
    return StarPartition(centres, matrix.indptr, matrix.indices, matrix.data)


@dataclass(frozen=True)
class StarVoter:
    own_labels: Ints  # of the objects that have the medium
    quality: float  # the mean bond of an object with its star, or 0 if it is alone

    def labels(self, features: Floats) -> Ints:
        labels = np.full(len(features), -1, np.int32)
        labels[presence(features)] = self.own_labels
        return labels


class StarMethod(Method[StarVoter, JointSpace, StarPartition]):
    """By the fuzzy grade if only words count. Other features are no frequencies: by cosine."""

    voter_type = StarVoter
    space_type = JointSpace
    partition_type = StarPartition

    def __init__(self, rule: Rule) -> None:
        self._rule = rule

    def fit_voter(self, channel: Channel, options: Options) -> StarVoter:
        alone = [replace(channel, weight=None)]
        points = self.points(self.fit_space(alone, (), options), alone)
        partition = self.fit_partition(points[presence(channel.features)], options)
        quality = np.mean(partition.typicality() * ~partition.fits_nowhere())
        return StarVoter(partition.labels(), float(quality))

    def fit_space(
        self, channels: Sequence[Channel], voters: Sequence[StarVoter], options: Options
    ) -> JointSpace:
        space = fit_joint_space(channels, options.seed)
        measure = "the fuzzy grade" if _terms_alone(space, channels) else "cosine"
        return replace(space, notes=tuple(f"{note}, compared by {measure}" for note in space.notes))

    def points(self, space: JointSpace, channels: Sequence[Channel]) -> Matrix:
        terms = _terms_alone(space, channels)
        return terms() if terms else super().points(space, channels)

    def fit_partition(self, points: Matrix, options: Options) -> StarPartition:
        similarity = FuzzyGrade(points) if is_sparse(points) else Cosine(points)
        return fit_stars(self._rule, similarity, options.threshold)


def _terms_alone(space: JointSpace, channels: Sequence[Channel]) -> Callable[[], Matrix] | None:
    counted = [channel for channel, weight in zip(channels, space.weights, strict=True) if weight]
    return counted[0].terms if len(counted) == 1 else None


STARS = StarMethod(star_rules.stars)
CLIQUES = StarMethod(star_rules.cliques)
BEST_STAR = StarMethod(star_rules.best_star)
FULL_STARS = StarMethod(star_rules.full_stars)
