"""An S3 bucket as a tree of files."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from obstore.exceptions import BaseError as StoreError

from mediakin.errors import BadItemError, MediakinError
from mediakin.pipeline.input_versions import listing_version
from mediakin.pipeline.task import Task
from mediakin.sources.trees import MISSING, StoredTree, Tree, WalkStep
from mediakin.storage.buckets import BENEATH, FILES, refuse_outside, versions
from mediakin.storage.s3 import Bucket, OutageError, cause
from mediakin.storage.store import S3
from mediakin.web.seeds import FileRef

# After so many of a folder's files were asked for one by one, it is listed: a request for 1,000.
SINGLE_REQUESTS = 16


class BucketTree(Tree):
    """Names are keys. An absolute path starts from the top of the bucket."""

    def __init__(self, task: Task, bucket: str) -> None:
        self._task = task
        self._bucket = S3 + bucket
        self._walked: dict[str, StoredTree] = {}
        self._answers: dict[str, dict[str, str]] = {}
        self._asked = Counter[str]()

    def source(self, name: str) -> str:
        return f"{self._bucket}/{_key(name)}".rstrip("/")

    def is_folder(self, name: str) -> bool:
        key = self._allowed(name)
        if listed := self._listed(key):
            return listed.is_folder(key)
        # A file comes first, since that takes no right to list the bucket.
        if key and self._versions(self.source(key)) and "." in posixpath.basename(key):
            return False
        return self._beneath(key).is_folder(key)

    def file(self, name: str) -> FileRef:
        key = self._allowed(name)
        if listed := self._listed(key):
            return listed.file(key)
        folder, source = posixpath.dirname(key), self.source(key)
        self._asked[folder] += 1
        is_busy = self._asked[folder] > SINGLE_REQUESTS
        if not key or key not in self._versions(self.source(folder) + FILES if is_busy else source):
            raise BadItemError(MISSING)
        return FileRef(source, source)

    def walk(self, top: str) -> Iterator[WalkStep]:
        key = self._allowed(top)
        return (self._listed(key) or self._beneath(key)).walk(top)

    def _allowed(self, name: str) -> str:
        refuse_outside(self.source(name), self._task.job.work.buckets)
        return _key(name)

    def _listed(self, key: str) -> StoredTree | None:
        tops = (top for top in self._walked if not top or f"{key}/".startswith(f"{top}/"))
        return next(map(self._walked.get, tops), None)

    def _beneath(self, top: str) -> StoredTree:
        keys = self._versions(self.source(top) + BENEATH)
        # The empty object that a console stores for a folder comes without its final slash.
        folders = set(map(posixpath.dirname, keys))
        sources = {key: self.source(key) for key in keys if key not in folders}
        tree = StoredTree(f"{self._bucket}/", {key: FileRef(it, it) for key, it in sources.items()})
        if sources:
            self._walked[top] = tree
        return tree

    def _versions(self, pattern: str) -> dict[str, str]:
        if pattern not in self._answers:
            try:
                self._answers[pattern] = versions(pattern)
            except StoreError as error:
                if isinstance(error, OutageError) and Bucket.any_answered:
                    raise  # nothing is wrong with the settings, and the job can be resumed
                raise MediakinError(
                    f"Cannot read {pattern.rstrip('/*')}. Check its name and the AWS_* variables "
                    f"for keys, region and endpoint. {cause(error)}"
                ) from error
            self._task.input_versions[pattern] = listing_version(self._answers[pattern])
        return self._answers[pattern]


def _key(name: str) -> str:
    key = posixpath.normpath(name).lstrip("/")
    return "" if key == "." else key
