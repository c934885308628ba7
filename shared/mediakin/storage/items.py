"""Opening an item's content, wherever it lies."""

import io
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from mediakin.errors import BadItemError
from mediakin.objects import Item
from mediakin.storage.buckets import open_object, refuse_outside
from mediakin.storage.confined import open_under
from mediakin.storage.store import S3, Store


class WorkStore(Store):
    """A job's `work` store. It knows the job's roots, so no caller can forget to pass them."""

    def __init__(self, store: Store, roots: Callable[[], tuple[str, ...] | None]) -> None:
        super().__init__(store._root, store._prefix)
        self._read_roots = roots  # later, since a job has its uploads before its spec

    @cached_property
    def roots(self) -> list[Path] | None:
        """The folders outside the store that the job may read. None allows any."""
        if (roots := self._read_roots()) is None:
            return None
        return [Path(root).resolve() for root in roots if not root.startswith(S3)]

    @cached_property
    def buckets(self) -> list[str] | None:
        """Likewise, the prefixes in S3."""
        roots = self._read_roots()
        return None if roots is None else [root for root in roots if root.startswith(S3)]


def open_item(item: Item, work: Store) -> BinaryIO:
    if item.extent:
        return io.BytesIO(work.read_range(item.key, *item.extent))
    if item.key:
        return work.open(item.key)
    if not item.path:
        return io.BytesIO(item.text.encode())
    if item.path.startswith(S3):
        refuse_outside(item.path, work.buckets if isinstance(work, WorkStore) else None)
        return open_object(item.path)
    roots = work.roots if isinstance(work, WorkStore) else None
    try:
        return Path(item.path).open("rb") if roots is None else open_under(item.path, roots)
    except OSError as error:
        raise BadItemError(f"cannot be opened: {error.strerror}") from error
