"""How real each cluster is, beside the clusters that the same method cuts from one round cloud."""

import numpy as np

from mediakin.methods.consensus.sample import JUDGES, PointSample, emphasised
from mediakin.numeric.blocks import Floats, Ints, exact_directions
from mediakin.numeric.components import width_for
from mediakin.numeric.duplicates import HANDFUL

# Retention in a cloud hardly changes with its size, unless its clusters are tiny.
CLOUD_SIZE = 1500
CLOUD_PER_CLUSTER = 15
# Clusters that are smaller on average cannot hold enough of ten neighbours to show that they are
# real, so only as many neighbours judge as a member has fellows.
TINY_BELOW = 5
# Any one pair may be each other's nearest by luck. The mean over all pairs of noise reaches 0.2.
BEYOND_LUCK = 0.5
# Enough to tell a medium with clusters from one without, in a few hundredths of a second.
GLANCE_POINTS, GLANCE_CLUSTERS = 600, (2, 4, 8)


def strengths(sample: PointSample, levels: list[Ints]) -> list[Floats]:
    """Per level and cluster: 0 for the retention of a piece of the cloud, 1 if no neighbour leaves.

    The cloud is a Gaussian with the sample's own spread in each column, as in the gap statistic.
    """
    most = max(int(labels.max()) + 1 for labels in levels)
    count = min(len(sample), max(CLOUD_SIZE, CLOUD_PER_CLUSTER * most))
    spread = np.sqrt(np.square(sample.points).mean(axis=0))
    points = exact_directions(spread * sample.rng.standard_normal((count, len(spread)), np.float32))
    cloud = PointSample(points, np.zeros(count, np.intp), sample.rng, most)

    def beyond_chance(labels: Ints, pieces: Ints, judges: int) -> Floats:
        # In a line or a plane, even pieces of a cloud keep nearly all of their neighbours.
        by_chance = min(cloud.retention(pieces, judges).mean(), 0.9)
        return np.asarray((sample.retention(labels, judges) - by_chance) / (1 - by_chance))

    def strength(labels: Ints) -> Floats:
        k = int(labels.max()) + 1
        pieces = cloud.cells_for(k).cluster(k, cloud.rng)
        found = beyond_chance(labels, pieces, JUDGES)
        if HANDFUL < len(sample) < TINY_BELOW * k:
            own = beyond_chance(labels, pieces, max(1, round(len(sample) / k) - 1))
            if own.mean() >= BEYOND_LUCK:
                found = np.maximum(found, own)
        return found.clip(0, 1)

    return [strength(labels).astype(np.float32) for labels in levels]


def structure_of(points: Floats, rng: np.random.Generator) -> float:
    """The mean strength of a few clusters, at their best scale. The points are in random order."""
    points = points[:GLANCE_POINTS]
    sample = PointSample(*emphasised(points[:, : width_for(len(points))]), rng)
    levels = [sample.fine.cluster(k, rng) for k in GLANCE_CLUSTERS if 5 * k <= len(sample)]
    pairs = zip(strengths(sample, levels), levels, strict=True)
    return max(float(strength[labels].mean()) for strength, labels in pairs)
