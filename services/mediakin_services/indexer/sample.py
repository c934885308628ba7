"""The nodes of the network: some parts of a sample of the objects."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import Slots, part_slots, read_parts
from mediakin.medium import ALL_MEDIA, Medium
from mediakin.methods.consensus.family import find_families
from mediakin.numeric.blocks import Floats, Ints
from mediakin.objects import MediaObject

# The network's cost is quadratic in its nodes, so they are as many as the objects only up to here.
FEWEST_NODES, MOST_NODES = 2400, 8000
FEWEST_PER_MEDIUM = 200  # objects
PARTS_PER_MEDIUM = 3  # of one object


class Node(NamedTuple):
    medium: Medium
    owner: MediaObject
    position: int
    start: float
    end: float


@dataclass(frozen=True)
class NodeSample:
    nodes: list[Node]  # medium by medium
    features: dict[Medium, Floats]  # a row per node of that medium
    families: dict[Medium, int]
    with_text: dict[Medium, float]  # of all objects with this medium, the share that have a text

    def rows(self, medium: Medium) -> Ints:
        return np.flatnonzero([node.medium == medium for node in self.nodes])


def draw_sample(collection: Collection, slots: Slots, favoured: Slots, seed: int) -> NodeSample:
    """Of the objects in `slots`. The `favoured` ones come first, up to half of the sample."""
    counts = {m: c for m in ALL_MEDIA if (c := _part_counts(collection, m, slots)).any()}
    table = np.minimum(np.column_stack(list(counts.values())), PARTS_PER_MEDIUM)
    budget = np.clip(len(slots), FEWEST_NODES, MOST_NODES)

    order = np.random.default_rng(seed).permutation(len(slots))
    costs = table.sum(axis=1)
    first = np.isin(slots[order], favoured)
    first &= (costs[order] * first).cumsum() <= budget / 2
    order = np.concatenate([order[first], order[~first]])
    rows = order[costs[order].cumsum() <= budget]
    for has in (table > 0).T:
        rows = np.union1d(rows, order[has[order]][:FEWEST_PER_MEDIUM])

    chosen = slots[rows]
    owners = dict(zip(chosen.tolist(), collection.objects(chosen.tolist()), strict=True))
    nodes, features = [], {}
    for medium in counts:
        slot, position, span, vectors = _parts_of(collection, medium, chosen)
        features[medium] = vectors
        for owner, place, (start, end) in zip(
            slot.tolist(), position.tolist(), span.tolist(), strict=True
        ):
            nodes.append(Node(medium, owners[owner], place, start, end))
    media = list(counts)
    families = {
        media[member]: number
        for number, members in enumerate(find_families(table[rows] > 0))
        for member in members
    }
    has_text = counts.get("text", np.zeros(len(slots))) > 0
    with_text = {medium: float(has_text[own > 0].mean()) for medium, own in counts.items()}
    return NodeSample(nodes, features, families, with_text)


def _part_counts(collection: Collection, medium: Medium, slots: Slots) -> Ints:
    return np.bincount(part_slots(collection, medium), minlength=slots[-1] + 1)[slots]


def _parts_of(collection: Collection, medium: Medium, slots: Slots) -> list[np.ndarray]:
    """The columns of `Parts`, for a few parts spread over each of these objects."""
    batches = []
    for parts in read_parts(collection, medium):
        wanted = np.isin(parts.slots, slots)
        batches.append(
            [c[wanted] for c in (parts.slots, parts.positions, parts.spans, parts.vectors)]
        )
    columns = [np.concatenate(column) for column in zip(*batches, strict=True)]
    _, starts, counts = np.unique(columns[0], return_index=True, return_counts=True)
    spread = starts[:, None] + counts[:, None] * np.arange(PARTS_PER_MEDIUM) // PARTS_PER_MEDIUM
    return [column[np.unique(spread)] for column in columns]
