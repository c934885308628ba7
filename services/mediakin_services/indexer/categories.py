"""Hierarchical fuzzy clustering of the network, grown from its core nodes."""

import numpy as np

from mediakin.numeric.blocks import TINY, Floats, Ints
from mediakin.numeric.neighbours import renumbered
from mediakin.search.query import Granularity

# A core node is at least nearly as dense as its neighbours.
CORE_DENSITY = 0.98
# Categories merge while the cosine of their memberships exceeds this.
OVERLAPS: dict[Granularity, float] = {"fine": 0.6, "middle": 0.25, "coarse": 0.05}


def finest_memberships(neighbours: Ints, similarities: Floats) -> Floats:
    """(nodes, categories), with rows that sum to 1. A core node has exactly one category.

    Both arguments are (nodes, k), and a node is among its own neighbours.
    """
    density = (1 + similarities).mean(axis=1)
    is_core = density >= CORE_DENSITY * density[neighbours].mean(axis=1)
    labels = np.full(len(density), -1)
    count = 0
    # The densest go first. A node at the rim that no category comes near founds one after all.
    for node in np.lexsort((-density, ~is_core)):
        near = neighbours[node]
        taken = np.mean(labels[near] >= 0)
        if labels[node] < 0 and (taken < 0.5 if is_core[node] else taken == 0):
            labels[near[is_core[near] & (labels[near] < 0)]] = labels[node] = count
            count += 1

    votes = np.zeros((len(labels), count + 1), np.float32)  # the last column takes the -1s
    np.add.at(votes, (np.arange(len(labels))[:, None], labels[neighbours]), 1)
    labels = np.where(is_core & (labels < 0), votes[:, :-1].argmax(axis=1), labels)
    memberships = np.where(labels[:, None] >= 0, labels[:, None] == np.arange(count), votes[:, :-1])
    shares: Floats = memberships / memberships.sum(axis=1, keepdims=True)
    return shares


def merged_levels(reach: Floats) -> dict[Granularity, Ints]:
    """For each level, the category of each finest one.

    `reach` is (nodes, finest categories): how much of a node's neighbourhood lies in each.
    """
    products = (reach.T @ reach).astype(np.float64)
    labels = np.arange(len(products))
    lengths = np.sqrt(products.diagonal()) + TINY
    overlap = products / np.outer(lengths, lengths)
    np.fill_diagonal(overlap, 0)
    levels = {}
    for level, threshold in OVERLAPS.items():
        while overlap.max() > threshold:
            kept, gone = divmod(int(overlap.argmax()), len(overlap))
            products[kept] += products[gone]
            products[:, kept] += products[:, gone]
            products[gone] = products[:, gone] = overlap[gone] = overlap[:, gone] = 0
            lengths[kept] = np.sqrt(products[kept, kept])
            overlap[kept] = overlap[:, kept] = products[kept] / (lengths * lengths[kept])
            overlap[kept, kept] = 0
            labels[labels == gone] = kept
        levels[level] = renumbered(labels)
    return levels
