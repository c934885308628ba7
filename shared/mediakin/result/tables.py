"""The result's two CSV files."""

import math
from collections.abc import Iterable, Sequence

import msgspec
import numpy as np

from mediakin.collection import Collection
from mediakin.numeric.blocks import Floats, Ints
from mediakin.objects import Skipped
from mediakin.result.columns import input_names
from mediakin.result.model import ABSENT
from mediakin.result.paths import ASSIGNMENTS, DATA, SKIPPED
from mediakin.result.placement import Placement
from mediakin.result.records import COPY_COLUMNS, Cluster
from mediakin.storage.spreadsheet import guard, guard_column, read_columns, write_guarded
from mediakin.storage.store import Store

DECIMALS = 4


class _Row(msgspec.Struct):
    """What the table takes from a `MediaObject`."""

    id: str
    fields: dict[str, str] = {}


def write_assignments(
    target: Store, collection: Collection, placement: Placement, clusters: list[Cluster]
) -> None:
    """A row per object, ending in the columns that its manifest carried."""
    slots = placement.slots.tolist()
    ids: list[str] = []
    carried: dict[str, str] = {}
    for member in collection.objects_as(_Row, slots):
        ids.append(member.id)
        carried |= member.fields

    ids = guard_column(ids)
    findings, labels = placement.findings, placement.labels
    cluster_ids = [cluster.id for cluster in clusters]
    columns: dict[str, Sequence[object]] = {
        "id": ids,
        "cluster": _taken(cluster_ids, labels),
        "name": _taken([guard(cluster.name) for cluster in clusters], labels),
        "confidence": _rounded(placement.confidence),
        "typicality": _rounded(placement.typicality),
    }
    for medium, votes in placement.votes.items():
        columns[f"{medium}_vote"] = _taken(cluster_ids, votes)
    columns["disagreement"] = _rounded(findings.disagreement)
    is_first = findings.duplicate_of == np.arange(len(ids))
    columns["duplicate_of"] = _taken(ids, np.where(is_first, ABSENT, findings.duplicate_of))
    columns["fits_nowhere"] = placement.fits_nowhere.astype(int).tolist()
    for medium, copies in findings.copies.items():
        copy_of, similarity = COPY_COLUMNS[medium]
        columns[copy_of] = _taken(ids, copies.originals)
        columns[similarity] = _rounded(copies.similarities)

    rows: Iterable[Sequence[object]] = zip(*columns.values(), strict=True)
    if carried:
        rows = (
            (*row, *[guard(member.fields.get(name, "")) for name in carried])
            for row, member in zip(rows, collection.objects_as(_Row, slots), strict=True)
        )
    _write_twice(target, ASSIGNMENTS, [*columns, *input_names(list(carried))], rows)


def rename_assignments(target: Store, table: bytes, clusters: list[Cluster]) -> None:
    columns, names = read_columns(table), {str(each.id): each.name for each in clusters}
    columns["name"] = [names[cluster] for cluster in columns["cluster"]]
    rows = zip(*map(guard_column, columns.values()), strict=True)
    _write_twice(target, ASSIGNMENTS, list(columns), rows)


def write_skipped(target: Store, skipped: list[Skipped]) -> None:
    rows = ([*map(guard, (entry.id, entry.source, entry.reason))] for entry in skipped)
    _write_twice(target, SKIPPED, ["id", "source", "reason"], rows)


def _write_twice(
    target: Store, name: str, header: list[str], guarded: Iterable[Sequence[object]]
) -> None:
    """People sort and save these in a spreadsheet, so mediakin reads a copy of its own."""
    with target.writing(f"{DATA}/{name}") as file:
        write_guarded(file, header, guarded)
    with target.open(f"{DATA}/{name}") as written:
        target.write(name, written)


def _taken(values: Sequence[object], places: Ints) -> list[object]:
    """An empty cell where a place is ABSENT, which as an index is the last."""
    return list(np.array([*values, ""], object)[places])


def _rounded(values: Floats) -> list[object]:
    """As text, of which there are far fewer different ones than rows."""
    rounded = values.astype(float).round(DECIMALS)
    bits, places = np.unique(rounded.view(np.int64), return_inverse=True)  # so -0.0 is not 0.0
    return _taken(["" if math.isnan(it) else str(it) for it in bits.view(float).tolist()], places)
