"""Replacing some files of a finished result, together."""

from collections.abc import Iterator
from contextlib import contextmanager

from mediakin.result.folder import OutputFolder
from mediakin.store import Store


@contextmanager
def revising(store: Store) -> Iterator[Store]:
    """A place for changed files, which replace the result's own together when the block ends."""
    if store.folder is None:
        yield store  # a bucket has no rename; the next revision mends one that was cut short
        return
    folder = OutputFolder(store.folder)
    with folder.claimed(), folder.patching() as draft:
        yield Store(draft)
