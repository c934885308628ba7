"""The search for a first, hard clustering of the sample, and for its number of clusters."""

from dataclasses import dataclass

import numpy as np

from mediakin.methods.consensus.separation import find_separated
from mediakin.numeric.blocks import Floats, Ints, exact_directions, normalise, one_hot
from mediakin.numeric.components import Linear
from mediakin.numeric.duplicates import HANDFUL
from mediakin.numeric.graph import NeighbourGraph, find_neighbours, link, modularity, regroup
from mediakin.numeric.kmeans import cluster_sums, draw, lloyd, ranked_runs, ward_cuts
from mediakin.numeric.neighbours import connected, renumbered, smooth

STRONG_COLUMNS = 64
FEWEST_NEIGHBOURS = 10
MOST_NEIGHBOURS = 40
COUNTING_SAMPLE = 4000
CLIFF = 3
CELLS = 512
CELL_ROUNDS = 16
STARTS = 24
VOTING_RUNS = 4
# Modularity is nearly flat around its peak: take the fewest clusters that come this close to it.
PLATEAU = 0.005
# Setting a small cluster apart costs far less modularity than slicing a cluster does.
COST_PER_SEPARATED = 0.001
COST_OF_ALL_SEPARATED = 0.03
# With k given, separated clusters are used if their number is this close to it.
NEARLY_K = 0.15


@dataclass(frozen=True)
class InitialClustering:
    """Labels with no cluster empty, and the graph that led to them."""

    labels: Ints
    graph: NeighbourGraph
    # Where the clusters are separated: a point belongs to the row with the largest product.
    separated_centres: Floats | None = None


@dataclass(frozen=True)
class Cells:
    """The smoothed sample in small groups, so that trying a clustering costs next to nothing."""

    of_point: Ints
    sums: Floats
    # Parts of the graph that no link joins, such as the photos and the podcasts of one folder.
    pieces: int


def initial_clustering(
    points: Floats, k: int | None, rng: np.random.Generator
) -> InitialClustering:
    """A first clustering of unit `points`."""
    emphasis = _emphasis(points)
    strong = exact_directions(Linear.of(emphasis)(points))
    neighbours = find_neighbours(strong, MOST_NEIGHBOURS)
    count = k or _count_clusters(points, strong, rng)
    size = len(points) / count
    reach = min(max(size / 3, FEWEST_NEIGHBOURS), size - 1)
    graph = link(neighbours[:, : max(1, int(reach))])
    # Larger clusters are more steps across.
    cells = _gather(strong, graph, int(np.clip(round(np.log2(size / 15)), 2, 8)), count, rng)
    labels = _agreed_labels(cells.sums, count, rng)[cells.of_point]

    separated = find_separated(strong, labels, rng)
    found = int(separated.max()) + 1
    cost = modularity(graph.flow(labels)) - modularity(graph.flow(separated))
    if k is None:
        affordable = min(COST_PER_SEPARATED * (found - count), COST_OF_ALL_SEPARATED)
        better = found > count and cost < affordable
    else:
        better = abs(found - k) <= NEARLY_K * k and cost < 0
    if not better:
        return InitialClustering(labels, graph)
    count = k or found
    sums = cluster_sums(strong, separated, found)
    labels = lloyd(strong, normalise(cluster_sums(sums, ward_cuts(sums)[min(count, found)], count)))
    return InitialClustering(
        labels, graph, normalise(cluster_sums(strong, labels, count)) @ emphasis
    )


def _emphasis(points: Floats) -> Floats:
    """A map to the leading columns, each weighed again by its spread: what is shared dominates."""
    # Media that never meet have columns of their own, where other objects hold zeros.
    users = np.maximum(np.count_nonzero(points, axis=0), 1)
    spread = np.sqrt(np.square(points).sum(axis=0) / users, dtype=np.float32)
    return np.diag(spread)[np.argsort(-spread, kind="stable")[:STRONG_COLUMNS]]


