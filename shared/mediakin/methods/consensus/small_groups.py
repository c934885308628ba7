"""Small, tight, distant groups, which k-means leaves inside a larger cluster.

Distance is measured as in the features, and two objects are 1 apart on average. The shared space
keeps only directions from the centre, in which the parts of one dominant topic look as far apart
as any others.
"""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from mediakin.methods.consensus.sample import JUDGES, PointSample, emphasised
from mediakin.methods.consensus.scales import find_clusters
from mediakin.numeric.blocks import TINY, Floats, Ints, Mask, in_blocks
from mediakin.numeric.components import fit_projection, width_for
from mediakin.numeric.graph import SEARCH_ROWS
from mediakin.numeric.kmeans import cluster_sums
from mediakin.numeric.neighbours import largest, renumbered

SMALLEST = 8  # fewer keep too few of their neighbours to be told from chance
LARGEST_SHARE = 0.3  # a larger group is a matter of scale
# A small topic beside a dominant one loses up to half of its neighbours to it.
LEAST_RETENTION = 0.45
# A group that keeps nearly all of its neighbours must lie as far from the rest of its cluster as
# two strangers do, and a leakier one farther. Any less, and every running news story is a cluster.
FULL_RETENTION, RETENTION_PER_DISTANCE = 0.97, 3
# For a group on the outskirts, or one that no neighbour leaves. Variants of a product are nearer.
NEAREST, ISOLATED = 0.9, 0.99
# Two tiny groups, both isolated, differ only in faint directions, and so seem nearer than they are.
TINY_SHARE, NEAREST_TINY = 0.01, 0.5
MUCH_NEARER = 0.1  # in cosine; a denser sample of an ordinary cluster gains about half of that
# Mean squares of the remoteness: about a point, and in a group. A dominant topic has 0.9.
OUTSKIRTS_FROM, OUTLYING_FROM = 1.1, 1.27
# With k given, two clusters are joined to make room. They must be so much closer than the group
# is, large together, and hardly farther apart than wide, as the halves of a dominant topic are.
CLOSER_BY, TIMES_MEAN_SIZE, WIDTH_OVER_DISTANCE = 0.1, 2.5, 0.8

# Its rows, and how far it must lie from the rest of its cluster.
Candidate = tuple[Ints, float]


def missed_by_sample(sampled: Floats, others: Floats) -> Mask:
    """The `others` that have much nearer neighbours among themselves than the sample gives them."""

    def nearest(similarity: Floats) -> Floats:
        return np.take_along_axis(similarity, largest(similarity, JUDGES + 1), axis=1)

    def gain(rows: slice) -> Floats:
        in_sample = nearest(others[rows] @ sampled.T)
        overall = nearest(np.hstack([in_sample, others[rows] @ others.T]))
        return np.asarray(overall[:, -1] - in_sample[:, -1])

    return in_blocks(gain, len(others), SEARCH_ROWS) > MUCH_NEARER


def set_apart(sample: PointSample, labels: Ints, remoteness: Floats, keep_count: bool) -> Ints:
    """`labels` with a cluster for each such group."""
    moments = _moments(sample.points, remoteness)
    totals = cluster_sums(moments, labels, int(labels.max()) + 1)
    for rows, needed in chain(_on_the_outskirts(sample, remoteness), _in_the_tree(sample)):
        host = np.bincount(labels[rows]).argmax()
        own = moments[rows[labels[rows] == host]].sum(axis=0, keepdims=True)
        rest = totals[host] - own
        if rest[0, -1] < own[0, -1]:
            continue
        if (distance := _distances(own, rest).item()) < needed:
            continue
        changed = _with_cluster(labels, rows)
        if keep_count and changed.max() == len(totals):
            changed = _join_closest(changed, moments, sample.families, distance - CLOSER_BY)
        if not keep_count or changed.max() + 1 == len(totals):
            labels = changed
            totals = cluster_sums(moments, labels, int(labels.max()) + 1)
    return labels


