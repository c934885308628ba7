"""The named clusters of every level."""

from collections.abc import Container, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from mediakin.collection import Collection
from mediakin.methods.steering.partition import SteeredPartition
from mediakin.naming.names import Naming
from mediakin.numeric.blocks import Ints
from mediakin.result.describing import Namer
from mediakin.result.model import Model
from mediakin.result.placement import place, read_points
from mediakin.result.records import Cluster, Hierarchy, unused_name

MOSTLY = 0.5  # of the objects; by luck, some clusters of random words are not weak
CLEAR = 0.4  # a strength that luck does not reach


def describe_levels(
    namer: Namer, known: Hierarchy | None, named: Container[str] = ()
) -> tuple[Hierarchy, list[Ints]]:
    """The clusters, and per level each object's column. The chosen level's ids start at 0.

    `known` holds the same clusters as they were named before, which spares naming them again.
    `named` are the categories that the user gave by name.
    """
    model = Model(namer.collection)
    partition, points = model.partition(), read_points(namer.collection)
    ids = _fresh_ids(partition.level_sizes, partition.level)
    hierarchy, labels = [], []
    for level, level_ids in enumerate(ids):
        memberships = partition.memberships(points, level)
        labels.append(np.asarray(memberships.argmax(axis=1)))
        sizes = np.bincount(labels[level], minlength=len(level_ids)).tolist()
        parents = partition.parents(level).tolist() if level else []
        strengths = model.method.strengths(partition, level)
        namings: Sequence[Cluster | Naming] = (
            known[level]
            if known
            else namer.names(place(namer.collection, level, memberships), level)
        )
        # A category that matched nothing has neither a parent nor a strength.
        rounded = dict(
            enumerate([] if strengths is None else np.round(strengths.tolist(), 2).tolist())
        )
        clusters = [
            Cluster(
                id=level_ids[column],
                name=naming.name,
                size=sizes[column],
                terms=tuple(naming.terms),
                level=level,
                parent=ids[level - 1][parents[column]] if level and parents[column] >= 0 else None,
                strength=rounded.get(column),
            )
            for column, naming in enumerate(namings)
        ]
        if isinstance(partition, SteeredPartition) and level == partition.level:
            clusters = _with_categories(clusters, partition.categories, named)
        hierarchy.append(clusters)
    return hierarchy, labels


def _with_categories(
    found: list[Cluster], names: Sequence[str | None], named: Container[str]
) -> list[Cluster]:
    clusters = [
        replace(cluster, name=name, is_category=True, is_named=name in named) if name else cluster
        for cluster, name in zip(found, names, strict=True)
    ]
    for column, cluster in enumerate(clusters):
        if not cluster.is_category:
            others = (other for other in clusters if other is not cluster)
            clusters[column] = replace(cluster, name=unused_name(cluster.name, others))
    return clusters


def structure_notes(collection: Collection, hierarchy: Hierarchy) -> Iterator[str]:
    """What is in doubt about the level that the fit chose."""
    model = Model(collection)
    partition = model.partition()
    chosen = hierarchy[partition.level]
    if len(chosen) < 2 or any(cluster.is_category for cluster in chosen):
        return
    weak = sum(cluster.size for cluster in chosen if cluster.is_weak)
    if weak > MOSTLY * sum(cluster.size for cluster in chosen):
        exception = (
            ""
            if all((it.strength or 0) < CLEAR for it in chosen)
            else " outside its strongest clusters"
        )
        yield (
            f"This collection has no clear structure{exception}: "
            "objects with no groups at all would give clusters as distinct as these."
        )
    elif rivals := model.method.rival_levels(partition):
        listed = " and ".join(f"level {at} ({len(hierarchy[at])} clusters)" for at in rivals)
        yield f"Nearly as good as the {len(chosen)} clusters of level {partition.level}: {listed}."


def _fresh_ids(sizes: tuple[int, ...], chosen: int) -> list[range]:
    ids, start = {}, 0
    for level in sorted(range(len(sizes)), key=lambda level: level != chosen):
        ids[level] = range(start, start + sizes[level])
        start += sizes[level]
    return [ids[level] for level in range(len(sizes))]
