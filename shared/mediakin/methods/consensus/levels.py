"""The collection's other natural scales, nested around the chosen clusters."""

from dataclasses import dataclass

import numpy as np

from mediakin.methods.consensus.sample import PointSample
from mediakin.methods.consensus.scales import elbows, explained_by_cuts
from mediakin.numeric.blocks import Floats, Ints
from mediakin.numeric.kmeans import cluster_sums
from mediakin.numeric.ward import ward

COARSER_LEVELS = 3
FINER_LEVELS = 2
APART = 1.5  # levels closer in their number of clusters show nothing new
SPAN = 1.25  # less than that, or the chosen level's elbow would count for its neighbours too
# Beyond these, a level is of no use for browsing, and its names take longer than all the rest.
MOST_TIMES_FINER = 8
MOST_FINE_CLUSTERS = 400
SMALLEST_MEAN_SIZE = 5


@dataclass(frozen=True)
class Levels:
    """The sample's labels at each level, from the one next to the chosen level on."""

    coarser: list[Ints]
    finer: list[Ints]
    elbows: Floats  # at 1, 2 ... clusters


def other_levels(sample: PointSample, labels: Ints) -> Levels:
    """The cuts with the sharpest elbows, in a tree of which `labels` are a cut too."""
    k, fine = int(labels.max()) + 1, sample.fine
    _, firsts, of_point = np.unique(
        fine.of_point * k + labels, return_index=True, return_inverse=True
    )
    # A cell that lies in several clusters is shared between them.
    shares = np.bincount(of_point) / np.bincount(fine.of_point)[fine.of_point[firsts]]
    sums = fine.sums[fine.of_point[firsts]] * shares[:, None]
    family = cluster_sums(np.eye(sample.families.max() + 1)[sample.families], labels, k).argmax(1)
    tree = ward(sums, labels[firsts], family[labels[firsts]])
    explained = explained_by_cuts(sample, of_point, tree)
    bends = elbows(explained, SPAN)
    most = min(MOST_TIMES_FINER * k, MOST_FINE_CLUSTERS, len(sample) // SMALLEST_MEAN_SIZE)
    coarser = _sharpest(bends, range(2, k), k, COARSER_LEVELS)
    finer = _sharpest(bends, range(k, min(most, len(sums)) + 1), k, FINER_LEVELS)
    return Levels(
        [tree.cut(count)[of_point] for count in reversed(coarser)],
        [tree.cut(count)[of_point] for count in finer],
        elbows(explained),
    )


def _sharpest(bends: Floats, counts: range, k: int, wanted: int) -> list[int]:
    taken = [k]
    for count in sorted(counts, key=lambda count: -bends[count - 1]):
        if bends[count - 1] > 0 and all(
            max(count, other) >= APART * min(count, other) for other in taken
        ):
            taken.append(count)
    return sorted(taken[1 : 1 + wanted])
