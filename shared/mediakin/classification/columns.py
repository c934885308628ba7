"""Labels from a manifest's column."""

from mediakin.collection import Collection
from mediakin.collection.features import Slots
from mediakin.errors import MediakinError
from mediakin.options import NAME_CHARACTERS
from mediakin.result.columns import read_schema_of
from mediakin.result.files import ResultFiles
from mediakin.tables import header_key
from mediakin.tables.labels import GivenLabels, as_labels


def column_labels(
    collection: Collection, slots: Slots, name: str, *, required: bool = True
) -> dict[str, str | None]:
    """By id, for the objects whose manifest has the column. An empty cell gives None."""
    cells: dict[str, str | None] = {}
    key, filled = header_key(name), dict[str, bool]()  # by header, whether it is the one
    has_column: dict[str, bool] = {}  # by manifest
    for member in collection.objects(slots.tolist()):
        if (row := member.table_row) and row.schema not in has_column:
            headers = read_schema_of(collection, row.schema).types
            has_column[row.schema] = key in map(header_key, headers)
        if row and has_column[row.schema]:
            cells[member.id] = None
        for header, cell in member.fields.items():
            if header not in filled:
                filled[header] = header_key(header) == key
            if filled[header]:
                cells[member.id] = cell
    labels = as_labels(cells)
    if required and not labels:
        others = f" These columns have values: {', '.join(filled)}." if filled else ""
        if cells:
            raise MediakinError(
                f"The column {name!r} holds no labels: it is empty, or was read as the objects' "
                f"ids, text or media. To take labels from it, name it in a new run.{others}"
            )
        raise MediakinError(f"No object has a value in a column {name!r}.{others}")
    if long := next((it for it in labels.values() if len(it) > NAME_CHARACTERS), None):
        raise MediakinError(
            f"The column {name!r} holds texts such as {long[:40]!r}…, and a label may have "
            f"{NAME_CHARACTERS} characters. Name the column that holds the classes."
        )
    return {object_id: labels.get(object_id) for object_id in cells}


def labels_from(
    result: ResultFiles, labels: GivenLabels | None, column: str | None
) -> GivenLabels | None:
    """Those that are given, or else those of the result's column."""
    if labels is not None and column:
        raise MediakinError("Give either labels or a label column, not both.")
    return column_labels(result.collection, result.slots, column) if column else labels
