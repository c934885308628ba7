"""The edges of the relationship network (Zeng, Wang and Du 2010), from its four sources."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product, takewhile

import numpy as np

from mediakin.numeric.blocks import Floats, Ints
from mediakin.search.feedback import FeedbackLog
from mediakin_services.indexer.sample import Node

# What a step up and a step down a page's tree leave of an edge's weight.
UP, DOWN = 0.85, 0.95
# A page's links together weigh this much, so that an index page binds nothing tightly.
LINKS = 0.5
# Within one item or file, an edge falls to 1/e over this gap.
SECONDS, CHARACTERS = 30, 2000
MOST_BONDS = 10  # per object, for each source that ties objects together

_TIMED = ("audio", "video")


@dataclass(frozen=True)
class Edges:
    """Each edge in both directions. Weights are at most 1."""

    left: Ints
    right: Ints
    weights: Floats

    def gathered(self, values: Floats) -> Floats:
        """For each node, the weighted sum of its neighbours' rows, shrunk to a weight of 1."""
        totals = np.bincount(self.left, self.weights, len(values)).astype(np.float32)
        sums = np.zeros_like(values)
        np.add.at(sums, self.left, values[self.right] * self.weights[:, None])
        gathered: Floats = sums / np.maximum(totals, 1)[:, None]
        return gathered


def find_edges(nodes: Sequence[Node], feedback: FeedbackLog) -> Edges:
    rows_by_id: dict[str, list[int]] = defaultdict(list)
    for row, node in enumerate(nodes):
        rows_by_id[node.owner.id].append(row)

    weights: dict[tuple[int, int], float] = defaultdict(float)
    for object_id, rows in rows_by_id.items():
        for a, b in combinations(rows, 2):
            weights[a, b] += closeness(nodes[a], nodes[b])
        linked = nodes[rows[0]].owner.links
        links = {link: LINKS / len(linked) for link in linked}
        # A bond is met from both of its ends.
        bonds = {other: weight / 2 for other, weight in feedback.bonds(object_id).items()}
        for other, weight in (*_strongest(links, rows_by_id), *_strongest(bonds, rows_by_id)):
            for a, b in product(rows, rows_by_id[other]):
                weights[min(a, b), max(a, b)] += weight

    pairs = np.array(list(weights), np.intp).reshape(-1, 2)
    capped = np.minimum(np.array(list(weights.values()), np.float32), 1)
    return Edges(pairs.ravel(), pairs[:, ::-1].ravel(), capped.repeat(2))


def closeness(a: Node, b: Node) -> float:
    """Of two parts of one object."""
    first, second = a.owner.items[a.position], b.owner.items[b.position]
    gap = max(a.start - b.end, b.start - a.end, 0)
    if a.medium in _TIMED and b.medium in _TIMED and first.digest == second.digest:
        return math.exp(-gap / SECONDS)
    if a.position == b.position:
        return math.exp(-gap / CHARACTERS)
    return tree_closeness(first.place, second.place)


def tree_closeness(first: str, second: str) -> float:
    """Of two places such as `body[1]/div[2]/p[1]`. An item with none belongs to all its object."""
    if not (first and second):
        return 1
    ours, theirs = first.split("/"), second.split("/")
    shared = len(
        list(takewhile(lambda steps: steps[0] == steps[1], zip(ours, theirs, strict=False)))
    )
    near, far = sorted([len(ours) - shared, len(theirs) - shared])
    return UP**near * DOWN**far


def _strongest(weights: dict[str, float], sampled: dict[str, list[int]]) -> list[tuple[str, float]]:
    present = [(other, weight) for other, weight in weights.items() if other in sampled]
    return sorted(present, key=lambda bond: -bond[1])[:MOST_BONDS]
