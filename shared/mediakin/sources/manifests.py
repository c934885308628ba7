"""A manifest's rows as objects."""

import posixpath
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from typing import Any, BinaryIO

from mediakin.errors import MediakinError
from mediakin.medium import Medium
from mediakin.sources.columns import Columns, Role
from mediakin.sources.files import named_medium, stem
from mediakin.sources.listing import Attachment, Listing, Record, spare_ids
from mediakin.sources.references import files_in
from mediakin.sources.texts import printable, sampled, text_item, with_whole
from mediakin.sources.trees import Tree
from mediakin.tables import Row, header_key, read_table
from mediakin.tables.rows import HEAD_ROWS
from mediakin.web.seeds import FileRef, PageSeed
from mediakin.web.urls import without_login

FILE_ROLES: dict[Role, Medium | None] = {
    "image": "image",
    "audio": "audio",
    "video": "video",
    "file": None,
}
CONTENT_ROLES: set[Role] = {"text", "url", *FILE_ROLES}


class Manifest:
    def __init__(self, listing: Listing, tree: Tree, name: str) -> None:
        self._listing = listing
        self._tree = tree
        self._source = tree.source(name)
        self._folder, file_name = posixpath.split(name)
        # Rows with no id must not replace those of an earlier manifest of the same name.
        addition = listing.task.job.spec.addition
        self._stem = printable(stem(file_name)) + (f"+{addition.number}" if addition else "")
        self._columns = Columns(listing.task.job.spec.options)

    def list_rows(self, content: BinaryIO) -> None:
        self._drop_absent_columns(content)
        headers: dict[str, object] = {}
        rows = read_table(content, self._source, self._columns.is_known)
        for count, row in enumerate(rows, 1):
            headers |= row.cells
            source = f"{self._source}, row {row.number}"
            if row.problem:
                self._listing.task.skip("", source, row.problem)
            else:
                self._list_row(row, source, f"{self._stem}:{count}")
        if headers:
            self._check_headers(list(headers))

    def _drop_absent_columns(self, content: BinaryIO) -> None:
        """An addition reads the columns that were named for its base, where it has them."""
        options, addition = (
            self._listing.task.job.spec.options,
            self._listing.task.job.spec.addition,
        )
        if addition is None or not self._columns.required:
            return
        with closing(read_table(content, self._source, self._columns.is_known)) as rows:
            present = {header_key(name) for row in islice(rows, HEAD_ROWS) for name in row.cells}
        narrowed: dict[str, Any] = {}
        for option in addition.inherited_columns:
            named = getattr(options, option)
            if isinstance(named, tuple):
                narrowed[option] = tuple(name for name in named if header_key(name) in present)
            elif named and header_key(named) not in present:
                narrowed[option] = None
        self._columns = Columns(replace(options, **narrowed))

    def _list_row(self, row: Row, source: str, numbered_id: str) -> None:
        cells, fields = self._columns.sort(row.cells)
        url = cells["url"][0] if cells["url"] else ""
        is_page = bool(url) and not any(cells[role] for role in CONTENT_ROLES - {"url"})
        spares = spare_ids(numbered_id, self._tree, self._folder)
        if cells["id"]:
            object_id = self._listing.claim(cells["id"][0], source)
        elif cells["code"]:
            object_id = self._listing.claim(cells["code"][0], source, chain([numbered_id], spares))
        elif is_page:
            object_id = ""
        else:
            object_id = self._listing.claim(numbered_id, source, spares)
        if object_id is None:
            return
        title = sampled([*cells["title"], *cells["name"], ""][0])
        if is_page:
            self._listing.seeds.pages.append(PageSeed(without_login(url), object_id, title, fields))
            return
        # The title leads, wherever its column stands.
        texts = sorted(dict.fromkeys(cells["text"]), key=lambda text: text != title)
        text = "\n".join(texts)
        record = Record(object_id, source, text, [], title, fields)
        if (excerpts := sampled(text)) != text:
            item = with_whole(text_item(excerpts, source), text, self._listing.task.job.work)
            record.text, record.long_text = "", item
        self._attach(record, cells)
        self._listing.add(record)

    def _attach(self, record: Record, cells: dict[Role, list[str]]) -> None:
        for role, medium in FILE_ROLES.items():
            for cell in cells[role]:
                for found in files_in(cell, self._tree, self._folder):
                    if isinstance(found, FileRef):
                        expected = medium or named_medium(found.source)
                        record.attachments.append(Attachment(found, expected))
                    else:
                        self._listing.task.skip(record.id, found[0], str(found[1]))

    def _check_headers(self, headers: list[str]) -> None:
        shown = ", ".join(repr(header[:40]) for header in headers[:20])
        present = set(map(header_key, headers))
        for name in self._columns.required:
            if header_key(name) not in present:
                raise MediakinError(f"{self._source} has no column {name!r}, only {shown}.")
        if not any(self._columns.roles(header) & CONTENT_ROLES for header in headers):
            raise MediakinError(
                f"{self._source} has no column called text, images, audio, video or url, only "
                f"{shown}. Name the ones to use, as with --text-column or --image-column."
            )
