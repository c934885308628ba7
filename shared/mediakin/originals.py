"""The files that a result's items were made from, where they can still be had."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import BinaryIO

from obstore.exceptions import BaseError as StoreError

from mediakin.errors import BadItemError
from mediakin.objects import Item, content_digest
from mediakin.pipeline.job import open_item
from mediakin.store import Store


class Originals:
    def __init__(self, stores: Sequence[Store]) -> None:
        """`stores` may hold what was uploaded, unpacked or fetched."""
        self._stores = stores

    def may_have(self, item: Item) -> bool:
        """A quick guess at whether `open` would find it, with nothing read."""
        if item.key:
            return any(store.exists(item.key) for store in self._stores)
        return not item.path or os.path.isfile(item.path)  # noqa: PTH113  never raises

    def open(self, item: Item) -> BinaryIO | None:
        """Only the very content that was clustered: a path may have come to mean another file."""
        for store in self._stores:
            with suppress(OSError, BadItemError, StoreError):
                file = open_item(item, store)
                if content_digest(file) == item.digest:
                    file.seek(0)
                    return file
                file.close()
        return None
