"""A folder's files as objects."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from mediakin.errors import BadItemError
from mediakin.result.folder import UNFINISHED
from mediakin.web.seeds import FileRef, SavedPage
from mediakin_services.separator.files import (
    PAGES,
    SUBTITLES,
    TABLES,
    extension,
    named_medium,
    stem,
)
from mediakin_services.separator.listing import Listing, spare_ids
from mediakin_services.separator.records import Attachment, Record
from mediakin_services.separator.saved_pages import SavedPages
from mediakin_services.separator.texts import printable
from mediakin_services.separator.trees import Tree

# What systems, editors, cameras and browsers leave beside the files that people mean.
_CLUTTER = re.compile(
    r"\..*|~\$.*|.*~|thumbs\.db|ehthumbs\.db|desktop\.ini|icon\r|__macosx|__pycache__|@eadir"
    r"|\$recycle\.bin|system volume information|lost\+found|.*:zone\.identifier"
    r"|.*\.(?:xmp|aae|lnk|css|js|mjs|map|woff2?|ttf|otf|eot)",
    re.IGNORECASE | re.DOTALL,
)
_RESULT_FILES = {"run.json", "clusters.json", "assignments.csv"}
_LANGUAGE_TAG = re.compile(r"(\.[a-z]{2,3}(-\w{2,4})?)?(\.(forced|sdh|cc))?\Z", re.IGNORECASE)


def is_clutter(name: str) -> bool:
    return bool(_CLUTTER.fullmatch(name))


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
        if not self._listing.task.job.spec.options.subfolder_objects:
            for folder, files in self._levels():
                self._list_by_stem(folder, files)
            return
        for subfolder, levels in groupby(self._levels(), lambda level: self._subfolder(level[0])):
            names = [posixpath.join(folder, file) for folder, files in levels for file in files]
            if not subfolder:
                self._list_by_stem(self._top, [posixpath.basename(name) for name in names])
            elif names:
                self._list_object(posixpath.join(self._top, subfolder), names, whole_folder=True)

    def list_files(self, files: list[str]) -> None:
        """Only these, which lie at the top."""
        self._pages.note(self._top, files)
        self._list_by_stem(self._top, files)

    def _levels(self) -> Iterator[tuple[str, list[str]]]:
        for folder, folders, files in self._tree.walk(self._top):
            if UNFINISHED in folders or _RESULT_FILES.issubset(files):
                folders.clear()
                continue
            # A browser saves what `page.html` needs in `page_files`.
            assets = {f"{stem(file)}_files" for file in files if extension(file) in PAGES}
            folders[:] = [name for name in folders if not is_clutter(name) and name not in assets]
            yield folder, [file for file in files if not is_clutter(file)]

    def _list_by_stem(self, folder: str, files: list[str]) -> None:
        for shared_stem, group in by_stem(files).items():
            names = [posixpath.join(folder, file) for file in group]
            if not all(map(self._pages.is_used, names)):
                self._list_object(posixpath.join(folder, shared_stem), names)

    def _list_object(self, path: str, names: list[str], *, whole_folder: bool = False) -> None:
        relative = printable(self._relative(path))
        if not (files := self._usable(relative, names)):
            return
        source = self._tree.source(path if whole_folder else next(iter(files)))
        spares = spare_ids(relative, self._tree, self._top)
        if (object_id := self._listing.claim(relative, source, spares)) is None:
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
        self._listing.add(Record(object_id, source, attachments=attachments))

    def _usable(self, object_id: str, names: list[str]) -> dict[str, FileRef]:
        files = {}
        for name in names:
            try:
                if extension(name) in TABLES:
                    raise BadItemError(
                        "is a table, which is read only when it is named as a source"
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
