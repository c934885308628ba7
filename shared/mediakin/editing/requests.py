"""Checking what a user asks for against the clusters as they stand, and settling its details."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mediakin.clustering.blocks import Ints, directions
from mediakin.clustering.partition import fit_partition
from mediakin.editing.edits import (
    NAME_CHARACTERS,
    Division,
    Merge,
    Move,
    Part,
    Rename,
    Request,
    Split,
)
from mediakin.errors import MediakinError
from mediakin.matrices import is_sparse
from mediakin.result.describing import names
from mediakin.result.placement import place, read_points
from mediakin.result.reader import Result
from mediakin.result.records import Cluster, unused_name

ANCHORS = 100
MOST_PARTS = 20


def settle(
    request: Request, result: Result, unused_ids: Iterator[int]
) -> Rename | Merge | Division | Move:
    match request:
        case Rename():
            cluster = _cluster(result, request.cluster)
            return Rename(cluster.id, _free_name(result, request.name, cluster))
        case Merge():
            clusters = dict.fromkeys(_cluster(result, each).id for each in request.clusters)
            if len(clusters) < 2:
                raise MediakinError("Name at least two clusters to merge.")
            return Merge(tuple(clusters))
        case Split():
            return _division(result, request, unused_ids)
        case Move():
            _check_objects(result, request.objects)
            if request.cluster is None:
                return Move(request.objects, next(unused_ids), _free_name(result, request.name))
            # With its name, so that the cluster can be made again if a refit dissolves it.
            return Move(request.objects, request.cluster, _cluster(result, request.cluster).name)


def _cluster(result: Result, cluster_id: int) -> Cluster:
    for cluster in result.clusters:
        if cluster.id == cluster_id:
            return cluster
    raise MediakinError(f"There is no cluster {cluster_id} at the level that this result shows.")


def _free_name(result: Result, typed: str, bearer: Cluster | None = None) -> str:
    name = " ".join(typed.split())
    if not name:
        raise MediakinError("A cluster needs a name that is not blank.")
    if len(name) > NAME_CHARACTERS:
        raise MediakinError(f"A name may have {NAME_CHARACTERS} characters, not {len(name)}.")
    for cluster in result.clusters:
        if cluster != bearer and cluster.name.casefold() == name.casefold():
            raise MediakinError(f"Cluster {cluster.id} is called {name!r} already.")
    return name


def _check_objects(result: Result, objects: tuple[str, ...]) -> None:
    if not objects:
        raise MediakinError("Name at least one object to move.")
    if unknown := sorted(set(objects) - set(result.ids)):
        raise MediakinError(f"There is no object {unknown[0]!r} in this result.")


def _division(result: Result, request: Split, unused_ids: Iterator[int]) -> Division:
    cluster = _cluster(result, request.cluster)
    if not 2 <= request.parts <= MOST_PARTS:
        raise MediakinError(f"A split makes 2 to {MOST_PARTS} parts, not {request.parts}.")
    if is_sparse(result.memberships):
        raise MediakinError(
            f"The method {result.info.options.method} has no space in which to split a cluster. "
            "Move objects to a new cluster, or refit with a higher --threshold."
        )
    rows = np.flatnonzero(result.labels == cluster.id)
    points = read_points(result.collection)[rows]
    try:
        partition = fit_partition(points, request.parts, result.info.options.seed)
    except MediakinError as error:
        raise MediakinError(
            f"Cluster {cluster.id} has too few different objects for {request.parts} parts."
        ) from error
    labels = partition.labels(points)

    # Named beside the other clusters, so that a part's name keeps the topic that they share.
    columns = np.unique(result.labels, return_inverse=True)[1]
    first = int(columns.max()) + 1
    part_columns = [int(columns[rows[0]]), *range(first, first + request.parts - 1)]
    columns[rows] = np.array(part_columns)[labels]
    crisp = np.eye(first + request.parts - 1, dtype=np.float32)[columns]
    placement = replace(place(result.collection, result.info.level), memberships=crisp)
    namings = names(result.collection, placement)

    standing = [other for other in result.clusters if other != cluster]
    parts = []
    for part, column in enumerate(part_columns):
        anchors = _central(rows[labels == part], points[labels == part])
        naming = namings[column]
        part_id = next(unused_ids) if part else cluster.id
        standing.append(Cluster(part_id, unused_name(naming.name, standing), 0, ()))
        anchor_ids = tuple(result.ids[row] for row in anchors.tolist())
        parts.append(Part(part_id, standing[-1].name, tuple(naming.terms), anchor_ids))
    return Division(tuple(parts))


def _central(rows: Ints, points: np.ndarray) -> Ints:
    closeness = directions(points) @ points.mean(axis=0)
    return rows[np.argsort(-closeness, kind="stable")[:ANCHORS]]
