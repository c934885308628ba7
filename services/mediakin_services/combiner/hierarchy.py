"""The named clusters of every level."""

from collections.abc import Sequence

import numpy as np

from mediakin.naming.names import Naming
from mediakin.numeric.blocks import Ints
from mediakin.result.describing import Namer
from mediakin.result.model import Model
from mediakin.result.placement import place
from mediakin.result.records import Cluster, Hierarchy


def describe_levels(namer: Namer, known: Hierarchy | None) -> tuple[Hierarchy, list[Ints]]:
    """The clusters, and per level each object's column. The chosen level's ids start at 0.

    `known` holds the same clusters as they were named before, which spares naming them again.
    """
    partition = Model(namer.collection).partition()
    ids = _fresh_ids(partition.level_sizes, partition.level)
    hierarchy, labels = [], []
    for level, level_ids in enumerate(ids):
        placement = place(namer.collection, level)
        sizes = np.bincount(placement.labels, minlength=len(level_ids)).tolist()
        parents = partition.parents(level).tolist() if level else []
        namings: Sequence[Cluster | Naming] = (
            known[level] if known else namer.names(placement, level)
        )
        hierarchy.append(
            [
                Cluster(
                    id=level_ids[column],
                    name=naming.name,
                    size=sizes[column],
                    terms=tuple(naming.terms),
                    level=level,
                    parent=ids[level - 1][parents[column]] if level else None,
                )
                for column, naming in enumerate(namings)
            ]
        )
        labels.append(placement.labels)
    return hierarchy, labels


def _fresh_ids(sizes: tuple[int, ...], chosen: int) -> list[range]:
    ids, start = {}, 0
    for level in sorted(range(len(sizes)), key=lambda level: level != chosen):
        ids[level] = range(start, start + sizes[level])
        start += sizes[level]
    return [ids[level] for level in range(len(sizes))]
