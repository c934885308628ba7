"""What a method gives the three stages, and what they give it.

Each clusterer fits a *voter* on its medium. The mapper fits a *space* in which every object is a
point. The combiner fits a *partition* of those points. All three are dataclasses that
`storage.arrayfile` can store.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeAlias, TypeVar

from mediakin.numeric.blocks import Floats, Ints, Mask
from mediakin.numeric.matrices import Matrix
from mediakin.options import Options


@dataclass(frozen=True)
class Channel:
    """One medium of some objects."""

    features: Floats  # (objects, width), with NaN rows where the medium is absent
    standardise: bool = False
    weight: float | None = None  # the user's
    sparse: bool = False  # whether a zero feature means that there is nothing there
    terms: Callable[[], Matrix] | None = None  # relative frequencies, if words are the features
    motion_from: int = 0  # the column at which a video's motion follows its appearance, if it does
    # If less than this share of the features' energy varies, all objects say much the same.
    least_variety: float = 0.25


class Voter(Protocol):
    @property
    def quality(self) -> float:
        """From 0, for no structure, to 1."""

    def labels(self, features: Floats) -> Ints:
        """(objects,), with -1 where the medium is absent."""


class Space(Protocol):
    @property
    def weights(self) -> Floats:
        """How much each medium counted. They sum to 1."""

    @property
    def notes(self) -> tuple[str, ...]:
        """The reason for each weight."""

    @property
    def agreement(self) -> Floats:
        """(media, media), from 0 to 1, or NaN where it was not measured."""

    def transform(self, media: Sequence[Floats]) -> Floats: ...

    def disagreement(self, media: Sequence[Floats]) -> Floats:
        """(objects,), between each one's media, or NaN where it was not measured."""


class Partition(Protocol):
    @property
    def level_sizes(self) -> tuple[int, ...]:
        """The number of clusters at each level, from coarse to fine."""

    @property
    def level(self) -> int:
        """The level that the fit chose."""

    def parents(self, level: int) -> Ints: ...

    def memberships(self, points: Matrix, level: int | None = None) -> Matrix: ...

    def typicality(self, points: Matrix, level: int | None = None) -> Floats: ...

    def fits_nowhere(self, points: Matrix) -> Mask: ...


V = TypeVar("V", bound=Voter)
S = TypeVar("S", bound=Space)
P = TypeVar("P", bound=Partition)


class Method(ABC, Generic[V, S, P]):
    voter_type: type[V]
    space_type: type[S]
    partition_type: type[P]

    @abstractmethod
    def fit_voter(self, channel: Channel, options: Options) -> V: ...

    @abstractmethod
    def fit_space(
        self, channels: Sequence[Channel], voters: Sequence[V], options: Options
    ) -> S: ...

    @abstractmethod
    def fit_partition(
        self, points: Matrix, options: Options, remoteness: Floats | None = None
    ) -> P: ...

    def remoteness(self, space: S, channels: Sequence[Channel]) -> Floats | None:
        """Each object's distance from the centre of the features, if the partition needs it."""
        return None

    def points(self, space: S, channels: Sequence[Channel]) -> Matrix:
        return space.transform([channel.features for channel in channels])

    def indices(self, partition: P) -> dict[str, float]:
        """The method's own measures of a fit, for run.json."""
        return {}

    def strengths(self, partition: P, level: int) -> Floats | None:
        """How real each cluster is, from 0 to 1, if the method can tell."""
        return None

    def rival_levels(self, partition: P) -> list[int]:
        """Those that suit the collection nearly as well as the chosen one, or better."""
        return []

    def fit(
        self, channels: Sequence[Channel], options: Options, voters: Sequence[V] = ()
    ) -> tuple[S, P, Matrix]:
        """All three stages in one process: the space, the partition and the points."""
        voters = voters or [self.fit_voter(channel, options) for channel in channels]
        space = self.fit_space(channels, voters, options)
        points = self.points(space, channels)
        return space, self.fit_partition(points, options, self.remoteness(space, channels)), points


AnyMethod: TypeAlias = Method[Any, Any, Any]
