"""Stored features: a file per batch with a row per part, pooled per object when read."""

import io
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from mediakin.collection import Collection, features_key, thumbnails_key
from mediakin.medium import Medium
from mediakin.numeric.blocks import Floats, Ints, distinct

Features = NDArray[np.float32]
Slots = NDArray[np.int64]


@dataclass(frozen=True)
class Encoded:
    """One item's features: a row per passage, picture, shot or stretch of sound."""

    vectors: NDArray[np.float32]  # (parts, width), at least one row
    spans: NDArray[np.float32]  # (parts, 2): start and end, in characters or seconds; 0 for images
    thumbnail: bytes = b""  # a small JPEG, made while the picture or frame is decoded anyway


@dataclass(frozen=True)
class Parts:
    """Passages, pictures, shots or stretches of sound, in the order of their objects."""

    slots: Slots  # (parts,): the object
    positions: NDArray[np.int32]  # (parts,): the item, among the object's items
    spans: NDArray[np.float32]  # (parts, 2): the place in the item
    vectors: Features  # (parts, width)
    emphases: NDArray[np.float32]  # (parts,): how many times its length each counts


def write_batch(
    collection: Collection,
    medium: Medium,
    name: str,
    items: Mapping[tuple[int, int], Encoded],
    emphases: Mapping[tuple[int, int], int] = {},
) -> None:
    """Store the encoded items, which are keyed by slot and position."""
    owners = np.array([owner for owner, item in items.items() for _ in item.vectors], np.int64)
    owners = owners.reshape(-1, 2)
    arrays = io.BytesIO()
    np.savez(
        arrays,
        slots=owners[:, 0],
        positions=owners[:, 1].astype(np.int32),
        spans=_stacked([item.spans for item in items.values()]),
        vectors=_stacked([item.vectors for item in items.values()]),
        emphases=np.array([emphases.get((slot, at), 1) for slot, at in owners], np.float32),
    )
    collection.store.write(features_key(medium, name), arrays.getvalue())

    if any(item.thumbnail for item in items.values()):
        pack = io.BytesIO()
        with zipfile.ZipFile(pack, "w") as archive:
            for (slot, position), item in items.items():
                archive.writestr(zipfile.ZipInfo(f"{slot}-{position}.jpg"), item.thumbnail)
        collection.store.write(thumbnails_key(medium, name), pack.getvalue())


def read_parts(
    collection: Collection, medium: Medium, near: Slots | None = None, *, outlines: bool = False
) -> Iterator[Parts]:
    """Batch by batch, without empty ones; with `near`, only from the shards of those slots.

    An outline serves pooling, and is no place to show.
    """
    names = [each.name for each in fields(Parts)]
    for columns in _columns(collection, medium, names, near, outlines):
        if len((parts := Parts(*columns)).slots):
            yield parts


def part_slots(collection: Collection, medium: Medium, among: Slots | None = None) -> Slots:
    """The object of each part, without reading the vectors."""
    found = (slots for (slots,) in _columns(collection, medium, ["slots"], among))
    slots = np.concatenate([np.empty(0, np.int64), *found])
    return slots if among is None else slots[np.isin(slots, among)]


def slots_with(collection: Collection, medium: Medium, among: Slots | None = None) -> Slots:
    """The objects that have features of this medium, rising."""
    return distinct(part_slots(collection, medium, among))


def slots_besides(collection: Collection, slots: Slots) -> Slots:
    """All of the collection's others, rising."""
    return np.delete(np.arange(collection.first_slots[-1]), slots)


def item_owners(collection: Collection, medium: Medium, among: Slots) -> Slots:
    """(2, items): the slot and position of each of these objects' items that has features."""
    columns = _columns(collection, medium, ["slots", "positions"], among)
    found = (distinct(slots << 32 | positions) for slots, positions in columns)
    owners = np.concatenate([np.empty(0, np.int64), *found])
    return np.stack(np.divmod(owners[np.isin(owners >> 32, among)], 2**32))


def usable_items(collection: Collection, medium: Medium, among: Slots) -> Ints:
    """By slot, how many items of these objects have features."""
    slots, _ = item_owners(collection, medium, among)
    return np.bincount(slots, minlength=collection.first_slots[-1])


def _columns(
    collection: Collection,
    medium: Medium,
    names: list[str],
    near: Slots | None,
    outlines: bool = False,
) -> Iterator[list[np.ndarray]]:
    shards = None
    if near is not None:
        shards = np.flatnonzero(np.diff(np.searchsorted(np.sort(near), collection.first_slots)))
    for batch in collection.batches(medium, None if shards is None else shards.tolist()):
        with (
            collection.store.open(features_key(medium, batch)) as file,
            np.load(file) as stored,
        ):
            wanted = slice(None) if outlines else stored["emphases"] == 1
            columns = [stored[name][wanted] for name in names]
        yield columns


def pooled(collection: Collection, medium: Medium, slots: Slots, width: int) -> Features:
    """(len(slots), width): each object's parts averaged by their length; NaN where it has none."""
    sums = disk_array(len(slots), width)
    lengths = np.zeros(len(slots))
    for parts in read_parts(collection, medium, slots, outlines=True):
        owners, starts = np.unique(parts.slots, return_index=True)
        rows = np.searchsorted(slots, owners).clip(max=len(slots) - 1)
        wanted = slots[rows] == owners
        rows = rows[wanted]
        own_sums, own_lengths = _sums_by_length(parts.vectors, parts.spans, starts, parts.emphases)
        sums[rows] += own_sums[wanted]
        lengths[rows] += own_lengths[wanted]
    sums /= np.where(lengths > 0, lengths, np.nan).astype(np.float32)[:, None]
    return sums


def pool_by_length(vectors: Floats, spans: Floats) -> Floats:
    """The same for the parts of one item or object."""
    return np.asarray(pool_runs(vectors, spans, [0])[0])


def pool_runs(vectors: Floats, spans: Floats, starts: Ints | list[int]) -> Floats:
    """The same for each run of parts, from one of `starts` to the next."""
    sums, lengths = _sums_by_length(vectors, spans, starts, 1)
    return np.asarray(sums / lengths[:, None])


def _sums_by_length(
    vectors: Floats, spans: Floats, starts: Ints | list[int], emphases: Floats | int
) -> tuple[Floats, Floats]:
    """A picture, which has no length, counts as 1."""
    lengths = np.maximum(spans[:, 1] - spans[:, 0], np.float32(1)) * emphases
    if len(starts) == len(vectors):  # each is alone, and `reduceat` is slow for many runs
        return vectors * lengths[:, None], lengths
    return np.add.reduceat(vectors * lengths[:, None], starts), np.add.reduceat(lengths, starts)


def disk_array(rows: int, width: int) -> Features:
    """Zeros in a temporary memory map, so that a collection's size is not bounded by memory."""
    with tempfile.TemporaryFile() as file:
        # Written out, since a full disk kills the process that touches a hole in a mapped file.
        for left in range(rows * width, 0, -(2**18)):
            file.write(np.zeros(min(left, 2**18), np.float32).data)
        file.flush()
        return np.asarray(np.memmap(file, np.float32, "w+", shape=(rows, width)))


def _stacked(arrays: list[NDArray[np.float32]]) -> NDArray[np.float32]:
    return np.concatenate(arrays, dtype=np.float32) if arrays else np.empty((0, 0), np.float32)
