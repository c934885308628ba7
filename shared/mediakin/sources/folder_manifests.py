"""A folder whose files are named by a table in it, which is then their manifest."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import BinaryIO, NamedTuple

from mediakin.errors import BadItemError, MediakinError
from mediakin.sources.columns import FILE_ROLES
from mediakin.sources.files import as_reason, extension, is_readme, named_medium, open_listed, stem
from mediakin.sources.folders import Folder, ObjectFiles, Objects
from mediakin.sources.layouts import with_file_column
from mediakin.sources.listing import Attachment, Listing, Record, spare_ids
from mediakin.sources.manifests import Manifest
from mediakin.sources.trees import Tree
from mediakin.tables.cells import Embedded
from mediakin.tables.extensions import TABLES, WORKBOOKS
from mediakin.tables.rows import HEAD_ROWS, Row
from mediakin.web.seeds import FileRef

# A folder with more tables is a collection of them. Only those with telling names are then opened.
MOST_TABLES = 16
RIVAL = "names the same files as another table: name the one to use as the source"
ABOUT = "describes the data set, and is not one of its objects"

_NOT_TEXT = {"image", "audio", "video"}
_TELLING = re.compile(r"(?:.*/)?(?:metadata\.(?:csv|jsonl|parquet)|captions[^/]*\.json)", re.I)


class _Naming(NamedTuple):
    """What a table says of the folder's files."""

    sources: set[str]
    rows: int
    naming_rows: int
    has_text: bool
    repeats: bool  # several rows without an id name one file


class ManifestFolder(Folder):
    """What no table names is listed as in any folder, so a table never costs a file."""

    def __init__(self, listing: Listing, tree: Tree, top: str) -> None:
        super().__init__(listing, tree, top)
        self._by_source: dict[str, ObjectFiles] = {}
        self._named: set[str] = set()  # sources, like the next
        self._taken: set[str] = set()
        self._known: dict[str, str] = {}

    def claim_for_row(self, files: Sequence[FileRef]) -> tuple[str, str] | None:
        """For a row with no id: the id and source that its first file would have had alone."""
        own = (file.source for file in files if file.source in self._by_source)
        if (source := next(own, None)) is None:
            return None
        found = self._by_source[source]
        if not self._taken.isdisjoint(map(self._tree.source, found.names)):
            return None  # an earlier row has that id
        object_id = self._claim(found, source, self._known)
        return None if object_id is None else (object_id, source)

    def complete(self, record: Record) -> None:
        """Give a row's object the files that share a stem with its own, and that no row names."""
        for source in [part.file.source for part in record.attachments]:
            self._taken.add(source)
            found = self._by_source.get(source)
            names = [it for it in found.names if self._is_free(it)] if found else []
            self._taken.update(map(self._tree.source, names))
            for file in self._usable(record.id, names).values():
                record.attachments.append(Attachment(file, named_medium(file.source)))

    def _list(self, objects: Objects) -> None:
        is_by_stem = not self._listing.task.job.spec.options.subfolder_objects
        if is_by_stem and (tables := self._manifests(self._candidates(), objects)):
            self._list_tables(tables, objects)
        super()._list(partial(self._untaken, objects) if self._taken else objects)

    def _candidates(self) -> list[str]:
        tables = []
        for folder, files in self._levels():
            if own := [file for file in files if extension(file) in TABLES]:
                # `a.json` beside `a.jpg` is about that picture alone.
                media = {*files, *(stem(it) for it in files if named_medium(it) in _NOT_TEXT)}
                tables += [posixpath.join(folder, file) for file in own if stem(file) not in media]
        at_top = [name for name in tables if "/" not in self._relative(name)]
        few = next((names for names in (tables, at_top) if len(names) <= MOST_TABLES), [])
        return sorted({*few, *filter(_TELLING.fullmatch, tables)})

    def _manifests(self, tables: list[str], objects: Objects) -> dict[str, _Naming]:
        """Several are, if each names other files, as those of a data set's splits do."""
        found = {name: it for name in tables if (it := self._naming(name))}
        if not found:
            return {}
        self._by_source = {self._tree.source(name): it for it in objects() for name in it.names}
        count = len({it.path for it in self._by_source.values()}) - len(tables)
        for name, it in list(found.items()):
            it.sources.intersection_update(self._by_source)
            is_index = 2 * it.naming_rows > it.rows or 2 * len(it.sources) > count
            # Rows that repeat a file and say nothing are about its parts, such as boxes.
            if not (it.sources and is_index) or (it.repeats and not it.has_text):
                del found[name]
        # Of rivals, one that has captions outdoes those that have only labels.
        for name in _rivals(found):
            if not found[name].has_text and any(it.has_text for it in found.values()):
                del found[name]
        for name in _rivals(found):
            self._leave_out(name, RIVAL)
            del found[name]
        return found

    def _naming(self, name: str) -> _Naming | None:
        table = _FoundManifest(self._listing, self._tree, name, self)
        try:
            with open_listed(self._listing.task, self._tree.file(name)) as content:
                return table.naming(content)
        except BadItemError:
            return None  # which is reported with the folder's other files
        except MediakinError as error:
            # A workbook is read as a document instead, and most JSON was never meant as a table.
            if extension(name) not in {"json", *WORKBOOKS}:
                self._leave_out(name, as_reason(error, self._tree.source(name)))
            return None

    def _list_tables(self, tables: dict[str, _Naming], objects: Objects) -> None:
        self._named = {source for it in tables.values() for source in it.sources}
        self._known = self._earlier_ids(objects)
        self._taken.update(map(self._tree.source, tables))
        for name in tables:
            table = _FoundManifest(self._listing, self._tree, name, self, len(tables) > 1)
            with open_listed(self._listing.task, self._tree.file(name)) as content:
                table.list_rows(content)
        places = {self._top, *map(posixpath.dirname, tables)}
        for name in (name for it in self._untaken(objects) for name in it.names):
            if is_readme(name) and posixpath.dirname(name) in places:
                self._leave_out(name, ABOUT)

    def _is_free(self, name: str) -> bool:
        source = self._tree.source(name)
        return source not in self._named and source not in self._taken

    def _leave_out(self, name: str, reason: str) -> None:
        self._taken.add(self._tree.source(name))
        self._listing.task.skip("", self._tree.source(name), reason)

    def _untaken(self, objects: Objects) -> Iterator[ObjectFiles]:
        for found in objects():
            if names := [it for it in found.names if self._tree.source(it) not in self._taken]:
                yield found._replace(names=names)


