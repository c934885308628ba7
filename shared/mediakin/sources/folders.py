"""A folder's files as objects."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import filterfalse, groupby
from typing import NamedTuple

from mediakin.errors import BadItemError
from mediakin.result.paths import ASSIGNMENTS, CLUSTERS, RUN, UNFINISHED
from mediakin.sources.earlier import Candidate
from mediakin.sources.files import PAGES, SUBTITLES, extension, is_tar, named_medium, stem
from mediakin.sources.listing import Attachment, Listing, Record, spare_ids
from mediakin.sources.mailboxes import holds_messages, list_messages
from mediakin.sources.saved_pages import SavedPages
from mediakin.sources.texts import printable
from mediakin.sources.trees import Tree
from mediakin.tables.extensions import TABLES, WORKBOOKS
from mediakin.web.seeds import FileRef, SavedPage

# What systems, editors, cameras and browsers leave beside the files that people mean.
_CLUTTER = re.compile(
    r"\..*|~\$.*|.*~|thumbs\.db|ehthumbs\.db|desktop\.ini|icon\r|__macosx|__pycache__|@eadir"
    r"|\$recycle\.bin|system volume information|lost\+found|.*:zone\.identifier"
    # The waste bins, snapshots and thumbnails of Synology, QNAP, NetApp, Windows XP and old Macs.
    r"|[#@]recycle|[#~]snapshot|@recently-snapshot|@sharebin|@__thumb|(?-i:RECYCLER)"
    r"|network trash folder"
    r"|.*\.(?:xmp|aae|msf|lnk|css|js|mjs|map|woff2?|ttf|otf|eot)",
    re.IGNORECASE | re.DOTALL,
)
_RESULT_FILES = {RUN, CLUSTERS, ASSIGNMENTS}
_LANGUAGE_TAG = re.compile(r"(\.[a-z]{2,3}(-\w{2,4})?)?(\.(forced|sdh|cc))?\Z", re.IGNORECASE)


class ObjectFiles(NamedTuple):
    """Those of one object."""

    path: str  # without an extension
    names: list[str]
    whole_folder: bool = False


Objects = Callable[[], Iterator[ObjectFiles]]


def is_clutter(name: str) -> bool:
    return bool(_CLUTTER.fullmatch(name))


def files_under(tree: Tree, top: str) -> Iterator[tuple[str, str]]:
    """Each file's folder and name, without the clutter."""
    for folder, folders, files in tree.walk(top):
        folders[:] = filterfalse(is_clutter, folders)
        yield from ((folder, file) for file in filterfalse(is_clutter, files))


