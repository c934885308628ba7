"""A manifest's rows as objects."""

import hashlib
import io
import logging
import posixpath
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from pathlib import PureWindowsPath
from typing import BinaryIO

import msgspec

from mediakin.errors import MediakinError
from mediakin.medium import Medium
from mediakin.objects import TableRow
from mediakin.options import Options
from mediakin.sources.cell_text import plain_text
from mediakin.sources.columns import CONTENT_ROLES, FILE_ROLES, Columns, Role
from mediakin.sources.files import extension, named_medium, stem
from mediakin.sources.layouts import read_objects, without_absent
from mediakin.sources.listing import Attachment, Listing, Record, spare_ids
from mediakin.sources.references import Found, files_in, media_folders
from mediakin.sources.texts import printable, sampled, text_item, with_whole
from mediakin.sources.trees import Tree
from mediakin.sources.unpacking import Packs
from mediakin.tables import Row, header_key, read_schema
from mediakin.tables.cells import Embedded, Numbers
from mediakin.tables.extensions import WORKBOOKS
from mediakin.tables.inference import BLANKS
from mediakin.tables.schema import INDEX, NO_NUMBERS, NUMBERS, Schema
from mediakin.web.seeds import FileRef, PageSeed
from mediakin.web.urls import without_login

OTHER_SHEET = "is not read, since a manifest is one sheet: save it as a file of its own"
_UNUSED = "%s: the column %r holds %s, which are neither used nor kept unless it is chosen%s."

logger = logging.getLogger(__name__)


