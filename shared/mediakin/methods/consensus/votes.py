"""Each medium's own clustering, and how it maps onto the final one."""

from dataclasses import dataclass

import numpy as np

from mediakin.errors import MediakinError
from mediakin.numeric.blocks import (
    BLOCK_ROWS,
    Floats,
    Ints,
    exact_directions,
    in_blocks,
    serial_blas,
)
from mediakin.numeric.components import Projection, fit_projection
from mediakin.numeric.kmeans import cluster_sums, kmeans, silhouette
from mediakin.numeric.sampling import medium_sample, presence
from mediakin.numeric.ward import ward

# These clusters only explain the result, so they get a small share of its time.
SAMPLE_SIZE = 2000
COMPONENTS = 48
MOST_CLUSTERS = 150
STARTS = 2
WARD_UP_TO = 300  # points; among so few, random starts leave some with strangers


@dataclass(frozen=True)
class MediumClustering:
    """`quality` is the simplified silhouette: 0 for no structure, 1 for tight, distant clusters."""

    projection: Projection
    centres: Floats
    quality: float

    @property
    def k(self) -> int:
        return len(self.centres)

    def labels(self, features: Floats) -> Ints:
        """(n,), with -1 where the medium is absent."""

        def label(rows: slice) -> Ints:
            similarity = exact_directions(self.projection(features[rows])) @ self.centres.T
            closest = similarity.argmax(axis=1)
            return np.where(presence(features[rows]), closest, -1).astype(np.int32)

        return in_blocks(label, len(features))


def fit_medium(
    features: Floats, k: int | None, seed: int, standardise: bool = False
) -> MediumClustering:
    """Cluster one medium alone, for a final clustering into `k`.

    It cuts finer than `k` where it can, since a medium alone draws its borders elsewhere, and
    several of its clusters can stand for one final cluster.
    """
    rng = np.random.default_rng(seed)
    sample = medium_sample(features, SAMPLE_SIZE, rng)
    if not len(sample):
        raise MediakinError("No object has this medium; leave it out.")
    with serial_blas():
        projection = fit_projection(sample, COMPONENTS, standardise)
        points = exact_directions(projection(sample))
        fine = min(3 * k, len(points) // 3, MOST_CLUSTERS) if k else round(2 * len(points) ** 0.5)
        count = min(max(fine, k or 1), len(points))
        guess = ward(points).cut(count) if len(points) <= WARD_UP_TO else None
        labels = kmeans(points, count, rng, STARTS, guess)
        centres = exact_directions(cluster_sums(points, labels, count))
        return MediumClustering(projection, centres, silhouette(points, labels))


def correspondence(medium_labels: Ints, medium_k: int, final_memberships: Floats) -> Ints:
    """For each of a medium's clusters, the final cluster that holds most of its objects."""
    table = np.zeros((medium_k, final_memberships.shape[1]))
    with serial_blas():
        for start in range(0, len(medium_labels), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            table += cluster_sums(final_memberships[rows], medium_labels[rows], medium_k)
    best: Ints = table.argmax(axis=1)
    return best
