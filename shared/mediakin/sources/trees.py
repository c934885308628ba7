"""Where files come from: the disk, an upload or a zip. All access to them is settled here."""

import hashlib
import os
import posixpath
import re
import stat
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Protocol

from mediakin.errors import BadItemError
from mediakin.pipeline.task import Task
from mediakin.sources.files import open_listed
from mediakin.sources.texts import printable
from mediakin.storage.confined import NOT_ORDINARY, OUTSIDE, list_folder, resolve_under
from mediakin.web.seeds import FileRef

# A folder's name, its subfolders and its files. Removing a subfolder keeps the walk out of it.
WalkStep = tuple[str, list[str], list[str]]

ANCHOR = re.compile(r"([A-Za-z]:)?/+")  # what an absolute path starts with, on any system
MISSING = "was not found"


class Tree(Protocol):
    """Files by name. The parts of a name are joined by `/` on every system."""

    def source(self, name: str) -> str:
        """The name as the user knows it."""

    def is_folder(self, name: str) -> bool: ...

    def file(self, name: str) -> FileRef:
        """Raises BadItemError for anything but an ordinary file that the job may read."""

    def walk(self, top: str) -> Iterator[WalkStep]:
        """From the top down, in the order of the names."""

    def joined(self, folder: str, name: str) -> str:
        """The name of what a manifest in `folder` calls `name`."""
        return name if ANCHOR.match(name) else posixpath.join(folder, name)


class DiskTree(Tree):
    def __init__(self, task: Task) -> None:
        self._task = task
        self._real_roots = task.job.work.roots
        named = (Path(root).absolute() for root in task.job.spec.access.roots or ())
        self._roots = [*(self._real_roots or ()), *named]

    def source(self, name: str) -> str:
        return printable(os.path.normpath(name))

    def is_folder(self, name: str) -> bool:
        return stat.S_ISDIR(self._mode(self._allowed(name)))

    def file(self, name: str) -> FileRef:
        path = self._allowed(name)
        mode = self._mode(path)
        if not stat.S_ISREG(mode):  # opening a pipe or a device could block for ever
            raise BadItemError("is a folder" if stat.S_ISDIR(mode) else NOT_ORDINARY)
        file = FileRef(self.source(name), path)
        return file if printable(path) == path else self._copied(file)

    def walk(self, top: str) -> Iterator[WalkStep]:
        real_top, linked = Path(top).resolve(), set[Path]()
        waiting = [top]
        while waiting:
            folder = waiting.pop()
            try:
                folders, files = list_folder(folder, self._real_roots)
            except OSError as error:
                self._task.skip("", self.source(folder), f"cannot be opened: {error.strerror}")
                continue
            except BadItemError as error:
                self._task.skip("", self.source(folder), str(error))
                continue
            self._task.depend_on(Path(folder))
            yield Path(folder).as_posix(), folders, files
            below = [Path(folder, name) for name in folders]
            waiting += reversed([str(it) for it in below if self._leads_on(it, real_top, linked)])

    def _allowed(self, name: str) -> str:
        if "\0" in name:
            raise BadItemError(MISSING)
        if self._real_roots is None:
            return name
        # The name is judged before the disk is touched, so no answer depends on what lies outside.
        path = Path(os.path.normpath(name))
        if not any(map(path.is_relative_to, self._roots)):
            raise BadItemError(OUTSIDE)
        return str(resolve_under(path, self._real_roots))

    def _mode(self, path: str) -> int:
        try:
            return os.stat(path).st_mode  # noqa: PTH116 (a Path for each file triples the cost)
        except UnicodeError as error:
            raise BadItemError("has a name that this system's locale cannot spell") from error
        except OSError as error:
            self._task.depend_on(Path(path))
            missing = isinstance(error, FileNotFoundError | NotADirectoryError)
            raise BadItemError(
                MISSING if missing else f"cannot be opened: {error.strerror}"
            ) from error

    def _leads_on(self, folder: Path, top: Path, linked: set[Path]) -> bool:
        """A link is followed unless it leads above `top`, or into what is walked anyway."""
        try:
            real = Path(self._allowed(str(folder))).resolve()
        except BadItemError as error:
            self._task.skip("", self.source(str(folder)), str(error))
            return False
        if real == folder.parent.resolve() / folder.name:
            return real not in linked
        if real.is_relative_to(top) or top.is_relative_to(real):
            return False
        if not linked.isdisjoint((real, *real.parents)):
            return False
        linked.add(real)
        return True

    def _copied(self, file: FileRef) -> FileRef:
        """A path that is not UTF-8 cannot be stored, so the file is."""
        key = f"copies/{hashlib.sha256(os.fsencode(file.path)).hexdigest()}"
        with open_listed(self._task, file) as content:
            self._task.job.work.write(key, content)
        return FileRef(file.source, key=key)


class StoredTree(Tree):
    """Files in the job's `work` store. No name reaches anything but these.

    An absolute path starts from the top, so a manifest can be uploaded with the files it names.
    """

    def __init__(self, prefix: str, files: Mapping[str, FileRef]) -> None:
        self._prefix = prefix
        self._files = {_canonical(name): file for name, file in files.items()}
        self._children: defaultdict[str, set[str]] = defaultdict(set)
        for name in self._files:
            while name:
                name, _, child = name.rpartition("/")
                self._children[name].add(child)

    def source(self, name: str) -> str:
        return self._prefix + _canonical(name)

    def is_folder(self, name: str) -> bool:
        return not name or _canonical(name) in self._children

    def file(self, name: str) -> FileRef:
        try:
            return self._files[_canonical(name)]
        except KeyError:
            raise BadItemError("is a folder" if self.is_folder(name) else MISSING) from None

    def walk(self, top: str) -> Iterator[WalkStep]:
        waiting = [top]
        while waiting:
            folder = waiting.pop()
            children = sorted(self._children.get(_canonical(folder), ()))
            folders = [name for name in children if self.is_folder(posixpath.join(folder, name))]
            files = [n for n in children if _canonical(posixpath.join(folder, n)) in self._files]
            yield folder, folders, files
            waiting.extend(posixpath.join(folder, name) for name in reversed(folders))


def _canonical(name: str) -> str:
    if anchor := ANCHOR.match(name):
        name = name[anchor.end() :]
    # macOS stores accents apart from their letters; a manifest has them composed.
    name = unicodedata.normalize("NFC", posixpath.normpath(name))
    return "" if name == "." else name
