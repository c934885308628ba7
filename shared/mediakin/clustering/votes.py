"""Each medium's own fuzzy clustering, and how it maps onto the final one."""

from dataclasses import dataclass

import numpy as np

from mediakin.clustering.blocks import Floats, Ints, directions, in_blocks, serial_blas, softmax
from mediakin.clustering.components import Projection, fit_projection
from mediakin.clustering.kmeans import kmeans
from mediakin.clustering.sampling import distinct_rows, presence
from mediakin.errors import MediakinError

SAMPLE_SIZE = 2000
COMPONENTS = 48
SHARPNESS = 12.0


@dataclass(frozen=True)
class MediumClustering:
    """`quality` is the simplified silhouette: 0 for no structure, 1 for tight, distant clusters."""

    projection: Projection
    centres: Floats
    quality: float

    @property
    def k(self) -> int:
        return len(self.centres)

    def memberships(self, features: Floats) -> Floats:
        """(n, k), with NaN rows where the medium is absent."""
        return in_blocks(lambda rows: self._memberships(features[rows]), len(features))

    def labels(self, features: Floats) -> Ints:
        """(n,), with -1 where the medium is absent."""

        def label(rows: slice) -> Ints:
            closest = self._similarity(features[rows]).argmax(axis=1)
            return np.where(presence(features[rows]), closest, -1).astype(np.int32)

        return in_blocks(label, len(features))

    def _similarity(self, block: Floats) -> Floats:
        return self.projection(block) @ self.centres.T

    def _memberships(self, block: Floats) -> Floats:
        shares = softmax(SHARPNESS * self._similarity(block))
        shares[~presence(block)] = np.nan
        return shares


def fit_medium(
    features: Floats, k: int | None, seed: int, standardise: bool = False
) -> MediumClustering:
    """Cluster one medium alone, into `k` clusters or as many as its distinct objects allow.

    Without `k` it errs on the fine side, since several of its clusters can stand for one final one.
    """
    rng = np.random.default_rng(seed)
    order = rng.permutation(np.flatnonzero(presence(features)))
    if not len(order):
        raise MediakinError("No object has this medium; leave it out.")
    sample = features[distinct_rows([features], order, SAMPLE_SIZE)]
    with serial_blas():
        projection = fit_projection(sample, COMPONENTS, standardise)
        points = projection(sample)
        wanted = k or round(len(points) ** 0.5)
        centres, _ = kmeans(points, min(wanted, len(points)), rng)
        return MediumClustering(projection, directions(centres), silhouette(points, centres))


def silhouette(points: Floats, centres: Floats) -> float:
    """The mean of 1 - a / b, for the cosine distances to the nearest and the next centre."""
    if len(centres) < 2:
        return 0.0
    distances = np.partition(np.maximum(1 - points @ centres.T, 1e-6), 1, axis=1)
    return float(np.mean(1 - distances[:, 0] / distances[:, 1]))


def correspondence(medium_labels: Ints, medium_k: int, final_memberships: Floats) -> Ints:
    """For each of a medium's clusters, the final cluster that holds most of its objects."""

    def overlap(rows: slice) -> Floats:
        members = medium_labels[rows] == np.arange(medium_k)[:, None]
        return (members.astype(np.float32) @ final_memberships[rows])[None]

    with serial_blas():
        table = sum(overlap(slice(i, i + 4096))[0] for i in range(0, len(medium_labels), 4096))
    return np.asarray(table).argmax(axis=1)
