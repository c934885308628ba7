"""Which objects count as evidence, and the one test that every finding passes."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mediakin.numeric.blocks import Ints, Mask
from mediakin.numeric.neighbours import connected
from mediakin.result.files import ResultFiles
from mediakin.result.model import ABSENT, Findings, Model

# The chance of any finding at all, over all columns, values and clusters, if no column matters.
FALSE_ALARMS = 0.01
SMALLEST_EFFECT = 0.2  # Cohen's "small". In a large collection, far less is no longer chance

Numbers = NDArray[Any]


class Observations:
    """Clusters are known by their positions in `result.clusters`."""

    def __init__(self, labels: Ints, k: int, groups: Ints) -> None:
        """`groups` has the same number for objects that copy each other."""
        self.labels, self.k = labels, k
        self._groups = groups

    @classmethod
    def of(cls, result: ResultFiles) -> "Observations":
        ids = np.array([cluster.id for cluster in result.clusters])
        order = np.argsort(ids)
        labels = order[np.searchsorted(ids[order], result.labels)]
        return cls(labels, len(ids), copy_groups(Model(result.collection).findings()))

    def independent(self, present: Mask) -> Ints:
        """Of the rows with a value, one for each group of copies in each cluster.

        Copies tend to share their values, so counting each would make one coincidence look sure.
        The choice must not depend on the values, and the order of the rows may.
        """
        rows = self._shuffled[present[self._shuffled]]
        return rows[
            np.unique(self._groups[rows] * self.k + self.labels[rows], return_index=True)[1]
        ]

    def counts(self, rows: Ints, bins: Ints, width: int) -> Ints:
        """(clusters, width): how many of `rows` lie in each bin. `bins` is for all objects."""
        cells = self.labels[rows] * width + bins[rows]
        return np.bincount(cells, minlength=self.k * width).reshape(self.k, width)

    @cached_property
    def _shuffled(self) -> Ints:
        return np.random.default_rng(0).permutation(len(self.labels))


def copy_groups(findings: Findings) -> Ints:
    """Joins the objects that copy each other in any medium, except through a placeholder."""
    rows = np.arange(len(findings.duplicate_of))
    originals = [findings.duplicate_of]
    for medium, copies in findings.copies.items():
        counts = (copies.originals != ABSENT) & (findings.own_clusters[medium] != ABSENT)
        originals.append(np.where(counts, copies.originals, rows))
    return connected(len(rows), np.tile(rows, len(originals)), np.concatenate(originals))


class Contrast:
    """Any number of two-by-two tables: `count` of a cluster's `size`, and `total` of `everyone`."""

    def __init__(self, count: Numbers, size: Numbers, total: Numbers, everyone: int) -> None:
        self.count, self._size, self._total = np.broadcast_arrays(count, size, total)
        self._everyone = everyone
        self.share = self.count / np.maximum(self._size, 1)
        self.elsewhere = (self._total - self.count) / np.maximum(everyone - self._size, 1)
        self.effect = 2 * (np.arcsin(np.sqrt(self.share)) - np.arcsin(np.sqrt(self.elsewhere)))

    def is_real(self, level: float) -> Mask:
        """By Fisher's exact test, which also holds for rare values and for ties."""
        from scipy.stats import hypergeom

        real: Mask = (self.effect >= SMALLEST_EFFECT) & (self._size < self._everyone)
        tables = self.count[real] - 1, self._everyone, self._total[real], self._size[real]
        real[real] = hypergeom.sf(*tables) <= level
        return real


def tarone_level(sizes: Ints, totals: Ints, level: float) -> float:
    """The level for each pair of a cluster and a value, so that all together keep to `level`.

    This is Bonferroni's, less the pairs that are too small ever to reach it (Tarone, 1990).
    """
    from scipy.stats import hypergeom

    own, size_times = np.unique(sizes[sizes > 0], return_counts=True)
    common, total_times = np.unique(totals[totals > 0], return_counts=True)
    most = np.minimum.outer(own, common)
    least = np.exp(hypergeom.logpmf(most, sizes.sum(), common, own[:, None])).ravel()
    order = np.argsort(least)
    pairs = np.outer(size_times, total_times).ravel()[order].cumsum()
    # Keeping the first pairs takes a level that the next one cannot reach.
    beyond = np.append(least[order][1:], 1) * (1 - 1e-9)
    return float(np.minimum(level / pairs, beyond).max(initial=0))
