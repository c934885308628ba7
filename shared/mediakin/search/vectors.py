"""Vectors by row, searched by inner product: exactly while they are few, then through Faiss."""

from typing import Protocol

import numpy as np

from mediakin.numeric.blocks import Floats, Ints, Mask
from mediakin.search.file_rows import FileRows
from mediakin.storage.arrayfile import read_array, write_array
from mediakin.storage.store import Store

# How many vectors a query scans, which takes a few milliseconds. Up to here that is all of them.
SCANNED = 50_000


class Vectors(Protocol):
    def nearest(self, query: Floats, count: int, live: Mask) -> Ints:
        """Up to `count` of the `live` rows with the largest products, in any order."""

    def take(self, rows: Ints) -> Floats: ...

    def extended(self, vectors: Floats | FileRows) -> "Vectors": ...

    def erase(self, rows: Ints) -> None:
        """Make them zeros."""

    def write(self, store: Store) -> None: ...


class ExactVectors:
    KEY = "vectors.npy"

    def __init__(self, vectors: Floats) -> None:
        self._vectors = vectors.astype(np.float32)

    def nearest(self, query: Floats, count: int, live: Mask) -> Ints:
        rows = np.flatnonzero(live)
        if count >= len(rows):
            return rows
        return rows[np.argpartition((self._vectors @ query)[rows], -count)[-count:]]

    def take(self, rows: Ints) -> Floats:
        return self._vectors[rows]

    def extended(self, vectors: Floats | FileRows) -> Vectors:
        if len(self._vectors) + len(vectors) <= SCANNED:
            return ExactVectors(np.concatenate([self._vectors, vectors[:]]))
        from mediakin.search.approximate import ApproximateVectors

        return ApproximateVectors.trained([self._vectors, vectors], SCANNED)

    def erase(self, rows: Ints) -> None:
        self._vectors[rows] = 0

    def write(self, store: Store) -> None:
        write_array(store, self.KEY, self._vectors.astype(np.float16))


def read_vectors(store: Store) -> Vectors:
    if store.exists(ExactVectors.KEY):
        return ExactVectors(read_array(store, ExactVectors.KEY))
    from mediakin.search.approximate import ApproximateVectors  # small results never load Faiss

    return ApproximateVectors.read(store, SCANNED)
