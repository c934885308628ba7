"""A manifest's first rows, and what each column would be taken for."""

from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO, Literal

from mediakin.options import COLUMN_OPTIONS, Options
from mediakin.sources.columns import Columns, Role
from mediakin.sources.layouts import read_objects, without_absent
from mediakin.tables import header_key, read_schema
from mediakin.tables.rows import HEAD_ROWS, headers_of
from mediakin.tables.schema import INDEX
from mediakin.words.shortening import shortened

SHOWN_ROWS = 5
SHOWN_COLUMNS = 500  # a table with a column for each dimension of a vector has thousands
CELL_CHARACTERS = 120

Use = Role | Literal["label", "other"]
# A column with several roles is shown by the first of these.
_TELLING_FIRST: tuple[Role, ...] = (
    *("embedding", "image", "audio", "video", "file", "text"),
    *("id", "code", "url", "title", "name"),
)


@dataclass(frozen=True)
class ColumnPreview:
    """`usual` is what its header alone would make it."""

    header: str
    use: Use
    usual: Use
    cells: list[str]


@dataclass(frozen=True)
class TablePreview:
    """`problems` tell which of the first rows cannot be read, and why."""

    columns: list[ColumnPreview]
    more_columns: int
    problems: list[str]


def preview_table(
    content: BinaryIO, source: str, options: Options, adds: bool = False
) -> TablePreview:
    """A table that `adds` to a result need not have the columns that were named for that."""
    if adds:
        options = without_absent(content, source, options, COLUMN_OPTIONS)
    schema = read_schema(content, source)
    rows, options = read_objects(content, source, schema, options)
    head = list(islice(rows, HEAD_ROWS))  # in JSON, a later row may bring another header
    headers = [header for header in headers_of(head) if not (schema.frame and header == INDEX)]
    shown = [row.cells for row in head if not row.problem][:SHOWN_ROWS]
    uses, usual = _uses(headers, options), _uses(headers, Options())
    columns = [
        ColumnPreview(
            header,
            uses[header],
            usual[header],
            [shortened(str(cells.get(header, "")), CELL_CHARACTERS) for cells in shown],
        )
        for header in headers[:SHOWN_COLUMNS]
    ]
    problems = [f"Row {row.number} {row.problem}" for row in head if row.problem]
    return TablePreview(columns, len(headers) - len(columns), problems[:SHOWN_ROWS])


def _uses(headers: list[str], options: Options) -> dict[str, Use]:
    # A row whose cells are its headers is sorted as any full row is.
    by_role, _ = Columns(options).sort({header: header for header in headers})
    uses: dict[str, Use] = dict.fromkeys(headers, "other")
    uses |= {header: role for role in reversed(_TELLING_FIRST) for header in by_role[role]}
    if label := options.label_column:
        uses |= {header: "label" for header in headers if header_key(header) == header_key(label)}
    return uses
