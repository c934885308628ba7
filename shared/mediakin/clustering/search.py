"""The search for a first, hard clustering of the sample, and for its number of clusters."""

from dataclasses import dataclass

import numpy as np

from mediakin.clustering.blocks import TINY, Floats, Ints, directions, one_hot, unit
from mediakin.clustering.graph import Graph, find_neighbours, link, modularity, regroup
from mediakin.clustering.kmeans import cluster_sums, cuts, draw, ranked_runs, settle
from mediakin.clustering.neighbours import connected, renumbered

STRONG_COLUMNS = 64
FEWEST_NEIGHBOURS = 10
MOST_NEIGHBOURS = 40
CELLS = 512
CELL_ROUNDS = 16
STARTS = 24
VOTING_RUNS = 4
# Modularity is nearly flat around its peak: take the fewest clusters that come this close to it.
PLATEAU = 0.005
# A group that sends more than this share of its closest links elsewhere is no island.
LEAKY = 0.15
# Islands are the answer only if together they keep this share of those links.
CLEAN = 0.99


@dataclass(frozen=True)
class Cells:
    """The smoothed sample in small groups, so that trying a clustering costs next to nothing."""

    graph: Graph
    of_point: Ints
    sums: Floats
    # Parts of the graph that no link joins, such as the photos and the podcasts of one folder.
    parts: int


def search(points: Floats, k: int | None, rng: np.random.Generator) -> tuple[Ints, Graph]:
    """Labels for distinct unit `points`, with no cluster empty, and the graph that led to them."""
    strong = _emphasised(points)
    neighbours = find_neighbours(strong, MOST_NEIGHBOURS)
    if k is None:
        short = link(neighbours[:, : min(FEWEST_NEIGHBOURS, max(1, len(points) // 4))])
        cells = _gather(strong, short, 2, 1 + round(len(points) ** 0.5 / 3), rng)
        wide = link(neighbours[:, : max(1, round(len(points) ** 0.5) - 1)])
        k = _count_clusters(cells, wide.flow(cells.of_point))
        islands = _islands(short.flow(cells.of_point))
        if islands is not None and islands.max() + 1 >= k:
            return islands[cells.of_point], short
    size = len(points) / k
    reach = min(max(size / 3, FEWEST_NEIGHBOURS), size - 1)
    graph = link(neighbours[:, : max(1, int(reach))])
    # Larger clusters are more steps across.
    cells = _gather(strong, graph, int(np.clip(round(np.log2(size / 30)), 2, 6)), k, rng)
    return _agreed_labels(cells.sums, k, rng)[cells.of_point], graph


def _emphasised(points: Floats) -> Floats:
    """The leading columns, each weighed again by its spread: what the media share dominates."""
    # Media that never meet have columns of their own, where other objects hold zeros.
    spread = np.sqrt(
        np.square(points).sum(axis=0) / np.maximum(np.count_nonzero(points, axis=0), 1)
    )
    leading = np.argsort(-spread, kind="stable")[:STRONG_COLUMNS]
    return directions(points[:, leading] * spread[leading].astype(np.float32))


def _gather(points: Floats, graph: Graph, steps: int, k: int, rng: np.random.Generator) -> Cells:
    for _ in range(steps):
        points = unit(graph.average(points))
    of_point = _cell_labels(points, max(CELLS, 4 * k), k, rng)
    sums = cluster_sums(points, of_point, int(of_point.max()) + 1)
    part = renumbered(connected(len(sums), *np.nonzero(graph.flow(of_point))))
    # However small, a part on its own should outweigh the gain from splitting another cluster.
    boost = np.maximum(1, len(points) / k / np.bincount(part[of_point]))
    return Cells(graph, of_point, sums * boost[part, None].astype(np.float32), len(boost))


def _cell_labels(points: Floats, count: int, fewest: int, rng: np.random.Generator) -> Ints:
    """About `count` cells, seeded where points are far from every seed, so small clusters get one."""
    if len(points) <= count:
        return np.arange(len(points))
    labels = np.zeros(len(points), np.intp)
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


def _count_clusters(cells: Cells, flow: Floats) -> int:
    """The number of clusters whose k-means solution has the highest modularity."""
    levels = cuts(cells.sums)
    scores: dict[int, float] = {}
    k = best = min(cells.parts, len(levels))
    while k <= min(len(levels), 2 * best + 4):
        labels = settle(cells.sums, unit(cluster_sums(cells.sums, levels[k], k)))
        scores[k] = modularity(regroup(flow, labels))
        best = max(scores, key=scores.__getitem__)
        k += 1 + k // 24
    return min(k for k, score in scores.items() if score >= scores[best] - PLATEAU)


def _islands(flow: Floats) -> Ints | None:
    """The cells' labels, if they fall into groups with almost no links between them.

    Modularity cannot see a cluster far smaller than the rest, however clearly it stands apart.
    """
    labels = np.arange(len(flow))
    while True:
        outward = flow - np.diag(np.diag(flow))
        leaky = np.flatnonzero(outward.sum(axis=1) > LEAKY * flow.sum(axis=1) + TINY)
        if not len(leaky):
            return labels if np.trace(flow) >= CLEAN else None
        joined = renumbered(connected(len(flow), leaky, outward[leaky].argmax(axis=1)))
        labels, flow = joined[labels], regroup(flow, joined)


def _agreed_labels(sums: Floats, k: int, rng: np.random.Generator) -> Ints:
    """What the tightest runs of k-means agree on. The tightest alone changes with the seed."""
    starts = int(np.clip(STARTS * 20 // k, 2, STARTS))
    runs = ranked_runs(sums, k, rng, starts)[: max(1, VOTING_RUNS * starts // STARTS)]
    votes = np.hstack([one_hot(labels, k) for labels in runs])
    weighted = votes * np.linalg.norm(sums, axis=1, keepdims=True)
    return settle(weighted, unit(cluster_sums(weighted, runs[0], k)))
