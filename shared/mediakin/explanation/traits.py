"""The values and ranges of one column that set clusters apart."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mediakin.explanation.observations import SMALLEST_EFFECT, Contrast, Observations, tarone_level
from mediakin.explanation.records import Trait
from mediakin.numeric.blocks import Ints
from mediakin.tables.column import CATEGORY_CHARACTERS, Column
from mediakin.tables.conditions import spelt

QUANTILES = 12  # so that a range can be a half, a third or a quarter of the objects
MOST_VALUES = 5  # of one column, for one cluster
GAPS_SHARE = 0.1  # of a column's level, since being missing is one value among many
DECIMALS = 4

Found = Iterator[tuple[int, Trait]]  # each after its cluster's position


def traits_of(
    column: Column, observed: Observations, cluster_ids: list[int], level: float
) -> Found:
    """If the column has nothing to do with the clusters, the chance of any is `level` at most."""
    # A file's fact is missing wherever its medium is, which explains nothing.
    if not (column.heading.is_fact or column.present.all()):
        yield from _gaps(column, observed, cluster_ids, GAPS_SHARE * level)
        level *= 1 - GAPS_SHARE
    if len(column.texts) > 1:
        find = _ranges if column.kind in ("number", "date") else _values
        yield from find(column, observed, cluster_ids, level)


def _gaps(column: Column, observed: Observations, cluster_ids: list[int], level: float) -> Found:
    everyone, bins = np.ones(len(column.codes), bool), column.present.astype(np.int64)

    def contrast(rows: Ints) -> Contrast:
        table = observed.counts(rows, bins, 2)
        return Contrast(table[:, 0], table.sum(axis=1), table[:, 0].sum(), len(rows))

    shown = contrast(np.flatnonzero(everyone))
    real = contrast(observed.independent(everyone)).is_real(level / observed.k)
    for at in np.flatnonzero(real & (shown.effect >= SMALLEST_EFFECT)).tolist():
        condition = f"{spelt(column.name)} is missing"
        yield at, _trait(column, shown, at, cluster_ids[at], [condition], missing=True)


def _values(column: Column, observed: Observations, cluster_ids: list[int], level: float) -> Found:
    """Each entry of a list is a value."""
    from scipy.sparse import csr_array

    values = [it for it in column.holders if 0 < len(it) <= 2 * CATEGORY_CHARACTERS]
    if not values:
        return
    pairs = [(code, at) for at, value in enumerate(values) for code in column.holders[value]]
    holds = csr_array(
        (np.ones(len(pairs), np.int64), np.transpose(pairs)), (len(column.texts), len(values))
    )

    def tabulate(rows: Ints) -> tuple[csr_array, Ints, Ints]:
        cells = np.ones(len(rows), np.int64), (observed.labels[rows], column.codes[rows])
        table = csr_array(cells, (observed.k, len(column.texts))) @ holds
        return table, np.bincount(observed.labels[rows], minlength=observed.k), table.sum(axis=0)

    table, sizes, totals = tabulate(observed.independent(column.present))
    cells = table.tocoo()
    tested = Contrast(cells.data, sizes[cells.row], totals[cells.col], sizes.sum())
    real = tested.is_real(tarone_level(sizes, totals, level))
    if not real.any():
        return
    clusters, found = cells.row[real], cells.col[real]
    table, sizes, totals = tabulate(np.flatnonzero(column.present))
    shown = Contrast(table[clusters, found], sizes[clusters], totals[found], sizes.sum())
    taken = np.zeros(observed.k, int)
    for at in np.lexsort((found, -shown.effect)).tolist():
        cluster, value = int(clusters[at]), values[found[at]]
        if shown.effect[at] >= SMALLEST_EFFECT and taken[cluster] < MOST_VALUES:
            taken[cluster] += 1
            condition = f"{spelt(column.name)} = {spelt(value)}"
            yield cluster, _trait(column, shown, at, cluster_ids[cluster], [condition], value=value)


def _ranges(column: Column, observed: Observations, cluster_ids: list[int], level: float) -> Found:
    """For each cluster, the run of quantiles in which its share most exceeds the others'."""
    rows, values = observed.independent(column.present), column.values
    if not len(rows):
        return
    bins = quantile_bins(values, rows)
    width = int(bins[rows].max()) + 1
    below = np.pad(observed.counts(rows, bins, width).cumsum(axis=1), ((0, 0), (1, 0)))
    firsts, ends = np.triu_indices(width + 1, 1)
    counts = below[:, ends] - below[:, firsts]
    tested = Contrast(counts, below[:, -1:], counts.sum(axis=0), len(rows))
    real = tested.is_real(level / (len(firsts) * np.count_nonzero(below[:, -1])))
    best = np.where(real, tested.share - tested.elsewhere, -1).argmax(axis=1)

    rising = np.flatnonzero(column.present)
    rising = rising[np.argsort(values[rising], kind="stable")]
    ordered, labels = values[rising], observed.labels[rising]
    for cluster in np.flatnonzero(real.any(axis=1)).tolist():
        own, others = rising[labels == cluster], rising[labels != cluster]
        inside = own[(bins[own] >= firsts[best[cluster]]) & (bins[own] < ends[best[cluster]])]
        total = ordered.searchsorted(values[inside[-1]], "right") - ordered.searchsorted(
            values[inside[0]]
        )
        shown = Contrast(np.array([len(inside)]), np.array(len(own)), total, len(rising))
        if shown.effect[0] < SMALLEST_EFFECT:
            continue
        marks = inside[0], inside[-1], own[(len(own) - 1) // 2], others[(len(others) - 1) // 2]
        low, high, median, elsewhere = (column.texts[column.codes[row]] for row in marks)
        conditions = [f"{spelt(column.name)} >= {low}", f"{spelt(column.name)} <= {high}"]
        texts = {"low": low, "high": high, "median": median, "median_elsewhere": elsewhere}
        yield cluster, _trait(column, shown, 0, cluster_ids[cluster], conditions, **texts)


def quantile_bins(values: np.ndarray, rows: Ints) -> Ints:
    """For all values, their quantile among those of `rows`, numbered with no gaps.

    Equal values stay together, and one that very many have gets a bin of its own.
    """
    distinct, counts = np.unique(values[rows], return_counts=True)
    quantiles = (QUANTILES * (counts.cumsum() - counts / 2) / len(rows)).astype(int)
    edges = distinct[np.flatnonzero(np.diff(quantiles)) + 1]
    return np.searchsorted(edges, values, side="right")


def _trait(
    column: Column, shown: Contrast, at: int, cluster: int, conditions: list[str], **what: Any
) -> Trait:
    return Trait(
        column=column.name,
        count=int(shown.count[at]),
        share=round(float(shown.share[at]), DECIMALS),
        share_elsewhere=round(float(shown.elsewhere[at]), DECIMALS),
        effect=round(float(shown.effect[at]), DECIMALS),
        where=(f"cluster = {cluster}", *conditions),
        **what,
    )
