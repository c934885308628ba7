"""Arithmetic that uses every core and gives the same bits whatever the core count or the batch."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from mediakin.cores import core_count

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

BLOCK_ROWS = 1024
GRID = 2048
MOST_THREADS = 16
TINY = 1e-12


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread, since its rounding depends on how it splits the work."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield


def in_blocks(
    compute: Callable[[slice], NDArray[Any]], count: int, size: int = BLOCK_ROWS
) -> NDArray[Any]:
    """Stack `compute(rows)` over fixed blocks of `count` rows, in parallel."""
    with serial_blas():
        first = compute(slice(0, min(count, size)))
        if count <= size:
            return first
        result = np.empty((count, *first.shape[1:]), first.dtype)
        result[:size] = first

        def fill(start: int) -> None:
            rows = slice(start, min(count, start + size))
            result[rows] = compute(rows)

        with ThreadPoolExecutor(min(core_count(), MOST_THREADS)) as pool:
            list(pool.map(fill, range(size, count, size)))
    return result


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """As `np.unique`, whose hash table is many times slower, and more so the larger it is."""
    rising = np.sort(values)
    is_first = np.ones(len(rising), bool)
    is_first[1:] = rising[1:] != rising[:-1]
    return rising[is_first]


def lengths_of(rows: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return lengths


def normalise(rows: Floats) -> Floats:
    """Rows scaled to length 1. Zero rows stay zero."""
    scaled: Floats = rows / np.maximum(lengths_of(rows), TINY)[:, None]
    return scaled


def exact_directions(rows: Floats) -> Floats:
    """Unit rows in float32, rounded so that dot products between them are exact.

    Every product is a multiple of 2**-22 and no partial sum reaches 4, so float32 holds them all.
    The order in which BLAS adds, which varies with a row's place in its batch, cannot matter.
    """
    scaled = normalise(rows).astype(np.float32, copy=False)
    scaled *= GRID
    np.rint(scaled, out=scaled)
    scaled /= GRID
    return scaled


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares


def one_hot(labels: Ints, k: int) -> Floats:
    members: Floats = (labels[:, None] == np.arange(k)).astype(np.float32)
    return members
