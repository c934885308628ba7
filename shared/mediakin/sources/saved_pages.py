"""Which of a folder's files are saved pages, and which files belong to those pages."""

import posixpath
from contextlib import suppress
from pathlib import Path

from mediakin.errors import BadItemError
from mediakin.media.formats import HEAD_BYTES
from mediakin.pipeline.task import Task
from mediakin.sources.files import extension, is_html, named_medium, open_listed
from mediakin.sources.trees import Tree
from mediakin.tables.extensions import TABLES
from mediakin.web.seeds import FileRef


class SavedPages:
    def __init__(self, task: Task, tree: Tree) -> None:
        self._task = task
        self._tree = tree
        self._pages: dict[str, dict[str, FileRef]] = {}
        self._used: set[str] = set()

    def note(self, folder: str, files: list[str]) -> None:
        for file in files:
            # Mirrors name pages anything (`index.php?id=3`), but never as a picture or a text.
            if not named_medium(file) and extension(file) not in {"pdf", *TABLES}:
                with suppress(BadItemError):  # reported when it is read as an object
                    self._note_if_page(posixpath.join(folder, file))

    def __contains__(self, name: str) -> bool:
        return name in self._pages

    def files(self, page: str) -> dict[str, FileRef]:
        """What the page uses, by the path that it has for each."""
        return self._pages[page]

    def is_used(self, name: str) -> bool:
        return bool(self._used) and name not in self and self._tree.source(name) in self._used

    def _note_if_page(self, name: str) -> None:
        with open_listed(self._task, self._tree.file(name)) as content:
            head = content.read(HEAD_BYTES)
            if not is_html(name, head):
                return
            # Imported here so that a folder without pages does not load an HTML parser.
            from mediakin.web.markup import MAX_PAGE_BYTES
            from mediakin.web.saved import used_files

            html = head + content.read(MAX_PAGE_BYTES)
        [paths] = self._task.each(used_files, [html])
        self._pages[name] = {}
        for path in () if isinstance(paths, BadItemError) else paths:
            with suppress(BadItemError):
                file = self._tree.file(posixpath.join(posixpath.dirname(name), path))
                self._pages[name][path] = file
                self._used.add(file.source)
                if file.path:
                    self._task.depend_on(Path(file.path))
