"""The points that clusters are fitted on: their neighbours, and cells that summarise them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mediakin.numeric.blocks import Floats, Ints, Mask, exact_directions, normalise
from mediakin.numeric.duplicates import HANDFUL
from mediakin.numeric.graph import find_neighbours, link
from mediakin.numeric.kmeans import cluster_sums, draw, kmeans
from mediakin.numeric.neighbours import renumbered, smooth
from mediakin.numeric.ward import Dendrogram, ward


@dataclass(frozen=True)
class Smoothing:
    neighbours: int
    steps: int
    cells: int


# Few neighbours, so that a group of fifteen stays whole, and cells enough for 500 clusters.
FINE = Smoothing(neighbours=12, steps=4, cells=1024)
# A large cluster is more steps across.
COARSE = Smoothing(neighbours=40, steps=6, cells=384)
COARSE_FROM = 100  # points in the mean cluster
# A point keeps so much of its own place at each step, or many steps would blur close clusters.
RESTART = 0.1
# So many of a point's neighbours judge its cluster. With five, every burst of like photos is a
# cluster; with twenty, clusters of a few dozen are lost.
JUDGES = 10
CELL_ROUNDS = 16  # seeds are drawn in batches, each far from those before
# Columns are weighed by this power of their spread. At 0 the faint ones drown what media share.
EMPHASIS = 1


@dataclass(frozen=True)
class Cells:
    """Small groups of smoothed points, on which trying a clustering costs next to nothing."""

    of_point: Ints
    sums: Floats
    families: Ints

    @cached_property
    def tree(self) -> Dendrogram:
        return ward(self.sums, self.families)

    def cluster(self, k: int, rng: np.random.Generator, starts: int = 0) -> Ints:
        """The points' labels, by k-means from Ward's clusters and from `starts` random ones."""
        labels = self.tree.cut(k)
        for family in np.unique(self.families):
            own = self.families == family
            names, guess = np.unique(labels[own], return_inverse=True)
            labels[own] = names[kmeans(self.sums[own], len(names), rng, starts, guess)]
        return labels[self.of_point]


class PointSample:
    """Unit `points`, each in a family of media, for at least `fewest` clusters."""

    def __init__(
        self, points: Floats, families: Ints, rng: np.random.Generator, fewest: int = 1
    ) -> None:
        self.points, self.families, self.rng, self._fewest = points, families, rng, fewest
        self.neighbours = find_neighbours(points, min(COARSE.neighbours, max(1, len(points) - 1)))
        # A handful of points has groups of only a few.
        self.judges = self.neighbours[:, : int(np.clip(round(len(points) ** 0.5) - 1, 1, JUDGES))]

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def fine(self) -> Cells:
        return self._cells(FINE)

    @cached_property
    def coarse(self) -> Cells:
        return self._cells(COARSE)

    def is_coarse(self, k: int) -> bool:
        return len(self) >= COARSE_FROM * k

    def cells_for(self, k: int) -> Cells:
        return self.coarse if self.is_coarse(k) else self.fine

    def retention(self, labels: Ints, judges: int = JUDGES) -> Floats:
        """Per cluster, the share of its members' neighbours that it holds, corrected for chance."""
        inside = np.mean(labels[self.judges[:, :judges]] == labels[:, None], axis=1)
        return self._beyond_chance(np.bincount(labels, inside), np.bincount(labels))

    def node_retention(self, of_point: Ints, tree: Dendrogram) -> Floats:
        """The same for every node of a tree whose rows are the groups `of_point`."""
        each = self.judges.shape[1]
        inside = tree.pairs_within(of_point.repeat(each), of_point[self.judges].ravel()) / each
        return self._beyond_chance(inside, tree.totals(np.bincount(of_point)))

    def _beyond_chance(self, inside: Floats | Ints, sizes: Floats | Ints) -> Floats:
        chance = sizes / len(self)
        return np.asarray((inside / np.maximum(sizes, 1) - chance) / np.maximum(1 - chance, 1e-9))

    def _cells(self, smoothing: Smoothing) -> Cells:
        graph = link(self.neighbours[:, : smoothing.neighbours])
        restart = np.float32(RESTART) * self.points
        # In a handful of points, the neighbours of a small group's members are other groups.
        steps = smoothing.steps if len(self) > HANDFUL else 0
        moved = smooth(self.points, lambda points: graph.average(points) + restart, steps)
        seeds = _nearest_seeds(moved, max(smoothing.cells, 4 * self._fewest), self.rng)
        of_point = renumbered(seeds * (self.families.max() + 1) + self.families)
        if of_point.max() + 1 < self._fewest:
            of_point = np.arange(len(self))
        firsts = np.unique(of_point, return_index=True)[1]
        return Cells(of_point, cluster_sums(moved, of_point, len(firsts)), self.families[firsts])


def family_marks(points: Floats) -> Mask:
    """The columns that only say which family of media a point belongs to."""
    peaks = points.max(axis=0)
    marks: Mask = ((points == 0) | (points == peaks)).all(axis=0) & (peaks > 0)
    one_each = marks.sum() > 1 and (np.count_nonzero(points[:, marks], axis=1) == 1).all()
    return marks if one_each else np.zeros_like(marks)


def emphasised(points: Floats) -> tuple[Floats, Ints]:
    """Directions in which what the media share dominates, and each point's family."""
    marks = family_marks(points)
    families = (points[:, marks] > 0).astype(np.intp) @ np.arange(marks.sum())
    directions = normalise(points * ~marks)
    # Each family has columns of its own, where other points hold zeros.
    users = np.maximum(np.count_nonzero(directions, axis=0), 1)
    spread = np.sqrt(np.square(directions).sum(axis=0) / users, dtype=np.float32)
    return exact_directions(directions * spread**EMPHASIS), families


def _nearest_seeds(points: Floats, count: int, rng: np.random.Generator) -> Ints:
    """About `count` seeds, drawn far from each other so that small clusters get their own."""
    if len(points) <= count:
        return np.arange(len(points))
    nearest: Ints = np.zeros(len(points), np.intp)
    gaps = np.full(len(points), 2, np.float32)
    for _ in range(CELL_ROUNDS):
        seeds = draw(np.maximum(gaps, 0), count // CELL_ROUNDS, rng)
        similarity = points @ points[seeds].T
        closest = similarity.argmax(axis=1)
        gap = 1 - similarity[np.arange(len(points)), closest]
        nearest = np.where(gap < gaps, seeds[closest], nearest)
        gaps = np.minimum(gap, gaps)
    return nearest