def _gather(
    points: Floats, graph: NeighbourGraph, steps: int, k: int, rng: np.random.Generator
) -> Cells:
    # In a handful of points, the neighbours of a small group's members are other groups.
    points = smooth(points, graph.average, steps if len(points) > HANDFUL else 0)
    of_point = _cell_labels(points, max(CELLS, 4 * k), k, rng)
    sums = cluster_sums(points, of_point, int(of_point.max()) + 1)
    piece = renumbered(connected(len(sums), *np.nonzero(graph.flow(of_point))))
    # However small, a part on its own should outweigh the gain from splitting another cluster.
    boost = np.maximum(1, len(points) / k / np.bincount(piece[of_point]))
    return Cells(of_point, sums * boost[piece, None].astype(np.float32), len(boost))


def _cell_labels(points: Floats, count: int, fewest: int, rng: np.random.Generator) -> Ints:
    """About `count` cells, seeded far from each other so that small clusters get their own."""
    if len(points) <= count:
        return np.arange(len(points))
    labels: Ints = np.zeros(len(points), np.intp)
    gaps = np.full(len(points), 2, np.float32)
    for _ in range(CELL_ROUNDS):
        seeds = draw(np.maximum(gaps, 0), count // CELL_ROUNDS, rng)
        similarity = points @ points[seeds].T
        closest = similarity.argmax(axis=1)
        gap = 1 - similarity[np.arange(len(points)), closest]
        labels = np.where(gap < gaps, seeds[closest], labels)
        gaps = np.minimum(gap, gaps)
    labels = renumbered(labels)
    return labels if labels.max() + 1 >= fewest else np.arange(len(points))


def _count_clusters(points: Floats, strong: Floats, rng: np.random.Generator) -> int:
    """The number of clusters whose k-means solution has the highest modularity.

    The judge is the graph of the plain points. The emphasised ones would favour their own cuts.
    """
    rows = np.sort(rng.permutation(len(points))[:COUNTING_SAMPLE])
    reach = max(round(len(rows) ** 0.5) - 1, min(len(rows) // 2, FEWEST_NEIGHBOURS), 1)
    graph = link(find_neighbours(points[rows], min(reach, MOST_NEIGHBOURS)))
    cells = _gather(strong[rows], graph, 2, 1, rng)
    flow = graph.flow(cells.of_point)
    levels = ward_cuts(cells.sums)
    scores: dict[int, float] = {}
    k = best = min(cells.pieces, len(levels))
    most = max(k, min(len(levels), _most_clusters(points)))
    while k <= min(most, 2 * best + 4):
        labels = lloyd(cells.sums, normalise(cluster_sums(cells.sums, levels[k], k)))
        scores[k] = modularity(regroup(flow, labels))
        best = max(scores, key=scores.__getitem__)
        k += 1 + k // 24
    return min(k for k, score in scores.items() if score >= scores[best] - PLATEAU)


def _most_clusters(points: Floats) -> int:
    """Where a few columns tower over the rest, the rest is noise, and cutting it finds nothing."""
    squares = np.sort(np.square(points).sum(axis=0))[::-1]
    cliffs = np.flatnonzero(squares[:-1] > CLIFF * squares[1:])
    # The cliff that marks the families of media, which have columns to themselves, is no such sign.
    one_family = np.count_nonzero(points) > points.size * 0.9
    return int(cliffs[0]) + 2 if one_family and len(cliffs) else len(points)


def _agreed_labels(sums: Floats, k: int, rng: np.random.Generator) -> Ints:
    """What the tightest runs of k-means agree on. The tightest alone changes with the seed."""
    starts = int(np.clip(STARTS * 20 // k, 2, STARTS))
    runs = ranked_runs(sums, k, rng, starts)[: max(1, VOTING_RUNS * starts // STARTS)]
    votes = np.hstack([one_hot(labels, k) for labels in runs])
    weighted = votes * np.linalg.norm(sums, axis=1, keepdims=True)
    return lloyd(weighted, normalise(cluster_sums(weighted, runs[0], k)))
