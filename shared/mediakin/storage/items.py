"""Opening an item's content, wherever it lies."""

import io
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from mediakin.errors import BadItemError
from mediakin.objects import Item
from mediakin.storage.confined import open_under
from mediakin.storage.store import Store


class WorkStore(Store):
    """A job's `work` store. It knows the job's roots, so no caller can forget to pass them."""

    def __init__(self, store: Store, roots: Callable[[], tuple[str, ...] | None]) -> None:
        super().__init__(store._root, store._prefix)
        self._read_roots = roots  # later, since a job has its uploads before its spec

    @cached_property
    def roots(self) -> list[Path] | None:
        """The folders outside the store that the job may read. None allows any."""
        roots = self._read_roots()
        return None if roots is None else [Path(root).resolve() for root in roots]


def open_item(item: Item, work: Store) -> BinaryIO:
    if item.extent:
        return io.BytesIO(work.read_range(item.key, *item.extent))
    if item.key:
        return work.open(item.key)
    if not item.path:
        return io.BytesIO(item.text.encode())
    roots = work.roots if isinstance(work, WorkStore) else None
    try:
        return Path(item.path).open("rb") if roots is None else open_under(item.path, roots)
    except OSError as error:
        raise BadItemError(f"cannot be opened: {error.strerror}") from error
