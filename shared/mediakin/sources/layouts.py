"""What a table's first rows show of it, beyond what its headers say."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from typing import Any, BinaryIO

from mediakin.medium import Medium
from mediakin.options import Options
from mediakin.sources.columns import CONTENT_ROLES, FILE_ROLES, Columns
from mediakin.sources.files import DOCUMENTS, extension, named_medium
from mediakin.sources.shops import shop_of
from mediakin.sources.trees import ANCHOR
from mediakin.tables import Row, header_key, read_table
from mediakin.tables.cells import Embedded
from mediakin.tables.rows import HEAD_ROWS, headers_of
from mediakin.tables.schema import Schema
from mediakin.web.urls import is_url


def read_objects(
    content: BinaryIO, source: str, schema: Schema, options: Options
) -> tuple[Iterator[Row], Options]:
    """A row for each object, and the options with the columns that the table implies.

    A frame keeps its rows, since its owner will join the result to them.
    """
    options, is_frame = _with_typed_columns(options, schema), bool(schema.frame)
    columns = Columns(options)
    rows: Iterator[Row] = read_table(content, source, columns.is_known)
    linked = (_with_objects(row, columns) if row.links or row.pictures else row for row in rows)
    head = list(islice(linked, HEAD_ROWS))
    headers = headers_of(head)
    rows, implied = chain(head, linked), dict[str, Any]()
    if shop := shop_of(headers):
        implied = {"image_columns": options.image_columns or shop.picture_columns}
        own_ids = header_key(options.id_column or "") not in ("", header_key(shop.id_column or ""))
        if not (is_frame or own_ids):
            rows, implied["id_column"] = shop.products(rows), shop.id_column
    elif not any(columns.roles(header) & FILE_ROLES.keys() for header in headers):
        for header in headers:
            if medium := _medium_of(header, head, columns):
                implied[f"{medium}_columns"] = (*implied.get(f"{medium}_columns", ()), header)
    return rows, replace(options, **implied)


def without_absent(
    content: BinaryIO, source: str, options: Options, names: Iterable[str]
) -> Options:
    """The options of these `names` keep only the columns that the table has."""
    with closing(read_table(content, source, Columns(options).is_known)) as rows:
        present = {header_key(name) for row in islice(rows, HEAD_ROWS) for name in row.cells}
    narrowed: dict[str, Any] = {}
    for option in names:
        named = getattr(options, option)
        if isinstance(named, tuple):
            narrowed[option] = tuple(name for name in named if header_key(name) in present)
        elif named and header_key(named) not in present:
            narrowed[option] = None
    return replace(options, **narrowed)


def with_file_column(rows: Iterator[Row], columns: Columns) -> Iterator[Row]:
    """If no header says so, the first column of files' names is taken for one called `file`."""
    head = list(islice(rows, HEAD_ROWS))
    headers = headers_of(head)
    rows = chain(head, rows)
    # Where a header is a file's name, the table has no headers.
    if any(columns.roles(it) & FILE_ROLES.keys() or _is_file_name(it) for it in headers):
        return rows
    for header in (it for it in headers if not columns.roles(it) & CONTENT_ROLES):
        if 2 * sum(_is_file_name(row.cells.get(header, "")) for row in head) > len(head):
            return (it._replace(cells=it.cells | {"file": it.cells.get(header, "")}) for it in rows)
    return rows


def _with_typed_columns(options: Options, schema: Schema) -> Options:
    """A column of pictures is used whatever its header, unless another one has that role."""
    if arrays := [header for header, medium in schema.media.items() if medium == "embedding"]:
        options = replace(options, embedding_columns=(*options.embedding_columns, *arrays))
    for header, medium in schema.media.items():
        columns = Columns(options)
        roles = {role for other in schema.types for role in columns.roles(other)}
        if medium not in roles and not columns.roles(header) & CONTENT_ROLES:
            named: dict[str, Any] = {f"{medium}_columns": (header,)}
            options = replace(options, **named)
    return options


def _is_file_name(cell: str) -> bool:
    """Not a whole path, such as an export of the folder's own result has."""
    is_content = bool(named_medium(cell)) or extension(cell) in DOCUMENTS
    return is_content and not ANCHOR.match(cell) and ":" not in cell


def _medium_of(header: str, head: Sequence[Row], columns: Columns) -> Medium | None:
    """That of the files which a column names, although its header does not say so."""
    cells = [cell for row in head if (cell := row.cells.get(header))]
    if "url" in columns.roles(header):
        texts = {header_key(it) for row in head for it in row.cells if "text" in columns.roles(it)}
        if not texts or not any(map(is_url, cells)):
            return None  # such rows are pages, whatever their URLs turn out to be
        has_captions = texts == {"caption"}
    elif header.lower().endswith(("_file_name", "_file_names")):  # Hugging Face's
        has_captions = False
    else:
        return None
    for medium, count in Counter(map(_named_medium, cells)).most_common():
        if medium and 2 * count > len(cells):
            return medium
    # Many servers give their pictures no extension.
    return "image" if has_captions and header_key(header) == "url" else None


def _named_medium(address: str) -> Medium | None:
    medium = named_medium(
        address.partition("#")[0].partition("?")[0] if is_url(address) else address
    )
    return None if medium == "text" else medium


def _with_objects(row: Row, columns: Columns) -> Row:
    """A workbook's row, with its links and pictures as the cells that they stand for."""
    cells = dict(row.cells)
    has_files = any(columns.roles(header) & FILE_ROLES.keys() for header in cells)
    for header, target in row.links.items():
        roles = columns.roles(header)
        if roles & FILE_ROLES.keys() or ("url" in roles and is_url(target)):
            # Typing over a cell leaves its link as it was.
            cells[header] = cells[header] if _is_whole_url(cells[header]) else target
        elif not has_files and (medium := _named_medium(target)):
            cells[medium] = f"{cells.get(medium, '')}\n{target}".strip()
    if row.pictures:
        header = next((it for it in cells if "image" in columns.roles(it)), "image")
        named = cells.get(header, "")
        others = [(named, None)] if is_url(named) else []
        cells[header] = Embedded([*(("", picture) for picture in row.pictures), *others])
    return row._replace(cells=cells, links={}, pictures=())


def _is_whole_url(shown: str) -> bool:
    return is_url(shown) and not shown.endswith(("...", "…"))
