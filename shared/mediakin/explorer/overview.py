"""What the explorer is told of a whole result: its clusters, its levels and its map."""

from collections import Counter, defaultdict

import numpy as np

from mediakin.explorer.exploration import Exploration
from mediakin.explorer.payloads import ClusterPayload, Overview, Region
from mediakin.numeric.blocks import Ints
from mediakin.result.losses import Loss
from mediakin.result.model import ABSENT
from mediakin.result.records import Addition
from mediakin.words.locations import Locations, collection_title

CARD_OBJECTS = 12
_CLOSEST_CLUSTERS = 3
_MAP_RECORD = np.dtype([("position", "<u2", 2), ("row", "<u4"), ("cluster", "<u4")])


def overview(explored: Exploration) -> Overview:
    info, loss = explored.result.info, explored.result.loss
    last = info.last_addition
    return Overview(
        title=collection_title(info.sources),
        objects=info.objects,
        clusters=_cluster_payloads(explored),
        media=info.media,
        levels=[_regions(explored, level) for level in range(len(explored.result.hierarchy))],
        level=info.level,
        spacing=explored.layout.spacing,
        k_given=info.options.k is not None,
        totals=explored.striking | {"skipped": info.skipped},
        loss=loss and _without_paths(loss, Locations(info.all_sources)),
        addition=_counts(last) if last else None,
        notes=info.notes,
        version=info.mediakin_version,
    )


def map_records(explored: Exploration, rows: Ints) -> bytes:
    """Twelve bytes for each of the rows, as points.js reads them."""
    records = np.empty(len(rows), _MAP_RECORD)
    records["position"] = explored.layout.positions[rows]
    records["row"], records["cluster"] = rows, explored.labels[rows]
    return records.tobytes()


def _without_paths(loss: Loss, located: Locations) -> Loss:
    warning = loss.warning and located.within(loss.warning)
    return Loss(loss.skipped, located.within(loss.cause), located.within(loss.summary), warning)


def _cluster_payloads(explored: Exploration) -> list[ClusterPayload]:
    having = {
        medium: Counter(explored.labels[votes != ABSENT].tolist())
        for medium, votes in explored.votes.items()
    }
    leanings: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    choices = (explored.labels, explored.second_choices, explored.second_ratios)
    for first, second, ratio in zip(*(column.tolist() for column in choices), strict=True):
        if ratio:
            leanings[first][second] += ratio
    return [
        ClusterPayload(
            cluster.id,
            cluster.name,
            cluster.size,
            cluster.terms,
            {medium: counts[cluster.id] for medium, counts in having.items() if counts[cluster.id]},
            [other for other, _ in Counter(leanings[cluster.id]).most_common(_CLOSEST_CLUSTERS)],
            cluster.strength,
            cluster.is_weak,
        )
        for cluster in explored.clusters.values()
    ]


def _regions(explored: Exploration, level: int) -> list[Region]:
    """The level that is shown is given with its edits, and the others as the model found them."""
    result, layout = explored.result, explored.layout
    if level == result.info.level:
        clusters = [cluster for cluster in result.clusters if cluster.size]
        # A median stays on the larger disc when two were merged.
        centres = [np.median(layout.positions[explored.members[c.id]], axis=0) for c in clusters]
    else:
        clusters, centres = result.hierarchy[level], list(layout.centres[level])
    return [
        Region(cluster.id, cluster.name, cluster.size, cluster.parent, round(x), round(y))
        for cluster, (x, y) in zip(clusters, centres, strict=False)  # the last may be empty
        if cluster.size
    ]


def _counts(addition: Addition) -> dict[str, int]:
    counts = {"added": addition.added, "replaced": addition.replaced}
    return counts | ({"gone": addition.removed} if addition.sync else {})
