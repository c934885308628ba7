"""Changing how a finished result is shown, without a rerun."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from mediakin.errors import MediakinError
from mediakin.explorer.report import render_report
from mediakin.result.folder import OutputFolder
from mediakin.result.reader import Result
from mediakin.result.view import write_view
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


def take_level(store: Store, level: int) -> None:
    with revising(store) as draft:
        result = Result(store)
        if not 0 <= level < len(result.hierarchy):
            last = len(result.hierarchy) - 1
            raise MediakinError(f"There is no level {level}. The levels are 0 to {last}.")
        info = msgspec.structs.replace(result.info, level=level)
        write_view(result.collection, draft, result.hierarchy, info)
        draft.write("report.html", render_report(Result(store, draft)).encode())
