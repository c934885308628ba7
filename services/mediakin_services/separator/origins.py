"""Which of a sync's sources an earlier object came from, if any.

A file or row says so by its path. A page came from the sources of the job that brought it.
"""

import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cache
from typing import NamedTuple

from mediakin.result.records import RunInfo
from mediakin.sources.files import extension, named_medium
from mediakin.sources.frames import recorded
from mediakin.sources.texts import printable
from mediakin.web.urls import bare_host, is_url, normalise
from mediakin.words.locations import UPLOAD, last_name

_PART_OF_A_FILE = re.compile(r", [^/\\,]*\d[^/\\,.]*\Z")  # such as ", row 12"
_LAST_NAME = re.compile(r"[/\\][^/\\]*\Z")


class Earlier(NamedTuple):
    """An object of the base."""

    id: str
    slot: int
    source: str
    content: bytes  # a digest, as is the next
    location: bytes


def containers(source: str) -> Iterator[str]:
    """The source itself, then the file and the folders that it lies in."""
    if source.startswith(UPLOAD):
        yield from (UPLOAD + name for name in containers(source.removeprefix(UPLOAD)))
        yield UPLOAD
        return
    yield source
    if is_url(source):
        return
    while (outer := _PART_OF_A_FILE.sub("", source)) != source:
        yield (source := outer)
    while (outer := _LAST_NAME.sub("", source)) not in (source, ""):
        yield (source := outer)


def table_name(row_source: str) -> str:
    return last_name(_PART_OF_A_FILE.sub("", row_source))


class Origins:
    def __init__(self, sources: Sequence[str], base: RunInfo) -> None:
        self._synced = {_plain(source): recorded(source) for source in sources}
        self._sites = {_folder(url): named for url, named in self._synced.items() if is_url(url)}
        self._base = base
        self._jobs = [base.sources, *(addition.sources for addition in base.additions)]
        self._starts = [addition.first_slot for addition in base.additions]
        self._earlier = set(map(_plain, base.all_sources))
        self._page_sources: dict[tuple[int, str], str | None] = {}

    def covers(self, source: str) -> bool:
        return bool(self._site(source) if is_url(source) else self._holder(source))

    def source_of(self, source: str, slot: int) -> str | None:
        if not is_url(source):
            return self._holder(source)
        if source in self._synced:
            return self._synced[source]
        key = bisect_right(self._starts, slot), _folder(source)
        if key not in self._page_sources:
            self._page_sources[key] = self._page_source(*key)
        return self._page_sources[key]

    def by_source(self, earlier: Iterable[Earlier], seen: Set[str]) -> dict[str, list[Earlier]]:
        """A source has moved if one of its name now holds most of its objects."""
        members, elsewhere = defaultdict(list), defaultdict(list)
        exists = cache(os.path.exists)
        names = {last_name(path): named for path, named in self._synced.items() if not is_url(path)}
        for it in earlier:
            former = next(filter(self._earlier.__contains__, containers(it.source)), "")
            if source := self.source_of(it.source, it.slot):
                # A folder's listing passes over some things that can be named on their own.
                is_inner = len(former) > len(source) and exists(former)
                members[former if is_inner else source].append(it)
            elif former:
                elsewhere[former].append(it)
        for former, own in elsewhere.items():
            if last_name(former) in names and 2 * sum(it.id in seen for it in own) > len(own):
                members[names[last_name(former)]] += own
        return members

    def namesakes(self, members: Iterable[Earlier], seen: Set[str]) -> set[str]:
        """Ids that may be another source's, since uploads and frames are known by name alone."""
        by_job = defaultdict(list)
        for it in members:
            if not (os.path.isabs(it.source) or "://" in it.source):  # noqa: PTH117
                by_job[bisect_right(self._starts, it.slot)].append(it.id)
        unseen = [job for job, ids in by_job.items() if seen.isdisjoint(ids)]
        # What a sync brought is of a source that came before it.
        if all(job and self._base.additions[job - 1].sync for job in unseen):
            return set()
        return {name for job in unseen for name in by_job[job]}

    def _holder(self, source: str) -> str | None:
        return next(filter(None, map(self._synced.get, containers(source))), None)

    def _site(self, url: str) -> str | None:
        return next((named for top, named in self._sites.items() if url.startswith(top)), None)

    def _page_source(self, job: int, folder: str) -> str | None:
        """Only if each of the job's sources that could have led to such a page is being synced."""
        sources = list(map(_plain, self._jobs[job]))
        sites = list(filter(is_url, sources))
        nearest = (
            [url for url in sites if folder.startswith(_folder(url))]
            or [url for url in sites if bare_host(url) == bare_host(folder)]
            or sites
        )
        lists = [it for it in sources if not is_url(it) and extension(it) and not named_medium(it)]
        found = [
            self._synced.get(it) or (self._site(it) if is_url(it) else self._holder(it))
            for it in [*nearest, *lists] or sources
        ]
        return found[0] if found and all(found) else None


def _plain(source: str) -> str:
    """As it stands in its objects' sources."""
    source = recorded(source)
    if is_url(source):
        return normalise(source) or source
    if source.startswith(UPLOAD) or "://" in source:
        return source.rstrip("/")
    return printable(os.path.normpath(source))


def _folder(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0] + "/"
