"""The files that a result's items were made from, where they can still be had."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import BinaryIO

from msgspec.structs import replace
from obstore.exceptions import BaseError as StoreError

from mediakin.collection import Collection
from mediakin.errors import BadItemError
from mediakin.medium import EMBEDDINGS
from mediakin.objects import Item, MediaObject, content_digest
from mediakin.storage.items import open_item
from mediakin.storage.s3 import OutageError
from mediakin.storage.store import S3, Store

Digest = Callable[[BinaryIO], str]


def keep_originals(objects: Iterable[MediaObject], work: Store, collection: Collection) -> None:
    """Store in the result what the user has no file of, since `work` does not go with it."""
    items = (item for member in objects for item in member.items)
    for digest, item in {item.digest: item for item in items if _has_no_file(item)}.items():
        folder, _, name = item.key.rpartition("/")
        if name == digest:
            (work / folder).copy(digest, collection.originals)  # on a disk, this takes no space
        else:
            with open_item(item, work) as content:
                collection.originals.write(digest, content)


def _has_no_file(item: Item) -> bool:
    is_copy = item.key.startswith("uploads/") or item.key == f"copies/{item.digest}"
    return bool(item.key) and not is_copy and item.medium not in EMBEDDINGS  # those are features


def open_unchanged(item: Item, store: Store, digest: Digest = content_digest) -> BinaryIO | None:
    """Only the very content that was clustered: a path may have come to mean another file."""
    try:
        file = open_item(item, store)
        if digest(file) == item.digest:
            file.seek(0)
            return file
        file.close()
    except OutageError:
        raise  # which says nothing of the file
    except (OSError, BadItemError, StoreError):
        pass
    return None


class Originals:
    def __init__(self, collection: Collection, work_stores: Sequence[Store] = ()) -> None:
        """`work_stores` are those of the jobs that made the collection, with their uploads."""
        self._kept = collection.originals
        self._work_stores = work_stores

    def may_have(self, item: Item) -> bool:
        """A quick guess at whether `open` would find it, with nothing read."""
        if item.key:
            return any(store.exists(there.key) for there, store in self._places(item))
        if not item.path or item.path.startswith(S3):
            return True
        if os.path.isfile(item.path):  # noqa: PTH113  never raises
            for _, store in self._places(item):
                with suppress(BadItemError), open_item(item, store):
                    return True
        return False

    def open(self, item: Item, digest: Digest = content_digest) -> BinaryIO | None:
        files = (open_unchanged(there, store, digest) for there, store in self._places(item))
        return next(filter(None, files), None)

    def _places(self, item: Item) -> list[tuple[Item, Store]]:
        if not item.key:
            # It is in no store, but a job's store knows which paths that job may read.
            return [(item, store) for store in self._work_stores or [self._kept]]
        # A result may come from anyone, so its digests are not trusted to be plain names.
        if not item.digest.isalnum():
            return []
        kept = replace(item, key=item.digest, extent=None)
        return [(kept, self._kept), *((item, work) for work in self._work_stores)]
