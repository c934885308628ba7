"""A user's labels: a table with the columns `id` and `label`."""

from pathlib import Path

from mediakin.errors import MediakinError
from mediakin.tables import header_key, read_table

ID_HEADERS = ("id",)
LABEL_HEADERS = ("label", "class", "category")


def read_labels(path: Path) -> dict[str, str]:
    """Labels by id. A row with an empty label is an object that has none."""
    labels: dict[str, str] = {}
    with path.open("rb") as file:
        for row in read_table(file, path.name, _is_header):
            where = f"{path.name}, row {row.number},"
            if row.problem:
                raise MediakinError(f"{where} {row.problem}.")
            cells = {header_key(header): cell for header, cell in row.cells.items()}
            object_id, label = (
                next((cells[header] for header in headers if header in cells), None)
                for headers in (ID_HEADERS, LABEL_HEADERS)
            )
            if object_id is None:
                raise MediakinError(f"{path.name} needs a header row with `id` and `label`.")
            if label and labels.setdefault(object_id, label) != label:
                earlier = labels[object_id]
                raise MediakinError(f"{where} labels {object_id} {label!r}, after {earlier!r}.")
    if not labels:
        raise MediakinError(f"{path.name} holds no labels. It needs the columns `id` and `label`.")
    return labels


def _is_header(header: str) -> bool:
    return header_key(header) in ID_HEADERS + LABEL_HEADERS
