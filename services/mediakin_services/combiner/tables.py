"""The result's two CSV files."""

from collections.abc import Iterator

from mediakin.collection import Collection
from mediakin.medium import MEDIA
from mediakin.objects import Skipped
from mediakin.result.records import Cluster
from mediakin.spreadsheet import write_csv
from mediakin.store import Store
from mediakin_services.combiner.placement import ABSENT, Placement

COLUMNS = ["id", "cluster", "name", "confidence", "typicality"]
DECIMALS = 4


def write_assignments(result: Store, placement: Placement, clusters: list[Cluster]) -> None:
    """A row per object, ending in the columns that its manifest carried."""
    collection = Collection(result)
    slots = placement.slots.tolist()
    carried = list({name: None for member in collection.objects(slots) for name in member.fields})
    labels = placement.labels.tolist()
    confidence = placement.confidence.astype(float).round(DECIMALS).tolist()
    typicality = placement.typicality.astype(float).round(DECIMALS).tolist()
    votes = [medium_votes.tolist() for medium_votes in placement.votes.values()]

    def rows() -> Iterator[list[object]]:
        for row, member in enumerate(collection.objects(slots)):
            cluster = clusters[labels[row]]
            yield [
                *(member.id, cluster.id, cluster.name, confidence[row], typicality[row]),
                *("" if vote[row] == ABSENT else clusters[vote[row]].id for vote in votes),
                *(member.fields.get(name, "") for name in carried),
            ]

    header = [*COLUMNS, *(f"{medium}_vote" for medium in placement.votes), *_renamed(carried)]
    with result.writing("assignments.csv") as file:
        write_csv(file, header, rows())


def write_skipped(result: Store, skipped: list[Skipped]) -> None:
    with result.writing("skipped.csv") as file:
        rows = ((entry.id, entry.source, entry.reason) for entry in skipped)
        write_csv(file, ["id", "source", "reason"], rows)


def _renamed(carried: list[str]) -> Iterator[str]:
    """A manifest's own `cluster` or `name` column must not pass for the result's."""
    ours = {*COLUMNS, *(f"{medium}_vote" for medium in MEDIA)}
    for name in carried:
        heading = name
        while heading in ours or (heading != name and heading in carried):
            heading = f"input_{heading}"
        yield heading
