"""After an addition, clusters that persist keep their ids."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from msgspec.structs import replace

from mediakin.numeric.blocks import Ints
from mediakin.pipeline.addition import listing_options
from mediakin.pipeline.comparison import ComparisonReport, read_comparison
from mediakin.pipeline.job import Job
from mediakin.result.files import ResultFiles
from mediakin.result.model import Model
from mediakin.result.paths import SLOTS
from mediakin.result.placement import place, read_points
from mediakin.result.records import (
    MOST_LISTED,
    Addition,
    Change,
    Cluster,
    Hierarchy,
    RunInfo,
    SyncReport,
)
from mediakin.sources.frames import recorded
from mediakin.storage.arrayfile import read_array
from mediakin_services.combiner.lineage import Lineage, trace


@dataclass(frozen=True)
class CarriedOver:
    hierarchy: Hierarchy
    level: int  # the one that corresponds to the level that the base showed
    addition: Addition
    next_id: int


def carry_over(
    base: ResultFiles, job: Job, hierarchy: Hierarchy, labels: list[Ints]
) -> CarriedOver:
    earlier_rows, later_rows, addition = _common_objects(base, job)
    # Levels correspond by their distance from the one that each fit chose.
    shift = Model(job.collection).partition().level - Model(base.collection).partition().level
    shown = int(np.clip(base.info.level + shift, 0, len(hierarchy) - 1))
    has_new_categories = _categories(hierarchy) - _categories(base.hierarchy)
    if has_new_categories or job.spec.options.k not in (None, base.info.options.k):
        shown = Model(job.collection).partition().level  # whoever asks for clusters gets them
    unused_ids = count(base.info.next_cluster_id)
    renumbered: dict[int | None, int | None] = {None: None}
    continued = []
    for level, clusters in enumerate(hierarchy):
        earlier_level = level - shift
        earlier = base.hierarchy[earlier_level] if 0 <= earlier_level < len(base.hierarchy) else []
        lineage = Lineage({}, [], {}, {}, [])
        if not job.spec.fits:
            lineage = Lineage({column: column for column in range(len(earlier))}, [], {}, {}, [])
        elif earlier:
            before = place(base.collection, earlier_level).labels[earlier_rows]
            sizes = np.array([cluster.size for cluster in clusters])
            lineage = trace(before, labels[level][later_rows], len(earlier), sizes)
        kept = _inherited(clusters, earlier, lineage, unused_ids)
        renumbered |= {fresh.id: heir.id for fresh, heir in zip(clusters, kept, strict=True)}
        continued.append([replace(heir, parent=renumbered[heir.parent]) for heir in kept])
        if level == shown:
            addition = replace(addition, changes=tuple(_changes(lineage, earlier, kept)))
    return CarriedOver(continued, shown, addition, next(unused_ids))


def _categories(hierarchy: Hierarchy) -> set[str]:
    return {cluster.name for level in hierarchy for cluster in level if cluster.is_category}


def _common_objects(base: ResultFiles, job: Job) -> tuple[Ints, Ints, Addition]:
    """Their rows in the base and in the new result. A replaced object is not one of them."""
    slots = read_array(job.collection.store, SLOTS)
    _, earlier_rows, later_rows = np.intersect1d(base.slots, slots, return_indices=True)
    is_new, partition = ~np.isin(slots, base.slots), Model(job.collection).partition()
    comparison, spec = read_comparison(job), job.spec.addition
    assert spec
    addition = Addition(
        sources=tuple(map(recorded, job.spec.sources)),
        added=len(slots) - len(base.slots) + len(comparison.gone),
        replaced=len(base.slots) - len(earlier_rows) - len(comparison.gone),
        fit_nowhere=int(partition.fits_nowhere(read_points(job.collection))[is_new].sum()),
        refitted=job.spec.fits,
        skipped=len(set(job.skipped())),
        number=spec.number,
        first_slot=base.collection.first_slots[-1],
        removed=len(comparison.gone),
        sync=_sync_report(base, job, slots[is_new], comparison) if spec.sync else None,
        listed_with=listing_options(job.spec.options),
    )
    return earlier_rows, later_rows, addition


def _sync_report(
    base: ResultFiles, job: Job, slots: Ints, comparison: ComparisonReport
) -> SyncReport:
    ids, known = [member.id for member in job.collection.objects(slots.tolist())], set(base.ids)
    kinds = (
        [it for it in ids if it not in known],
        [it for it in ids if it in known],
        comparison.gone,
    )
    return SyncReport(comparison.unchanged, *(tuple(kind[:MOST_LISTED]) for kind in kinds))


def _without_ids(addition: Addition) -> Addition:
    sync = SyncReport(addition.sync.unchanged) if addition.sync else None
    return replace(addition, sync=sync, drawn=tuple(replace(it, ids=()) for it in addition.drawn))


def continued_info(
    base: RunInfo, fresh: RunInfo, carried: CarriedOver, addition: Addition
) -> RunInfo:
    return replace(
        fresh,
        sources=base.sources,
        listed_with=base.listed_with if base.additions else listing_options(base.options),
        additions=(*map(_without_ids, base.additions), addition),
        level=carried.level,
        next_cluster_id=carried.next_id,
    )


def _inherited(
    clusters: list[Cluster], earlier: list[Cluster], lineage: Lineage, unused_ids: Iterator[int]
) -> list[Cluster]:
    """A category keeps its id by name. A new one gets a new id, which no earlier edit renames."""
    by_name = {it.name: it for it in earlier if it.is_category}
    staying = {by_name[it.name].id for it in clusters if it.is_category and it.name in by_name}
    ids = {later: earlier[column].id for column, later in lineage.heirs.items()}
    ids = {column: it for column, it in ids.items() if it not in staying}

    def heir(column: int, cluster: Cluster) -> Cluster:
        if not cluster.is_category:
            return replace(cluster, id=ids[column] if column in ids else next(unused_ids))
        if same := by_name.get(cluster.name):
            return replace(cluster, id=same.id, succeeds=same.succeeds)
        return replace(cluster, id=next(unused_ids), succeeds=ids.get(column))

    return [heir(column, cluster) for column, cluster in enumerate(clusters)]


def _changes(lineage: Lineage, earlier: list[Cluster], later: list[Cluster]) -> Iterator[Change]:
    def named(clusters: list[Cluster], *columns: int) -> dict[int, str]:
        return {clusters[column].id: clusters[column].name for column in columns}

    def is_empty_category(cluster: Cluster) -> bool:
        """No object links it to itself, so it would appear and dissolve at every refit."""
        return cluster.is_category and not cluster.size

    for column in lineage.appeared:
        if not is_empty_category(later[column]):
            yield Change("appeared", {}, named(later, column))
    for column, parts in lineage.split.items():
        yield Change("split", named(earlier, column), named(later, *parts))
    for column, parts in lineage.merged.items():
        yield Change("merged", named(earlier, *parts), named(later, column))
    for column in lineage.dissolved:
        if not is_empty_category(earlier[column]):
            yield Change("dissolved", named(earlier, column), {})
