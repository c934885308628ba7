"""The list of a job's objects: ids that are unique, in shards that are written as they fill."""

import logging
import sqlite3
from collections.abc import Container, Iterable, Iterator
from itertools import chain, count
from pathlib import PurePath

import msgspec

from mediakin.collection import SHARD_OBJECTS
from mediakin.medium import Medium
from mediakin.objects import Item, TableRow
from mediakin.pipeline.task import Task
from mediakin.sources.earlier import EarlierObjects
from mediakin.sources.embeddings import Embeddings
from mediakin.sources.files import extension, named_medium
from mediakin.sources.trees import Tree
from mediakin.storage.store import Store
from mediakin.web.seeds import FileRef, Seeds
from mediakin.words.locations import UPLOAD

# A shard holds fewer of the files that are slow to read, so that they spread over the workers.
SLOW_FILE_WEIGHT = 16
logger = logging.getLogger("mediakin.separator")


class Attachment(msgspec.Struct, frozen=True, omit_defaults=True):
    file: FileRef  # with neither path nor key, its source is a URL that the crawler fetches
    expected: Medium | None = None  # what its column or extension promises

    @property
    def is_remote(self) -> bool:
        return not (self.file.path or self.file.key)


class Record(msgspec.Struct, omit_defaults=True):
    id: str
    source: str
    text: str = ""
    attachments: list[Attachment] = []
    title: str = ""
    fields: dict[str, str] = {}
    long_text: Item | None = None  # in place of `text`, if only excerpts of it are held
    table_row: TableRow | None = None
    embeddings: tuple[Item, ...] = ()


class Listing:
    def __init__(self, task: Task, earlier: EarlierObjects | None = None) -> None:
        self.task = task
        self.earlier = earlier  # in an addition
        self.seeds = Seeds()  # what is left to the crawler and the readers of pages
        self.embeddings = Embeddings(task)
        self.manifest_numbers = count()
        self._records: list[Record] = []
        self._weight = 0
        self._shards = 0
        self._renamed = 0
        # A temporary file, so that memory does not grow with the collection.
        self._ids = sqlite3.connect("")
        self._ids.execute("CREATE TABLE ids (id TEXT PRIMARY KEY, source TEXT) WITHOUT ROWID")

    def claim(
        self, object_id: str, source: str, spares: Iterable[str] = (), taken: Container[str] = ()
    ) -> str | None:
        """The object's id, or None after reporting that it is taken.

        An id that the user did not type has spares, so that several sources may hold `001.jpg`.
        """
        first = "an earlier object" if object_id in taken else self._holder(object_id, source)
        if first is None:
            return object_id
        for spare in spares if first != source else ():
            if spare in taken:
                continue
            holder = self._holder(spare, source)
            if holder == source:
                break
            if holder is None:
                if not self._renamed:
                    logger.warning("The id %s comes twice, so the second is %s.", object_id, spare)
                self._renamed += 1
                return spare
        self.task.skip(object_id, source, f"repeats the id of {first}")
        return None

    def claim_for_file(
        self, name: str, source: str, spares: Iterable[str], earlier_id: str | None
    ) -> str | None:
        """In an addition, a file takes no id of the base but that of its own earlier version."""
        if not (self.earlier and (addition := self.task.job.spec.addition)):
            return self.claim(name, source, spares)
        if earlier_id and self._holder(earlier_id, source) is None:
            return earlier_id
        return self.claim(name, source, chain(spares, [f"{name}+{addition.number}"]), self.earlier)

    def add(self, record: Record) -> None:
        self._records.append(record)
        self.seeds.media.extend(part.file.source for part in record.attachments if part.is_remote)
        slow = any(_is_slow(part.file.source) for part in record.attachments)
        self._weight += SLOW_FILE_WEIGHT if slow else 1
        if self._weight >= SHARD_OBJECTS:
            self._write_shard()

    def finish(self) -> int:
        """Returns the number of shards."""
        self._ids.close()
        # A folder is walked more than once.
        self.task.skipped = list(dict.fromkeys(self.task.skipped))
        if self._records:
            self._write_shard()
        if self._renamed > 1:
            logger.warning("%d more repeated ids were told apart like that.", self._renamed - 1)
        self.embeddings.finish()
        self.seeds.write(self.task.job.work)
        return self._shards

    def _holder(self, object_id: str, source: str) -> str | None:
        """The source that has this id already. If there is none, it is now `source`."""
        insert = "INSERT OR IGNORE INTO ids VALUES (?, ?)"
        if self._ids.execute(insert, (object_id, source)).rowcount:
            return None
        select = "SELECT source FROM ids WHERE id = ?"
        return str(self._ids.execute(select, (object_id,)).fetchone()[0])

    def _write_shard(self) -> None:
        self.task.job.work.write_json(_key(self._shards), self._records)
        self._records, self._weight = [], 0
        self._shards += 1


def spare_ids(object_id: str, tree: Tree, folder: str) -> Iterator[str]:
    """The id with its source's folder in front, then with the folder above that too, and so on."""
    path = PurePath(tree.source(folder).removeprefix(UPLOAD))
    for parent in (path, *path.parents):
        if parent.name:
            object_id = f"{parent.name}/{object_id}"
            yield object_id


def listed_records(work: Store, shard: int) -> list[Record]:
    return work.read_json(_key(shard), list[Record])


def _key(shard: int) -> str:
    return f"records/{shard:05}.json"


def _is_slow(name: str) -> bool:
    return named_medium(name) == "video" or extension(name) == "pdf"