class Manifest:
    def __init__(self, listing: Listing, tree: Tree, name: str) -> None:
        self._listing = listing
        self._tree = tree
        self._source = tree.source(name)
        self._folder, file_name = posixpath.split(name)
        # Rows with no id must not replace those of an earlier manifest of the same name.
        addition = listing.task.job.spec.addition
        self._suffix = f"+{addition.number}" if addition and addition.number else ""
        self._predicts = bool(addition and addition.predicts)
        self._name = stem(file_name)
        self._stem = printable(self._name) + self._suffix
        self._options = listing.task.job.spec.options
        self._columns = Columns(self._options)
        self._schema = Schema()
        self._embedded = Packs(listing.task.job.work)
        self._embedding_media: dict[str, Medium] = {}
        self._unused: set[str] = set()

    @cached_property
    def _schema_name(self) -> str:
        """Not by its path, so that an upload gives the same files as a local run.

        A table that is only looked into takes no number.
        """
        identity = f"{next(self._listing.manifest_numbers)}/{self._stem}"
        return hashlib.sha256(identity.encode()).hexdigest()[:12]

    def list_rows(self, content: BinaryIO) -> None:
        headers: dict[str, object] = {}
        rows = self._rows(content)
        self._embedding_media = self._listing.embeddings.media(self._options.embedding_columns)
        with self._embedded:
            for count, row in enumerate(rows, 1):
                label = row.cells.pop(INDEX, str(count - 1)) if self._schema.frame else ""
                headers |= row.cells
                for sheet in row.other_sheets if count == 1 else ():
                    self._listing.task.skip("", f"{self._source}, sheet {sheet}", OTHER_SHEET)
                source = f"{self._source}, row {row.number}"
                if row.problem:
                    self._listing.task.skip("", source, row.problem)
                else:
                    self._list_row(row, source, f"{self._stem}:{count}", label)
        if headers:
            self._check_headers(list(headers))
            self._keep_schema(list(headers))

    def _rows(self, content: BinaryIO) -> Iterator[Row]:
        """A row for each object. Also settles what the columns mean."""
        self._drop_absent_columns(content)
        self._schema = read_schema(content, self._source)
        if self._schema.frame:
            self._source = self._schema.frame.name
        objects, self._options = read_objects(content, self._source, self._schema, self._options)
        self._columns = Columns(self._options)
        return objects

    def _keep_schema(self, headers: list[str]) -> None:
        schema = self._schema
        schema.types = dict.fromkeys(headers, "") | schema.types
        first = {role: name for name in reversed(headers) for role in self._columns.roles(name)}
        index_is_id = schema.frame and (schema.frame.index_is_id or "code" not in first)
        schema.id_column = first.get("id") or (INDEX if index_is_id else first.get("code", ""))
        if schema.frame:  # a result may be passed on, and needs no working folder
            schema.frame = msgspec.structs.replace(schema.frame, folder="")
        self._listing.task.job.collection.schemas.write_json(self._schema_name, schema)

    def _drop_absent_columns(self, content: BinaryIO) -> None:
        """An addition reads the columns that were named for its base, where it has them."""
        if (addition := self._listing.task.job.spec.addition) and self._columns.required:
            inherited = addition.inherited_columns
            self._options = without_absent(content, self._source, self._options, inherited)

    def _list_row(self, row: Row, source: str, numbered_id: str, label: str) -> None:
        """`label` is the row's in a frame's index."""
        cells, fields = self._columns.sort(row.cells)
        fields, table_row = self._as_text(fields), TableRow(self._schema_name, label)
        self._schema.decimal_comma = row.decimal_comma
        if row.numbers is not None:
            self._note_numbers(fields, row.numbers)
        url = str(cells["url"][0]) if cells["url"] else ""
        is_page = bool(url) and not any(cells[role] for role in CONTENT_ROLES - {"url"})
        is_page &= not self._embedding_media  # a row that lacks its vector is no page to fetch
        title = sampled(plain_text(str([*cells["title"], *cells["name"], ""][0])))
        record = Record(numbered_id, source, "", [], title, fields, table_row=table_row)
        failures = self._attach(record, cells)
        if cells["id"] and self._predicts:  # every row needs its answer, and no id is kept
            object_id = self._listing.claim(str(cells["id"][0]), source, [numbered_id])
        elif cells["id"]:
            object_id = self._claim_typed(str(cells["id"][0]), source)
        elif label and self._schema.frame and self._schema.frame.index_is_id:
            object_id = self._listing.claim(label, source)
        elif cells["code"]:
            spares = chain([numbered_id], spare_ids(numbered_id, self._tree, self._folder))
            object_id = self._listing.claim(str(cells["code"][0]), source, spares)
        elif is_page:
            object_id = ""
        elif label:
            object_id = self._listing.claim(label + self._suffix, source, [numbered_id])
        else:
            object_id = self._claim_numbered(record)
        if object_id is None:
            return
        if is_page:
            seed = PageSeed(without_login(url), object_id, title, fields, table_row)
            self._listing.seeds.pages.append(seed)
            return
        # The title leads, wherever its column stands.
        texts = dict.fromkeys(filter(None, map(plain_text, cells["text"])))
        text = "\n".join(sorted(texts, key=lambda text: text != title))
        record.id, record.text = object_id, text
        if (excerpts := sampled(text)) != text:
            item = with_whole(text_item(excerpts, source), text, self._listing.task.job.work)
            record.text, record.long_text = "", item
        for name, error in failures:
            self._listing.task.skip(object_id, name, str(error))
        if cells["embedding"]:
            record.embeddings = self._listing.embeddings.items(
                row.cells, self._embedding_media, object_id, source
            )
        self._add(record)

    def _claim_typed(self, object_id: str, source: str) -> str | None:
        return self._listing.claim(object_id, source)

    def _claim_numbered(self, record: Record) -> str | None:
        spares = spare_ids(record.id, self._tree, self._folder)
        return self._listing.claim(record.id, record.source, spares)

    def _add(self, record: Record) -> None:
        self._listing.add(record)

    def _note_numbers(self, fields: dict[str, str], numbers: frozenset[str]) -> None:
        for header, cell in fields.items():
            if header in numbers:
                self._schema.types.setdefault(header, NUMBERS)
            elif cell not in BLANKS:
                self._schema.types[header] = NO_NUMBERS

    def _as_text(self, fields: dict[str, str]) -> dict[str, str]:
        for header, cell in fields.items():
            if isinstance(cell, Embedded | Numbers):
                fields[header] = str(cell)
                if not cell.is_spelt and header not in self._unused:
                    self._unused.add(header)
                    is_file = isinstance(cell, Embedded)
                    held = ("files", "") if is_file else ("vectors", " (--embedding-column)")
                    logger.warning(_UNUSED, self._source, header, *held)
        return fields

    def _attach(self, record: Record, cells: dict[Role, list[str]]) -> list[tuple[str, Exception]]:
        """Returns the names that cannot be used, with the reasons."""
        failures: list[tuple[str, Exception]] = []
        for role, medium in FILE_ROLES.items():
            for cell in cells[role]:
                for found in self._files_in(cell, record.source):
                    if isinstance(found, FileRef):
                        expected = medium or named_medium(found.source)
                        record.attachments.append(Attachment(found, expected))
                    else:
                        failures.append(found)
        return failures

    @cached_property
    def _media_folders(self) -> list[str]:
        """A frame lies nowhere, so nothing lies beside it."""
        return [] if self._schema.frame else media_folders(self._tree, self._folder, self._name)

    def _files_in(self, cell: str, source: str) -> Iterator[Found]:
        frame = self._schema.frame
        folder = self._tree.joined(self._folder, frame.folder) if frame else self._folder
        for name, content in cell.files if isinstance(cell, Embedded) else [(cell, None)]:
            if content is None:
                yield from files_in(name, self._tree, folder, lambda: self._media_folders)
            else:
                own = f"{source}/{PureWindowsPath(name).name}" if name else f"{source} (inline)"
                yield self._embedded.packed(io.BytesIO(content), own)

    def _check_headers(self, headers: list[str]) -> None:
        shown = ", ".join(repr(header[:40]) for header in headers[:20])
        present = set(map(header_key, headers))
        for name in self._columns.required:
            if header_key(name) not in present:
                raise MediakinError(f"{self._source} has no column {name!r}, only {shown}.")
        if not any(self._columns.roles(header) & CONTENT_ROLES for header in headers):
            label = self._options.label_column
            if label and Columns(Options()).roles(label) & CONTENT_ROLES:
                raise MediakinError(
                    f"--label-column takes {label!r} for labels, which leaves {self._source} "
                    f"nothing to cluster. Name the column that holds the classes: it has {shown}."
                )
            is_workbook = extension(self._source) in WORKBOOKS
            raise MediakinError(
                f"{self._source} has no column called text, images, audio, video or url, only "
                f"{shown}. Choose the columns to use (--text-column, --image-column or "
                "--embedding-column)." + is_workbook * " To take it as a document, name its folder."
            )
