"""The nearest-neighbour graph of the sample."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from mediakin.numeric.blocks import Floats, Ints, in_blocks
from mediakin.numeric.neighbours import largest, rank_weights

SEARCH_ROWS = 256
# Among fewer points, who is nearest is more and more a matter of chance, so ranks count for less.
RANKS_TELL_FROM = 300


@dataclass(frozen=True)
class NeighbourGraph:
    """A random walk between neighbours: `steps[i, j]` is the chance to go from i to j."""

    steps: csr_array

    def average(self, values: Floats) -> Floats:
        """Each point's mean of `values` over its neighbours."""
        return in_blocks(lambda rows: self.steps[rows] @ values, len(values), 4096)


def find_neighbours(points: Floats, count: int) -> Ints:
    """Each point's nearest others. The point itself replaces one that is not similar at all."""

    def search(rows: slice) -> Ints:
        similarity = points[rows] @ points.T
        own = np.arange(rows.start, rows.stop)
        similarity[own - rows.start, own] = -2
        found = largest(similarity, count)
        values = np.take_along_axis(similarity, found, axis=1)
        # A few centred points can all face away from each other, and still need not each be alone.
        # A cosine of exactly 0 is with another family of media.
        linked = (values > 0) | ((values < 0) & (np.arange(found.shape[1]) == 0))
        return np.where(linked, found, own[:, None])

    return in_blocks(search, len(points), SEARCH_ROWS)


def link(neighbours: Ints) -> NeighbourGraph:
    count, each = neighbours.shape
    weights = rank_weights(each, min(1, count / RANKS_TELL_FROM) ** 2)
    entries = np.tile(weights, count), neighbours.ravel(), np.arange(count + 1) * each
    one_way = csr_array(entries, shape=(count, count))
    both_ways = one_way + one_way.T
    return NeighbourGraph(diags_array(1 / both_ways.sum(axis=1)) @ both_ways)
