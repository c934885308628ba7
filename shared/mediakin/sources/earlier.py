"""Which files of an addition are objects that its base has already.

A file's name is no id that the user chose: every camera makes an IMG_0001. So a file replaces the
object of its name only if it lies in the same folder. That is known by the path, or by the content
if the folder was uploaded or has moved.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import msgspec

from mediakin.objects import Item, MediaObject
from mediakin.pipeline.task import Task
from mediakin.result.files import ResultFiles
from mediakin.sources.files import DOCUMENTS, extension, stem
from mediakin.web.seeds import FileRef
from mediakin.words.locations import UPLOAD, last_name

# Of the names that two folders share, so many are read. More than half must hold the same.
COMPARED = 15
_NUMBERED = re.compile(r"\+\d+\Z")

ReadItems = Callable[[FileRef], list[Item]]


class Candidate(NamedTuple):
    """An object that a folder's listing is about to make."""

    name: str  # its path within the folder, without an extension
    ids: list[str]  # that it may be given, or may have been given before
    source: str  # the whole path, likewise without an extension
    file_sources: list[str]  # those of which its own source will be one
    files: Callable[[], Iterable[FileRef]]


class _Named(msgspec.Struct):
    id: str
    source: str


class _Earlier(NamedTuple):
    id: str
    slot: int
    source: str


class EarlierObjects:
    def __init__(self, task: Task, read: ReadItems) -> None:
        self._task = task
        self._read = read
        self._base = ResultFiles(task.job.base)

    def __contains__(self, object_id: object) -> bool:
        name = _NUMBERED.sub("", str(object_id))
        return any(earlier.id == object_id for earlier in self._by_name.get(name, ()))

    def has_documents(self) -> bool:
        return not DOCUMENTS.isdisjoint(map(extension, self._by_path))

    def same_objects(self, candidates: Iterable[Candidate]) -> dict[str, str]:
        """By a candidate's name, the id of the object that it is a new version of."""
        ids: dict[str, str] = {}
        starts = sorted(addition.first_slot for addition in self._base.info.additions)
        # By the addition that brought the earlier folder, and its path.
        alike = defaultdict[tuple[int, str], list[tuple[Candidate, _Earlier]]](list)
        for new in candidates:
            paths = () if new.source.startswith(UPLOAD) else (*new.file_sources, f"{new.source}.*")
            if found := next(filter(None, map(self._by_path.get, paths)), None):
                ids[new.name] = found
                continue
            own_folder = last_name(_folder_of(new.source, new.name))
            for earlier in self._namesakes(new):
                folder = _folder_of(earlier.source, new.name)
                if folder and last_name(folder) == own_folder:
                    alike[bisect_right(starts, earlier.slot), folder].append((new, earlier))
        for pairs in alike.values():
            if pairs := [pair for pair in pairs if pair[0].name not in ids]:
                ids |= {new.name: earlier.id for new, earlier in self._same_among(pairs)}
        return ids

    @cached_property
    def _by_name(self) -> dict[str, list[_Earlier]]:
        latest = {
            it.id: _Earlier(it.id, slot, it.source)
            for slot, it in enumerate(self._base.collection.objects_as(_Named))
        }
        by_name = defaultdict(list)
        for earlier in latest.values():
            by_name[_NUMBERED.sub("", earlier.id)].append(earlier)
        return by_name

    @cached_property
    def _by_path(self) -> dict[str, str]:
        """Ids by their source, and by that with `.*` for its extension."""
        ids = {it.source: it.id for namesakes in self._by_name.values() for it in namesakes}
        return {f"{stem(path)}.*": it for path, it in ids.items() if extension(path)} | ids

    def _namesakes(self, new: Candidate) -> Iterator[_Earlier]:
        for name in new.ids:
            found = self._by_name.get(_NUMBERED.sub("", name), ())
            yield from (it for it in found if name in (it.id, _NUMBERED.sub("", it.id)))

    def _same_among(
        self, pairs: list[tuple[Candidate, _Earlier]]
    ) -> list[tuple[Candidate, _Earlier]]:
        sample = pairs[:: -(-len(pairs) // COMPARED)]
        members = self._base.collection.objects(earlier.slot for _, earlier in sample)
        same = [pair for pair, it in zip(sample, members, strict=True) if self._holds(pair[0], it)]
        return pairs if 2 * len(same) > len(sample) else same

    def _holds(self, new: Candidate, member: MediaObject) -> bool:
        """Whether the files have all of the object's content."""
        read = self._task.each(self._read, list(new.files()))
        items = [item for found in read if isinstance(found, list) for item in found]
        if {item.digest for item in items} >= {
            it.digest for it in member.items if it.origin is None
        }:
            return True
        # A saved page's object has only a part of its file's text: the site's frame is left out.
        words = {word for item in items for word in item.text.split()}
        return bool(member.title) and words.issuperset(member.text.split() or [""])


def _folder_of(source: str, name: str) -> str:
    """What leads up to the name in its source. Empty if the source is not a file of that name."""
    found = re.fullmatch(rf"(.*[/:]){re.escape(name)}(\.[^/]*)?", source.replace("\\", "/"), re.S)
    return found[1] if found else ""