def _on_the_outskirts(sample: PointSample, remoteness: Floats) -> Iterator[Candidate]:
    """The clusters of the remote points alone. Seen from a dominant topic, they all lie one way."""
    squares = np.square(remoteness) / (np.square(remoteness).mean() + TINY)
    around = squares[sample.judges].mean(axis=1)[sample.judges].mean(axis=1)
    rows = np.flatnonzero(around > OUTSKIRTS_FROM * around.mean())
    for family in np.unique(sample.families[rows]):
        own = rows[sample.families[rows] == family]
        if not 5 * SMALLEST <= len(own) <= LARGEST_SHARE * len(sample):
            continue
        places = sample.points[own] * remoteness[own, None]
        places = fit_projection(places, width_for(len(own)), standardise=False)(places)
        groups = np.zeros(len(sample), np.intp)
        groups[own] = 1 + find_clusters(PointSample(*emphasised(places), sample.rng))
        sizes = np.bincount(groups)
        worth = (sample.retention(groups) >= LEAST_RETENTION) & (sizes >= SMALLEST)
        worth &= np.bincount(groups, squares) >= OUTLYING_FROM * sizes
        for group in np.argsort(-sizes, kind="stable").tolist():
            if group and worth[group]:
                yield np.flatnonzero(groups == group), NEAREST


def _in_the_tree(sample: PointSample) -> Iterator[Candidate]:
    """Largest first, so that a group is judged against the one that holds it."""
    of_point, tree = sample.fine.of_point, sample.fine.tree
    retention, sizes = sample.node_retention(of_point, tree), tree.totals(np.bincount(of_point))
    needed = 1 + (FULL_RETENTION - retention) / RETENTION_PER_DISTANCE
    needed[isolated := retention > ISOLATED] = NEAREST
    tiny = isolated & (sizes <= TINY_SHARE * len(sample))
    needed[tree.children[tiny[tree.children].all(axis=1)]] = NEAREST_TINY
    worth = (sizes >= SMALLEST) & (sizes <= LARGEST_SHARE * len(sample))
    nodes = np.flatnonzero(worth & (retention >= LEAST_RETENTION))
    for node in nodes[np.argsort(-sizes[nodes], kind="stable")].tolist():
        yield np.flatnonzero(np.isin(of_point, tree.rows(node), kind="table")), needed[node]


def _with_cluster(labels: Ints, rows: Ints) -> Ints:
    """The new cluster also takes in what little it leaves of another."""
    sizes = np.bincount(labels)
    taken = np.bincount(labels[rows], minlength=len(sizes))
    joins = (sizes - taken < np.minimum(SMALLEST, taken))[labels]
    joins[rows] = True
    return renumbered(np.where(joins, len(sizes), labels))


def _moments(points: Floats, remoteness: Floats) -> Floats:
    """Per point its place, the square of that, and 1."""
    places = points * remoteness[:, None]
    places -= places.mean(axis=0)
    squares = np.square(places).sum(axis=1)
    scale = 2 * squares.mean() + TINY
    return np.column_stack([places / np.sqrt(scale), squares / scale, np.ones_like(squares)])


def _distances(ours: Floats, theirs: Floats) -> Floats:
    """The mean squared distance between members of two groups, from their summed moments."""
    ours, theirs = ours / ours[:, -1:], theirs / theirs[:, -1:]
    return np.asarray(ours[:, -2, None] + theirs[:, -2] - 2 * ours[:, :-2] @ theirs[:, :-2].T)


def _join_closest(labels: Ints, moments: Floats, families: Ints, within: float) -> Ints:
    totals = cluster_sums(moments, labels, int(labels.max()) + 1)
    distances, sizes, family = _distances(totals, totals), totals[:, -1], np.empty(len(totals))
    family[labels] = families
    allowed = sizes[:, None] + sizes >= min(TIMES_MEAN_SIZE * sizes.mean(), sizes.sum() / 2)
    allowed &= (family[:, None] == family) & ~np.eye(len(totals), dtype=bool)
    widths = np.diag(distances)
    allowed &= (widths[:, None] + widths) / 2 >= WIDTH_OVER_DISTANCE * distances
    distances[~allowed] = np.inf
    a, b = divmod(int(distances.argmin()), len(totals))
    return renumbered(np.where(labels == b, a, labels)) if distances[a, b] < within else labels
