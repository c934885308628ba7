"""Comparing a sync's objects with its base's, so that only the new and changed ones are encoded."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from mediakin.collection import SHARD_OBJECTS
from mediakin.errors import MediakinError
from mediakin.objects import MediaObject
from mediakin.pipeline.comparison import ComparisonReport, write_comparison
from mediakin.pipeline.job import Job
from mediakin.pipeline.plan import separate_units
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import Compared, Separated
from mediakin.result.files import ResultFiles
from mediakin.result.paths import COLUMNS
from mediakin_services.separator.absence import Absence
from mediakin_services.separator.origins import Earlier, table_name


def write_draft(job: Job, key: str, objects: list[MediaObject]) -> None:
    job.work.write_json(f"drafts/{key}", objects)


def summary(objects: list[MediaObject]) -> Separated:
    return Separated(len(objects), Counter(item.medium for each in objects for item in each.items))


def compare_removal(job: Job, ids: Iterable[str]) -> Compared:
    base, wanted = ResultFiles(job.base), set(ids)
    leaving = [slot for slot, it in enumerate(base.collection.objects()) if it.id in wanted]
    gone = [name for name in base.ids if name in wanted]
    outdated = [row for row in base.skipped if row.id in wanted]
    write_comparison(job, ComparisonReport(leaving, gone, 0, outdated))
    return Compared(())


class Sync:
    def __init__(self, task: Task, number: int) -> None:
        self._task, self._job = task, task.job
        self._base = ResultFiles(task.job.base)
        self._is_numbered = re.compile(rf".*\+{number}(:\d+)?", re.DOTALL).fullmatch
        self._absence = Absence(task, self._base)
        self._failed_files = self._absence.failed_files()
        self._earlier: dict[str, Earlier] = {}
        self._rowless = defaultdict[str, list[Earlier]](list)  # unusable, or waiting for a refit
        self._numbered = defaultdict[tuple[str, bytes], list[str]](list)  # by table and content
        self._lacking: set[str] = set()  # new rows without ids that lack a file which they had
        self._seen: set[str] = set()
        self._unchanged: set[str] = set()
        self._contents: set[bytes] = set()  # of the new and changed objects
        self._read_base()

    def compare(self) -> Compared:
        shards: list[Separated] = []
        first = len(self._base.collection.survey.shards)
        for objects in self._fresh_shards():
            self._job.collection.write_shard(first + len(shards), objects)
            shards.append(summary(objects))
        if not shards and not self._seen:
            cause = "".join(f" {it.source}: {it.reason}." for it in self._job.skipped()[:1])
            raise MediakinError(
                f"Nothing could be read from the sources, so the result was left as it is.{cause}"
            )
        gone = self._absence.gone(self._earlier.values(), self._seen, self._contents)
        stale = [it for name in self._seen for it in self._rowless.pop(name, ())]
        stale += self._absence.stale(it for own in self._rowless.values() for it in own)
        ids = [it.id for it in gone]
        outdated = self._absence.outdated({*ids, *(it.id for it in stale)}, self._unchanged)
        leaving = sorted(it.slot for it in (*gone, *stale))
        write_comparison(self._job, ComparisonReport(leaving, ids, len(self._unchanged), outdated))
        return Compared(tuple(shards))

    def _read_base(self) -> None:
        live = set(self._base.slots.tolist())
        for slot, member in enumerate(self._base.collection.objects()):
            earlier = Earlier(member.id, slot, member.source, _content(member), _location(member))
            if slot not in live:
                self._rowless[member.id] += [earlier] * bool(member.id)
                continue
            self._earlier[member.id] = earlier
            if _has_no_own_id(member):
                self._numbered[table_name(member.source), earlier.content].append(member.id)
                for item in member.items:
                    if names := self._failed_files.get(item.source):
                        self._lacking.update(filter(self._is_numbered, names))
                        self._seen.add(member.id)

    def _fresh_shards(self) -> Iterator[list[MediaObject]]:
        waiting: list[MediaObject] = []
        for unit in separate_units(self._job.receipts()):
            moved: dict[int, MediaObject] = {}
            for member in self._job.work.read_json(f"drafts/{unit.key}", list[MediaObject]):
                if earlier := self._same(member, content := _content(member)):
                    self._unchanged.add(earlier.id)
                    self._seen.add(earlier.id)
                    if earlier.location != _location(member):
                        moved[earlier.slot] = replace(member, id=earlier.id)
                elif member.id not in self._lacking:
                    self._seen.add(member.id)
                    self._contents.add(content)
                    waiting.append(member)
            self._relocate(moved)
            if len(waiting) >= SHARD_OBJECTS:
                yield waiting[:SHARD_OBJECTS]
                waiting = waiting[SHARD_OBJECTS:]
        if waiting:
            yield waiting

    def _same(self, member: MediaObject, content: bytes) -> Earlier | None:
        if member.id not in self._earlier and self._is_numbered(member.id):
            alike = self._numbered.get((table_name(member.source), content), [])
            return self._earlier[alike.pop(0)] if alike else None
        earlier = self._earlier.get(member.id)
        return earlier if earlier and earlier.content == content else None

    def _relocate(self, moved: dict[int, MediaObject]) -> None:
        """An unchanged object keeps its slot and features, and learns where it lies now."""
        collection = self._job.collection
        if moved:
            collection.store.delete(COLUMNS)  # which has a frame's index
        for shard in {collection.shard_of(slot) for slot in moved}:
            objects = enumerate(collection.shard(shard), collection.first_slots[shard])
            collection.write_shard(
                shard, [_at(it, moved[slot]) if slot in moved else it for slot, it in objects]
            )


def _has_no_own_id(member: MediaObject) -> bool:
    """Such a row is numbered by its position, which any inserted row changes."""
    is_of_a_frame = member.table_row and member.table_row.label
    return bool(re.search(r"(\A|[:+])\d+\Z" if is_of_a_frame else r":\d+\Z", member.id))


def _at(earlier: MediaObject, found: MediaObject) -> MediaObject:
    derived = (
        replace(item, source=found.items[item.origin].source)
        for item in earlier.items
        if item.origin is not None
    )
    return replace(found, items=(*found.items, *derived))


def _content(member: MediaObject) -> bytes:
    """A digest of all but its id, where it lies, and the texts that were derived from it."""
    items = tuple(
        replace(item, source="", path="", key="", extent=None, uses_fonts=False, document=None)
        for item in member.items
        if item.origin is None
    )
    return _digest(replace(member, id="", source="", links=(), table_row=None, items=items))


def _location(member: MediaObject) -> bytes:
    own = [(item.source, item.path) for item in member.items if item.origin is None]
    own += [(document.digest, document.path) for document in member.documents]
    return _digest((member.source, member.links, member.table_row and member.table_row.label, own))


def _digest(value: object) -> bytes:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).digest()[:16]
