"""From prior scores and examples to a class for every point of a sample."""

from dataclasses import dataclass

import numpy as np

from mediakin.methods.steering.examples import ExampleRows
from mediakin.numeric.blocks import TINY, Floats, Ints, normalise, one_hot, softmax
from mediakin.numeric.duplicates import HANDFUL
from mediakin.numeric.graph import link

# All were chosen on the tuning corpora of docs/steering.md, where half or twice does much the same.
NEIGHBOURS = 15
POINTS_PER_NEIGHBOUR = 20  # in a small collection, many would reach across all of its groups
MEMBERS_PER_NEIGHBOUR = 4  # and likewise where the mean class is small
STEPS, NEIGHBOURS_SHARE = 2, 0.8
ROUNDS = 5
SHARPNESS = 4  # per standard deviation of the scores
PRIOR_SHARE = 0.4  # beside the likeness to a class's centre
COSINE_SPREAD = 0.15  # of the cosines with the centres, which this brings to the priors' scale
OWN_SHARE = 0.3  # of a point's scores is kept from smoothing, which blurs small classes
SIZE_WEIGHT = 0.25  # of a class's log size: at 0, small classes take from large ones


class Smoother:
    """Mixes each point's values with its neighbours'."""

    def __init__(self, neighbours: Ints, k: int) -> None:
        per_neighbour = max(POINTS_PER_NEIGHBOUR, MEMBERS_PER_NEIGHBOUR * k)
        count = int(np.clip(len(neighbours) // per_neighbour, 1, NEIGHBOURS))
        self._graph = link(neighbours[:, :count])
        # In a handful of points, the nearest to a small group's members may be of other groups.
        self._steps = STEPS if len(neighbours) > HANDFUL else 0

    def __call__(self, values: Floats) -> Floats:
        mixed = values
        for _ in range(self._steps):
            mixed = (1 - NEIGHBOURS_SHARE) * values + NEIGHBOURS_SHARE * self._graph.average(mixed)
        return mixed


@dataclass(frozen=True)
class Centres:
    """The classes' directions from their common centre.

    From the centre of the points, a class that has most of them would lie in no direction.
    """

    origin: Floats
    directions: Floats

    @classmethod
    def of(cls, points: Floats, shares: Floats) -> "Centres":
        sizes = shares.sum(axis=0)
        origin = (shares.T @ points / (sizes[:, None] + TINY)).mean(axis=0)
        return cls(origin, normalise(shares.T @ normalise(points - origin)))

    def cosines(self, points: Floats) -> Floats:
        return normalise(points - self.origin) @ self.directions.T


def spread(
    points: Floats,
    prior: Floats,
    start: Floats,
    examples: ExampleRows,
    smooth: Smoother | None = None,
    prior_share: float = PRIOR_SHARE,
) -> Floats:
    """Move each class's centre to the unit points that it draws, and judge them by both again.

    `prior` and `start` are (points, classes), in standard deviations. Returns each point's shares
    in the classes, and examples keep theirs.
    """

    def shares_of(scores: Floats) -> Floats:
        shares = softmax(scores)
        shares[examples.rows] = one_hot(examples.classes, prior.shape[1])
        return shares

    shares = shares_of(SHARPNESS * start)
    for _ in range(ROUNDS):
        likeness = Centres.of(points, shares).cosines(points) / COSINE_SPREAD
        scores = prior_share * prior + (1 - prior_share) * likeness
        if smooth:
            scores = OWN_SHARE * scores + (1 - OWN_SHARE) * smooth(scores)
        shares = shares_of(SHARPNESS * scores + SIZE_WEIGHT * np.log(shares.sum(axis=0) + 1))
    return shares


def scaled(scores: Floats) -> Floats:
    """Each row centred, and all in standard deviations."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    return np.asarray(centred / (centred.std() + TINY), np.float32)


def standardised(scores: Floats) -> Floats:
    """Each column centred, since some names are near everything, and all on one scale.

    NaN becomes 0.
    """
    known = ~np.isnan(scores)
    means = np.nansum(scores, axis=0) / np.maximum(known.sum(axis=0), 1)
    centred = np.nan_to_num(scores - means)
    deviation = np.sqrt(np.square(centred).sum() / max(known.sum(), 1) + TINY)
    return np.asarray(centred / deviation, np.float32)
