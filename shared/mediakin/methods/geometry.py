"""Euclidean distances, samples and k-means, for the methods that do not work by cosine."""

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from mediakin.errors import MediakinError
from mediakin.numeric.blocks import Floats, Ints


def squared_distances(rows: Floats, others: Floats) -> Floats:
    """(len(rows), len(others)), in float64 so that a row's result does not depend on its batch."""
    origin = others.mean(axis=0, dtype=np.float64)
    rows, others = rows - origin, others - origin
    squares: Floats = rows @ (-2 * others.T)
    squares += np.einsum("ij,ij->i", rows, rows)[:, None]
    squares += np.einsum("ij,ij->i", others, others)
    return squares.clip(min=0, out=squares)


def sample_rows(count: int, limit: int, rng: np.random.Generator) -> Ints:
    """At most `limit` of `count` rows, rising."""
    return np.sort(rng.permutation(count)[:limit])


def count_distinct(points: Floats) -> int:
    """Points that differ only by rounding count once."""
    centred = points - points.mean(axis=0, dtype=np.float64)
    grid = np.rint(centred * (1e4 / (np.abs(centred).max() or 1))).astype(np.int32)
    return len({row.tobytes() for row in grid})


def require_distinct(k: int, distinct: int) -> None:
    if k > distinct:
        raise MediakinError(
            f"k = {k} cannot be met: only {distinct} sample(s) of the objects can be told apart. "
            "Choose a smaller k, or leave it out."
        )


def kmeans(points: Floats, k: int, rng: np.random.Generator, starts: int) -> tuple[Floats, Ints]:
    """Centres and labels of the tightest of several runs."""
    # With more threads, the result would depend on the number of cores.
    with threadpool_limits(1):
        fitted = KMeans(k, n_init=starts, random_state=int(rng.integers(2**31))).fit(points)
    return fitted.cluster_centers_, fitted.labels_
