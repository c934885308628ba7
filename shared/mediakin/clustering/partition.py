"""One fuzzy clustering of the points in the shared space."""

from dataclasses import dataclass

import numpy as np

from mediakin.clustering.blocks import Floats, directions, in_blocks, serial_blas, softmax, unit
from mediakin.clustering.kmeans import kmeans
from mediakin.clustering.neighbours import average, nearest
from mediakin.clustering.sampling import distinct_rows
from mediakin.clustering.votes import silhouette
from mediakin.errors import MediakinError


@dataclass(frozen=True)
class Partition:
    centres: Floats
    silhouette: float
    modularity: float

    @property
    def k(self) -> int:
        return len(self.centres)

    def memberships(self, points: Floats) -> Floats:
        return in_blocks(lambda rows: softmax(12 * (points[rows] @ self.centres.T)), len(points))

    def typicality(self, points: Floats) -> Floats:
        return in_blocks(
            lambda rows: (points[rows] @ self.centres.T).max(axis=1).clip(0, 1), len(points)
        )


def fit_partition(points: Floats, k: int | None, seed: int) -> Partition:
    rng = np.random.default_rng(seed)
    sample = points[distinct_rows([points], rng.permutation(len(points)), 4000)]
    if k is not None and k > len(sample):
        raise MediakinError(
            f"k is {k}, but there are only {len(sample)} distinct objects; ask for fewer clusters."
        )
    with serial_blas():
        graph, _ = nearest(sample, sample, max(1, min(20, len(sample) // 10)))
        smooth = unit(average(average(sample, graph), graph))
        centres, _ = kmeans(smooth, k or max(1, round((len(sample) / 4) ** 0.45)), rng, 5)
        sizes = np.bincount((points @ centres.T).argmax(axis=1), minlength=len(centres))
        centres = directions(centres[np.argsort(-sizes)[: np.count_nonzero(sizes)]])
        return Partition(centres, silhouette(sample, centres), 0.0)