class _FoundManifest(Manifest):
    def __init__(
        self, listing: Listing, tree: Tree, name: str, host: ManifestFolder, is_split: bool = False
    ) -> None:
        super().__init__(listing, tree, name)
        self._host = host
        self._is_split = is_split

    def naming(self, content: BinaryIO) -> _Naming | None:
        """None if it names no file, or its first rows have no column for any."""
        sources, rows, naming_rows = set[str](), 0, 0
        has_column = has_text = repeats = False
        for rows, row in enumerate(self._rows(content), 1):
            cells, _ = self._columns.sort(row.cells)
            names = [it for role in FILE_ROLES for it in cells[role] if type(it) is not Embedded]
            if not (has_column := has_column or bool(names)) and rows >= HEAD_ROWS:
                break
            found = (file for cell in names for file in self._files_in(cell, self._source))
            own = {it.source for it in found if isinstance(it, FileRef) and (it.path or it.key)}
            naming_rows += bool(own)
            has_text = has_text or bool(cells["text"])
            repeats = repeats or not (cells["id"] or cells["code"] or own.isdisjoint(sources))
            sources |= own
        return _Naming(sources, rows, naming_rows, has_text, repeats) if sources else None

    def _rows(self, content: BinaryIO) -> Iterator[Row]:
        rows = super()._rows(content)  # first, since it settles the columns
        return with_file_column(rows, self._columns)

    def _claim_typed(self, object_id: str, source: str) -> str | None:
        """Each split of a data set may count from 1."""
        spares = spare_ids(object_id, self._tree, self._folder) if self._is_split else ()
        return self._listing.claim(object_id, source, spares)

    def _claim_numbered(self, record: Record) -> str | None:
        if not (claimed := self._host.claim_for_row([it.file for it in record.attachments])):
            return super()._claim_numbered(record)
        object_id, record.source = claimed
        return object_id

    def _add(self, record: Record) -> None:
        self._host.complete(record)
        super()._add(record)


def _rivals(tables: dict[str, _Naming]) -> list[str]:
    """Those that share most of their files with another."""
    counts = Counter(source for it in tables.values() for source in it.sources)
    return [
        name
        for name, it in tables.items()
        if 2 * sum(counts[source] > 1 for source in it.sources) > len(it.sources)
    ]