class Folder:
    def __init__(self, listing: Listing, tree: Tree, top: str) -> None:
        self._listing = listing
        self._tree = tree
        self._top = top
        self._pages = SavedPages(listing.task, tree)

    def list_all(self) -> None:
        # A first pass, because a page can use files that the walk meets before it.
        for folder, files in self._levels():
            self._pages.note(folder, files)
        self._list(self._all_objects)

    def list_files(self, files: list[str]) -> None:
        """Only these, which lie at the top."""
        self._pages.note(self._top, files)
        self._list(partial(self._by_stem, self._top, files))

    def _list(self, objects: Objects) -> None:
        known = self._earlier_ids(objects)
        for files in objects():
            self._list_object(files, known)

    def _earlier_ids(self, objects: Objects) -> dict[str, str]:
        earlier = self._listing.earlier
        return earlier.same_objects(map(self._candidate, objects())) if earlier else {}

    def _all_objects(self) -> Iterator[ObjectFiles]:
        if not self._listing.task.job.spec.options.subfolder_objects:
            for folder, files in self._levels():
                yield from self._by_stem(folder, files)
            return
        for subfolder, levels in groupby(self._levels(), lambda level: self._subfolder(level[0])):
            names = [posixpath.join(folder, file) for folder, files in levels for file in files]
            if not subfolder:
                yield from self._by_stem(self._top, [posixpath.basename(name) for name in names])
            elif names:
                yield ObjectFiles(posixpath.join(self._top, subfolder), names, whole_folder=True)

    def _levels(self) -> Iterator[tuple[str, list[str]]]:
        for folder, folders, files in self._tree.walk(self._top):
            if UNFINISHED in folders or _RESULT_FILES.issubset(files):
                folders.clear()
                continue
            # A browser saves what `page.html` needs in `page_files`.
            assets = {f"{stem(file)}_files" for file in files if extension(file) in PAGES}
            folders[:] = [name for name in folders if not is_clutter(name) and name not in assets]
            yield folder, [file for file in files if not is_clutter(file)]

    def _by_stem(self, folder: str, files: list[str]) -> Iterator[ObjectFiles]:
        for shared_stem, group in self._groups(files).items():
            names = [posixpath.join(folder, file) for file in group]
            if not all(map(self._pages.is_used, names)):
                yield ObjectFiles(posixpath.join(folder, shared_stem), names)

    def _groups(self, files: list[str]) -> dict[str, list[str]]:
        return by_stem(files)

    def _candidate(self, found: ObjectFiles) -> Candidate:
        name = printable(self._relative(found.path))
        ids = [name, *spare_ids(name, self._tree, self._top)]
        source = self._tree.source(found.path)
        own = [source] if found.whole_folder else list(map(self._tree.source, found.names))
        return Candidate(name, ids, source, own, lambda: self._usable(name, found.names).values())

    def _list_object(self, found: ObjectFiles, known: dict[str, str]) -> None:
        relative = printable(self._relative(found.path))
        files = self._usable(relative, found.names)
        for name in () if found.whole_folder else list(files):
            if holds_messages(self._listing, files[name]):
                spare = list(spare_ids(relative, self._tree, self._top))
                list_messages(self._listing, files.pop(name), relative, spare)
        if not files:
            return
        source = self._tree.source(found.path if found.whole_folder else next(iter(files)))
        if (object_id := self._claim(found, source, known)) is None:
            return
        pages = [name for name in files if name in self._pages]
        own = [name for name in files if not self._pages.is_used(name)]
        if len(pages) == 1 and own == pages:
            page = SavedPage(object_id, files[pages[0]], files=self._pages.files(pages[0]))
            self._listing.seeds.saved.append(page)
            return
        used = [file for page in pages for file in self._pages.files(page).values()]
        attachments = [
            Attachment(file, named_medium(file.source))
            for file in dict.fromkeys([*files.values(), *used])
        ]
        self._add(Record(object_id, source, attachments=attachments))

    def _claim(self, found: ObjectFiles, source: str, known: dict[str, str]) -> str | None:
        relative = printable(self._relative(found.path))
        spares = spare_ids(relative, self._tree, self._top)
        return self._listing.claim_for_file(relative, source, spares, known.get(relative))

    def _add(self, record: Record) -> None:
        self._listing.add(record)

    def _usable(self, object_id: str, names: list[str]) -> dict[str, FileRef]:
        files = {}
        for name in names:
            try:
                if is_tar(name) or extension(name) in TABLES - WORKBOOKS:
                    kind = "tar" if is_tar(name) else "table"
                    raise BadItemError(
                        f"is a {kind}, which is read only when it is named as a source"
                    )
                files[name] = self._tree.file(name)
            except BadItemError as error:
                self._listing.task.skip(object_id, self._tree.source(name), str(error))
        return files

    def _relative(self, name: str) -> str:
        return name.removeprefix(self._top).lstrip("/")

    def _subfolder(self, folder: str) -> str:
        return self._relative(folder).partition("/")[0]


def by_stem(files: list[str]) -> dict[str, list[str]]:
    """`a.mp4`, `a.txt`, `a.mp4.txt` and `a.en.srt` are all `a`."""
    names, stems = set(files), set(map(stem, files))
    groups = defaultdict(list)
    for file in files:
        shared = stem(file)
        if shared in names:
            shared = stem(shared)
        elif extension(file) in SUBTITLES and (plain := _LANGUAGE_TAG.sub("", shared)) in stems:
            shared = plain
        groups[shared].append(file)
    return groups
