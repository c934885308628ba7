"""The one reader of tables that people made: CSV, TSV, xlsx, JSON and Parquet."""

import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from mediakin.errors import BadItemError, MediakinError
from mediakin.tables.delimited import delimited_rows
from mediakin.tables.json_objects import json_rows
from mediakin.tables.rows import NPY, PARQUET, IsHeader, Row, header_key
from mediakin.tables.schema import Schema
from mediakin.words.decoding import open_text

__all__ = ["Row", "header_key", "read_schema", "read_table"]

_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[{\]])')
_OLE = b"\xd0\xcf\x11\xe0"
_GZIP = b"\x1f\x8b"
ZIP = b"PK\x03\x04"


def read_table(file: BinaryIO, name: str, is_header: IsHeader) -> Generator[Row, None, None]:
    """Stream the rows that are not empty. The format is told from the content.

    `is_header` recognises the headers that the caller wants, which finds the header below any
    title rows. A table that cannot be read raises MediakinError; one bad row has a `problem`.
    Every cell is a string. Those of `tables.cells` hold files or numbers as well.
    """
    with _explained(name):
        yield from _rows(file, name, is_header)


def read_schema(file: BinaryIO, name: str) -> Schema:
    """Empty for the formats that have none."""
    file.seek(0)
    if (signature := file.read(4)) == NPY:
        from mediakin.tables.vectors import HEADER

        return Schema(media={HEADER: "embedding"})
    if signature != PARQUET:
        return Schema()
    from mediakin.tables.parquet import parquet_schema

    with _explained(name):
        return parquet_schema(file)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise MediakinError(f"{name} mixes text encodings. Save it as UTF-8.") from error
    except BadItemError as error:
        raise MediakinError(f"Cannot read {name} as a table: it {error}.") from error


def _rows(file: BinaryIO, name: str, is_header: IsHeader) -> Iterator[Row]:
    file.seek(0)
    signature = file.read(4)
    if signature == _OLE:
        raise BadItemError("is an old or password-protected workbook; save it as xlsx or CSV")
    if signature.startswith(_GZIP):
        raise BadItemError("is compressed; unpack it first")
    if signature == NPY:
        from mediakin.tables.vectors import npy_rows

        yield from npy_rows(file)
        return
    if signature == PARQUET:
        from mediakin.tables.parquet import parquet_rows

        yield from parquet_rows(file)
        return
    if signature == ZIP:
        # Imported here so that other tables do not pay for loading openpyxl.
        from mediakin.tables.workbook import workbook_rows

        yield from workbook_rows(file, is_header)
        return
    with open_text(file) as text:
        is_json = _JSON_START.match(text.read(4096)) or name.lower().endswith((".json", ".jsonl"))
        text.seek(0)
        yield from json_rows(text) if is_json else delimited_rows(text, name, is_header)
