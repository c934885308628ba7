"""Checking what a user asks for against the clusters as they stand, and settling its details."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from mediakin.errors import MediakinError
from mediakin.methods.consensus import CONSENSUS
from mediakin.numeric.blocks import Ints, exact_directions
from mediakin.numeric.matrices import is_sparse
from mediakin.options import NAME_CHARACTERS, Options
from mediakin.result.describing import Namer
from mediakin.result.edits import (
    Division,
    Edit,
    Merge,
    Merging,
    Move,
    Moving,
    Rename,
    Renaming,
    Request,
    Split,
    SplitPart,
)
from mediakin.result.files import ResultFiles
from mediakin.result.placement import place, read_points
from mediakin.result.records import Cluster, unused_name
from mediakin.result.replay import anchors_of, typed_in
from mediakin.words.counting import counted

ANCHORS = 100
MOST_PARTS = 20


def resolve_request(
    request: Request, result: ResultFiles, earlier: list[Edit], unused_ids: Iterator[int]
) -> tuple[Edit, str]:
    """The edit, and its description. `earlier` are the edits in force at the level shown."""
    typed = typed_names(earlier)
    match request:
        case Rename():
            cluster = _cluster(result, request.cluster)
            name = _free_name(result, request.name, cluster)
            anchors = anchors_of(result.ids, np.flatnonzero(result.labels == cluster.id))
            edit = Renaming(cluster.id, name, anchors, _given_up(cluster, result, earlier))
            return edit, f"Rename {cluster.name!r} to {name!r}"
        case Merge():
            clusters = [_cluster(result, each) for each in dict.fromkeys(request.clusters)]
            if len(clusters) < 2:
                raise MediakinError("Name at least two clusters to merge.")
            first, *others = clusters
            listed = ", ".join(repr(cluster.name) for cluster in others)
            merging = Merging(tuple(it.id for it in clusters), _outranked(clusters, typed))
            return merging, f"Merge {listed} into {first.name!r}"
        case Split():
            division = _division(result, request, unused_ids)
            name = _cluster(result, request.cluster).name
            return division, f"Split {name!r} into {request.parts} parts"
        case Move():
            objects = tuple(dict.fromkeys(request.objects))
            _check_objects(result, objects)
            if request.cluster is None:
                target = Cluster(next(unused_ids), _free_name(result, request.name), 0, ())
                typed.add(target.name)
            else:
                target = _cluster(result, request.cluster)
            moved = set(objects)
            leaving = Counter(result.labels[[name in moved for name in result.ids]].tolist())
            emptied = [it for it in result.clusters if it != target and leaving[it.id] == it.size]
            # With its name, so that the cluster can be made again if a refit dissolves it.
            replaces = _outranked([target, *emptied], typed)
            moving = Moving(objects, target.id, target.name, replaces, request.cluster is None)
            return moving, f"Move {counted(len(objects), 'object')} to {target.name!r}"


def typed_names(edits: list[Edit]) -> set[str]:
    return {
        it.name for it in edits if isinstance(it, Renaming) or (isinstance(it, Moving) and it.typed)
    }


def _given_up(cluster: Cluster, result: ResultFiles, earlier: list[Edit]) -> tuple[str, ...]:
    """The cluster's typed names and those before them, which an undo must not bring back."""
    typed = typed_names(earlier)
    names = set(typed_in(cluster.name, typed))
    for edit in reversed(earlier):
        if isinstance(edit, Renaming) and edit.name in names:
            names.update(edit.replaces)
    others = (typed_in(other.name, typed) for other in result.clusters if other != cluster)
    return tuple(sorted(names.difference(*others)))


def _outranked(clusters: list[Cluster], typed: set[str]) -> tuple[str, ...]:
    """Of clusters that become one, the first with a typed name keeps it."""
    named = [names for cluster in clusters if (names := typed_in(cluster.name, typed))]
    return tuple(name for names in named[1:] for name in names)


def _cluster(result: ResultFiles, cluster_id: int) -> Cluster:
    for cluster in result.clusters:
        if cluster.id == cluster_id:
            return cluster
    raise MediakinError(f"There is no cluster {cluster_id} at the level that this result shows.")


def _free_name(result: ResultFiles, typed: str, bearer: Cluster | None = None) -> str:
    name = " ".join(typed.split())
    if not name:
        raise MediakinError("A cluster needs a name that is not blank.")
    if name != name.encode(errors="replace").decode():
        raise MediakinError(f"The name {name!a} is not UTF-8 text. Type it again.")
    if len(name) > NAME_CHARACTERS:
        raise MediakinError(f"A name may have {NAME_CHARACTERS} characters, not {len(name)}.")
    for cluster in result.clusters:
        if cluster != bearer and cluster.name.casefold() == name.casefold():
            raise MediakinError(f"Cluster {cluster.id} is called {name!r} already.")
    return name


def _check_objects(result: ResultFiles, objects: tuple[str, ...]) -> None:
    if not objects:
        raise MediakinError("Name at least one object to move.")
    if unknown := sorted(set(objects) - set(result.ids)):
        raise MediakinError(f"There is no object {unknown[0]!r} in this result.")


def _division(result: ResultFiles, request: Split, unused_ids: Iterator[int]) -> Division:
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
    seed = result.info.options.seed
    try:
        partition = CONSENSUS.fit_partition(points, Options(k=request.parts, seed=seed))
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
    placement = place(result.collection, result.info.level, crisp)
    namings = Namer.of(result.collection, result.info).names(placement, result.info.level)

    standing = [other for other in result.clusters if other != cluster]
    parts = []
    for part, column in enumerate(part_columns):
        anchors = _central(rows[labels == part], points[labels == part])
        naming = namings[column]
        part_id = next(unused_ids) if part else cluster.id
        standing.append(Cluster(part_id, unused_name(naming.name, standing), 0, ()))
        anchor_ids = tuple(result.ids[row] for row in anchors.tolist())
        parts.append(SplitPart(part_id, standing[-1].name, tuple(naming.terms), anchor_ids))
    return Division(tuple(parts))


def _central(rows: Ints, points: np.ndarray) -> Ints:
    closeness = exact_directions(points) @ points.mean(axis=0)
    return rows[np.argsort(-closeness, kind="stable")[:ANCHORS]]
