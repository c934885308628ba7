"""The files that show a result at one level: derived from the model, and rewritten together."""

import msgspec
import numpy as np

from mediakin.arrayfile import write_array
from mediakin.collection import Collection
from mediakin.result.describing import exemplars
from mediakin.result.placement import Placement, place
from mediakin.result.records import Cluster, Hierarchy, RunInfo
from mediakin.result.tables import DECIMALS, write_assignments
from mediakin.store import Store


def write_view(collection: Collection, target: Store, hierarchy: Hierarchy, info: RunInfo) -> None:
    """Show the level `info.level`. What `info` says of the clusters is brought up to date."""
    placement = place(collection, info.level)
    clusters = [
        msgspec.structs.replace(cluster, exemplars=chosen)
        for cluster, chosen in zip(
            hierarchy[info.level], exemplars(collection, placement), strict=True
        )
    ]
    write_array(target, "memberships.npy", placement.memberships)
    write_assignments(target, collection, placement, clusters)
    write_readable(target, "clusters.json", clusters)
    write_readable(target, "run.json", _updated(info, placement, clusters))


def write_readable(store: Store, key: str, value: object) -> None:
    store.write(key, msgspec.json.format(msgspec.json.encode(value)) + b"\n")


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
