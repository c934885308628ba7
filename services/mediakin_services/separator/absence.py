"""Which objects have left a sync's sources. Failing to read something never shows that it has."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Set
from contextlib import suppress
from functools import cached_property

from mediakin.errors import BadItemError
from mediakin.objects import Skipped
from mediakin.pipeline.task import Task
from mediakin.result.files import ResultFiles
from mediakin.result.losses import KEPT_IN_DOUBT, lost_sources
from mediakin.storage.confined import list_folder
from mediakin.web.fetched import KEY, Answers, Failure
from mediakin.web.urls import is_url
from mediakin.words.counting import counted
from mediakin.words.locations import UPLOAD
from mediakin_services.separator.origins import Earlier, Origins, containers

# An empty folder may be a disk that is not mounted, but nobody mounts one for fewer objects.
FEWEST_ON_A_DISK = 5
_ROW = re.compile(r", row \d+\Z")
_LEFT_ITS_SITE = re.compile(
    r"(redirects to \S+: )?(the server answered (404|410)|asks not to be indexed|is the same page)"
)


class Absence:
    def __init__(self, task: Task, base: ResultFiles) -> None:
        self._task = task
        self._base = base
        self._origins = Origins(task.job.spec.sources, base.info)
        skipped = task.job.skipped()
        self._failures = [row for row in skipped if not _LEFT_ITS_SITE.match(row.reason)]
        self._failed_ids = {row.id for row in self._failures}
        self._missing = {row.id for row in skipped} - self._failed_ids
        # A row that could not be parsed may be any of its table's. One that could is known by id.
        self._unread = {
            _ROW.sub("", row.source)
            for row in self._failures
            if not (row.id and _ROW.search(row.source))
        }
        self._unread |= {*lost_sources(task.job.spec.sources, skipped)}
        self._unread |= {*(task.job.spec.addition.unsent if task.job.spec.addition else ())}
        self._doubted: set[str] = set()  # the sources of which something was kept in doubt
        self._is_empty: dict[str, bool] = {}

    def failed_files(self) -> dict[str, list[str]]:
        """By source, the ids of this job's objects that it was meant for."""
        ids = defaultdict(list)
        for row in self._failures:
            ids[row.source].append(row.id)
        return ids

    def gone(
        self, earlier: Iterable[Earlier], seen: Set[str], new_contents: Container[bytes]
    ) -> list[Earlier]:
        """Those that may only seem to be are kept, and reported."""
        gone = []
        for source, members in self._origins.by_source(earlier, seen).items():
            absent = [it for it in members if it.id not in seen]
            # These have their own rows among the skipped.
            absent = [
                it for it in absent if not (it.id in self._failed_ids or it.source in self._unread)
            ]
            doubts = dict(self._doubts(source, members, absent, seen, new_contents))
            for (place, cause), count in Counter(doubts.values()).items():
                self._doubted.add(source)
                self._task.skip(
                    "",
                    place,
                    f"{cause}, {KEPT_IN_DOUBT} {counted(count, 'object')} that it did not find: "
                    "`mediakin remove` takes objects out",
                )
            gone += [it for it in absent if it.id not in doubts]
        return sorted(gone, key=lambda it: it.slot)

    def stale(self, rowless: Iterable[Earlier]) -> list[Earlier]:
        """Of stored objects that the result does not show, those that were not found again."""
        return [
            it
            for it in rowless
            if (source := self._origins.source_of(it.source, it.slot))
            if source not in self._doubted and it.id not in self._failed_ids
            if self._unread.isdisjoint(containers(it.source))
        ]

    def outdated(self, left: Container[str], unchanged: Container[str]) -> list[Skipped]:
        """What still fails is reported again, except by the encoders for an unchanged object."""
        return [
            row
            for row in self._base.skipped
            if row.id in left or (row.id not in unchanged and self._origins.covers(row.source))
        ]

    def _doubts(
        self,
        source: str,
        members: list[Earlier],
        absent: list[Earlier],
        seen: Set[str],
        new_contents: Container[bytes],
    ) -> Iterator[tuple[str, tuple[str, str]]]:
        """Ids, each with a place and what is wrong there. A later one overrides an earlier one."""
        found = sum(it.id in seen or it.content in new_contents for it in members)
        if not found:
            yield from ((it.id, (source, "has none of its earlier objects")) for it in absent)
        elif is_url(source) and len(absent) > found:  # as when a notice stands in for the site
            yield from ((it.id, (source, "lacks most of its earlier pages")) for it in absent)
        namesakes = self._origins.namesakes(members, seen)
        is_cut_short = self._is_cut_short({it.id for it in members})
        emptied = defaultdict[str, list[str]](list)
        for it in absent:
            if place := next(filter(self._unread.__contains__, containers(it.source)), None):
                yield it.id, (place, "could not be read in full")
            elif is_url(it.source):
                if source in self._unread or (is_cut_short and it.id not in self._missing):
                    yield it.id, (source, "could not be crawled in full")
            elif it.id in namesakes:
                yield it.id, (source, "shares its name with an earlier source of other objects")
            elif it.content not in new_contents and (folder := self._empty_folder(it, source)):
                emptied[folder].append(it.id)
        for folder, ids in emptied.items():
            if len(ids) >= FEWEST_ON_A_DISK:
                cause = "is an empty folder, like a disk that is not mounted"
                yield from ((name, (folder, cause)) for name in ids)

    def _is_cut_short(self, held: Container[str]) -> bool:
        """Whether a page that may lead to others was not read."""
        return self._has_transient_failures or any(
            row.id in held or row.reason.endswith("(--max-pages)") for row in self._failed_pages
        )

    @cached_property
    def _failed_pages(self) -> list[Skipped]:
        return [row for row in self._failures if row.id == row.source and is_url(row.source)]

    @cached_property
    def _has_transient_failures(self) -> bool:
        work = self._task.job.work
        pages = Answers.read(work).pages.values() if work.exists(KEY) else ()
        return any(isinstance(answer, Failure) and answer.transient for answer in pages)

    def _empty_folder(self, member: Earlier, source: str) -> str | None:
        if member.source.startswith(UPLOAD):
            return None
        for folder in containers(member.source):
            if len(folder) < len(source) or not os.path.isabs(folder):  # noqa: PTH117
                break
            if folder not in self._is_empty:
                self._is_empty[folder] = False
                with suppress(OSError, BadItemError):
                    self._is_empty[folder] = not any(list_folder(folder, self._task.job.work.roots))
            if self._is_empty[folder]:
                return folder
        return None
