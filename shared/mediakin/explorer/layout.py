"""Where each object lies on the map.

A cluster is a disc with one spot for each of its objects. The spots are divided between its
finer clusters, level by level, and then handed out along the objects' two main directions.
The map follows the model, so an edit changes colours and names but moves nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mediakin.collection import Collection
from mediakin.explorer.discs import place_discs
from mediakin.methods.base import Partition
from mediakin.numeric.blocks import TINY, Floats, Ints, normalise, one_hot
from mediakin.numeric.matrices import Matrix, narrowed
from mediakin.result.model import Model
from mediakin.result.paths import LAYOUT
from mediakin.result.placement import read_points
from mediakin.storage.arrayfile import read_model, write_model

SIDE = 2**16 - 1
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_SHRINKING = (0.9, 0.97)  # leaves gaps between the clusters of the next two levels


@dataclass(frozen=True)
class Layout:
    positions: np.ndarray  # (objects, 2), from 0 to SIDE
    centres: tuple[np.ndarray, ...]  # per level, (clusters, 2)
    spacing: float  # about how far an object is from the next
    # Per level, each object's place among its clusters. A stored layout may lack them.
    labels: tuple[np.ndarray, ...] = ()


def store_layout(collection: Collection, levels: Sequence[Ints] = ()) -> None:
    """`levels`, as for `lay_out`, spare computing them."""
    partition, points = Model(collection).partition(), read_points(collection)
    levels = levels or level_labels(partition, points)
    write_layout(collection, lay_out(points, levels, partition.level))


def level_labels(partition: Partition, points: Matrix) -> list[Ints]:
    return [
        np.asarray(partition.memberships(points, level).argmax(axis=1))
        for level in range(len(partition.level_sizes))
    ]


def write_layout(collection: Collection, layout: Layout) -> None:
    write_model(collection.store, LAYOUT, layout)


def read_layout(collection: Collection) -> Layout:
    return read_model(collection.store, LAYOUT, Layout)


def lay_out(points: Matrix, levels: Sequence[Ints], disc_level: int) -> Layout:
    """`levels` holds each object's cluster at every level, from coarse to fine."""
    rows_of = _groups(levels[disc_level])
    points, rng = narrowed(points), np.random.default_rng(0)
    shapes = [_spots(len(rows), rng) for rows in rows_of]
    means = np.array([points[rows].mean(axis=0) for rows in rows_of], float)
    firsts = [rows[0] for rows in rows_of]
    kinship = [one_hot(level[firsts], level.max() + 1) / 2 for level in levels[:disc_level]]
    radii = np.array([np.linalg.norm(spots, axis=1).max() + 1 for spots in shapes])
    centres = place_discs(np.hstack([normalise(means), *kinship]), radii)

    # Starting from these directions, objects lean towards the discs that they resemble.
    axes = means.T @ centres + rng.normal(size=(points.shape[1], 2)) * 1e-3
    positions = np.empty((len(points), 2))
    for rows, spots, centre in zip(rows_of, shapes, centres, strict=True):
        finer = [level[rows] for level in levels[disc_level + 1 :]]
        positions[rows] = centre + _assign_spots(points[rows], finer, spots, axes, _SHRINKING)
    positions -= positions.min(axis=0)
    scale = SIDE / max(positions.max(), 1)
    positions *= scale
    return Layout(
        positions.round().astype(np.uint16),
        tuple(_centres(positions, level) for level in levels),
        float(scale * np.sqrt(np.pi)),
        tuple(level.astype(np.min_scalar_type(level.max())) for level in levels),
    )


def _groups(labels: Ints) -> list[Ints]:
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def _centres(positions: Floats, labels: Ints) -> Floats:
    sums = np.stack([np.bincount(labels, axis) for axis in positions.T], axis=1)
    return sums / np.maximum(np.bincount(labels), 1)[:, None]


def _spots(count: int, rng: np.random.Generator) -> Floats:
    """Points on Vogel's spiral, with an uneven edge and thinning out towards it."""
    ranks = np.arange(count) + 0.5
    angles = ranks * _GOLDEN_ANGLE
    radii = np.sqrt(ranks) * (1 + 0.2 * (ranks / count) ** 4)
    radii *= 1 + sum(np.cos(n * angles + rng.uniform(0, 7)) * 0.16 / n for n in (2, 3, 5))
    spots = radii[:, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    return np.asarray(spots + rng.uniform(-0.15, 0.15, spots.shape))


def _assign_spots(
    points: Floats, finer: list[Ints], spots: Floats, axes: Floats, shrinking: Sequence[float]
) -> Floats:
    """A spot for each point, such that the clusters of each finer level stay in one piece."""
    if len(points) < 3:
        return spots
    centred = points - points.mean(axis=0)
    axes = _main_directions(centred, axes)
    plane = centred @ axes
    positions = np.empty_like(spots)
    if not finer:
        positions[_reading_order(plane)] = spots[_reading_order(spots)]
        return positions
    groups = _groups(finer[0])
    kept = shrinking[0] if shrinking and len(groups) > 1 else 1
    for rows, share in _divide(groups, plane, spots):
        deeper = [level[rows] for level in finer[1:]]
        assigned = _assign_spots(points[rows], deeper, share, axes, shrinking[1:])
        positions[rows] = kept * assigned + (1 - kept) * share.mean(axis=0)
    return positions


def _main_directions(centred: Floats, axes: Floats) -> Floats:
    """(dimensions, 2): a few steps of the power method, from `axes` so that signs are kept."""
    first, second = axes.T.astype(np.float32)
    for _ in range(2):
        first, second = centred @ first @ centred, centred @ second @ centred
        first /= np.sqrt(first @ first) + TINY
        second -= (second @ first) * first
        second /= np.sqrt(second @ second) + TINY
    return np.stack([first, second], axis=1)


def _divide(groups: list[Ints], plane: Floats, spots: Floats) -> list[tuple[Ints, Floats]]:
    """Each group with its share of the spots, by cutting both in two across the longer side."""
    if len(groups) == 1:
        return [(groups[0], spots)]
    axis = int(np.ptp(spots, axis=0).argmax())
    groups = sorted(groups, key=lambda rows: plane[rows, axis].sum() / len(rows))
    ends = np.cumsum([len(rows) for rows in groups])
    cut = int(np.abs(ends[:-1] - len(spots) / 2).argmin())
    bend = np.sqrt(len(spots)) / 8
    order = np.argsort(spots[:, axis] + bend * np.sin(spots[:, 1 - axis] / (3 * bend)))
    return [
        *_divide(groups[: cut + 1], plane, spots[order[: ends[cut]]]),
        *_divide(groups[cut + 1 :], plane, spots[order[ends[cut] :]]),
    ]


def _reading_order(plane: Floats) -> Ints:
    """Column by column, in columns of equally many points."""
    columns = plane[:, 0].argsort(kind="stable").argsort() // round(np.sqrt(len(plane)))
    return np.lexsort((plane[:, 1], columns))
