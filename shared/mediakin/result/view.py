"""The files that show a result at one level: derived from the model, and rewritten together."""

from dataclasses import replace

import msgspec
import numpy as np

from mediakin.collection import Collection
from mediakin.editing.edits import Entry
from mediakin.editing.replay import Arrangement
from mediakin.matrices import is_sparse, write_matrix
from mediakin.model import Model
from mediakin.result.describing import exemplars
from mediakin.result.placement import Placement, place, read_points
from mediakin.result.records import Cluster, Hierarchy, RunInfo
from mediakin.result.tables import DECIMALS, write_assignments
from mediakin.store import Store


def write_view(
    collection: Collection, target: Store, hierarchy: Hierarchy, info: RunInfo, edits: list[Entry]
) -> None:
    """Show the level `info.level`, edited. The counts in `info` are brought up to date."""
    placement, clusters = _edited(collection, info.level, hierarchy[info.level], edits)
    clusters = [
        msgspec.structs.replace(cluster, exemplars=chosen)
        for cluster, chosen in zip(clusters, exemplars(collection, placement), strict=True)
    ]
    write_matrix(target, "memberships", placement.memberships)
    write_assignments(target, collection, placement, clusters)
    write_readable(target, "clusters.json", clusters)
    write_readable(target, "run.json", _updated(info, placement, clusters))


def write_readable(store: Store, key: str, value: object) -> None:
    store.write(key, msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def _edited(
    collection: Collection, level: int, clusters: list[Cluster], entries: list[Entry]
) -> tuple[Placement, list[Cluster]]:
    placement = place(collection, level)
    chosen_level = Model(collection).partition().level
    edits = [entry.edit for entry in entries if chosen_level + entry.level == level]
    if not edits:
        return placement, clusters
    ids = (member.id for member in collection.objects(placement.slots.tolist()))
    arrangement = Arrangement(clusters, placement.memberships, read_points(collection), ids)
    for edit in edits:
        arrangement.apply(edit)
    memberships = arrangement.memberships
    if is_sparse(placement.memberships):
        memberships = type(placement.memberships)(memberships)
    return replace(placement, memberships=memberships), arrangement.clusters


def _updated(info: RunInfo, placement: Placement, clusters: list[Cluster]) -> RunInfo:
    media = {}
    for medium, summary in info.media.items():
        present = placement.has[medium]
        count = int(present.sum())
        agreeing = int(np.count_nonzero(placement.votes[medium] == placement.labels))
        share = round(agreeing / max(count, 1), DECIMALS)
        media[medium] = msgspec.structs.replace(summary, objects=count, votes_with_result=share)
    confidence = round(float(placement.confidence.mean()), DECIMALS)
    return msgspec.structs.replace(
        info,
        objects=len(placement.slots),
        clusters=len(clusters),
        media=media,
        quality=info.quality | {"mean_confidence": confidence},
    )
