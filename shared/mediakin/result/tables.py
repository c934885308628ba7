"""The result's two CSV files."""

import math
from collections.abc import Iterable, Sequence

from mediakin.collection import Collection
from mediakin.numeric.blocks import Floats
from mediakin.objects import Skipped
from mediakin.result.columns import input_names
from mediakin.result.model import ABSENT
from mediakin.result.paths import ASSIGNMENTS, DATA, SKIPPED
from mediakin.result.placement import Placement
from mediakin.result.records import COPY_COLUMNS, Cluster
from mediakin.storage.spreadsheet import read_columns, write_csv
from mediakin.storage.store import Store

DECIMALS = 4


def write_assignments(
    target: Store, collection: Collection, placement: Placement, clusters: list[Cluster]
) -> None:
    """A row per object, ending in the columns that its manifest carried."""
    slots = placement.slots.tolist()
    ids: list[str] = []
    carried: dict[str, str] = {}
    for member in collection.objects(slots):
        ids.append(member.id)
        carried |= member.fields

    findings = placement.findings
    chosen = [clusters[label] for label in placement.labels.tolist()]
    columns: dict[str, list[object]] = {
        "id": [*ids],
        "cluster": [cluster.id for cluster in chosen],
        "name": [cluster.name for cluster in chosen],
        "confidence": _rounded(placement.confidence),
        "typicality": _rounded(placement.typicality),
    }
    for medium, votes in placement.votes.items():
        columns[f"{medium}_vote"] = [
            "" if vote == ABSENT else clusters[vote].id for vote in votes.tolist()
        ]
    columns["disagreement"] = _rounded(findings.disagreement)
    columns["duplicate_of"] = [
        "" if original == row else ids[original]
        for row, original in enumerate(findings.duplicate_of.tolist())
    ]
    columns["fits_nowhere"] = placement.fits_nowhere.astype(int).tolist()
    for medium, copies in findings.copies.items():
        copy_of, similarity = COPY_COLUMNS[medium]
        columns[copy_of] = ["" if row == ABSENT else ids[row] for row in copies.originals.tolist()]
        columns[similarity] = _rounded(copies.similarities)

    rows: Iterable[Sequence[object]] = zip(*columns.values(), strict=True)
    if carried:
        rows = (
            (*row, *(member.fields.get(name, "") for name in carried))
            for row, member in zip(rows, collection.objects(slots), strict=True)
        )
    _write_twice(target, ASSIGNMENTS, [*columns, *input_names(list(carried))], rows)


def rename_assignments(target: Store, table: bytes, clusters: list[Cluster]) -> None:
    columns, names = read_columns(table), {str(each.id): each.name for each in clusters}
    columns["name"] = [names[cluster] for cluster in columns["cluster"]]
    _write_twice(target, ASSIGNMENTS, list(columns), zip(*columns.values(), strict=True))


def write_skipped(target: Store, skipped: list[Skipped]) -> None:
    rows = ((entry.id, entry.source, entry.reason) for entry in skipped)
    _write_twice(target, SKIPPED, ["id", "source", "reason"], rows)


def _write_twice(
    target: Store, name: str, header: list[str], rows: Iterable[Sequence[object]]
) -> None:
    """People sort and save these in a spreadsheet, so mediakin reads a copy of its own."""
    with target.writing(f"{DATA}/{name}") as file:
        write_csv(file, header, rows)
    with target.open(f"{DATA}/{name}") as written:
        target.write(name, written)


def _rounded(values: Floats) -> list[object]:
    return [
        "" if math.isnan(value) else value
        for value in values.astype(float).round(DECIMALS).tolist()
    ]
