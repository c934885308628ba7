"""Changing some files of a finished result together. Writers wait their turn."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from weakref import WeakValueDictionary

import msgspec

from mediakin.result.folder import OutputFolder
from mediakin.result.paths import UNFINISHED
from mediakin.storage.lease import Lease, LeaseLostError
from mediakin.storage.s3 import patiently
from mediakin.storage.store import Overlay, Store

# A process's threads queue here, by result, so that only one of them polls for its lock.
_queues: "WeakValueDictionary[str, threading.Lock]" = WeakValueDictionary()
_finding = threading.Lock()
# After a draft's name: tells its author that it was committed, and that another has seen to it.
_COMPLETED = ".completed"


class _Commit(msgspec.Struct):
    """What a revision in a bucket does, so that the next holder of the lease can complete it."""

    draft: str
    replaces: dict[str, str | None]  # the version of each key that it changes


@contextmanager
def revising(store: Store) -> Iterator[Store]:
    """The result, locked. What is written to it or deleted takes effect when the block ends."""
    with _finding:
        queue = _queues.setdefault(store.location, threading.Lock())
    with queue, _in_folder(store) if store.folder else _in_bucket(store) as revised:
        yield revised


@contextmanager
def _in_folder(store: Store) -> Iterator[Store]:
    draft = store / UNFINISHED / "draft"
    assert store.folder
    assert draft.folder
    with (folder := OutputFolder(store.folder)).claimed():
        draft.clear()
        yield (revised := Overlay(store, draft))
        if revised.changed:
            folder.patch(draft.folder, revised.changed.difference(draft.keys()))


@contextmanager
def _in_bucket(store: Store) -> Iterator[Store]:
    """A bucket has no rename, so one conditional write of the lease's note commits."""
    lease, name = Lease(store / UNFINISHED, "lease"), secrets.token_hex(8)
    with lease.held():
        _complete_inherited(store, lease)
        draft = store / UNFINISHED / name
        try:
            yield (revised := Overlay(store, draft))
        except BaseException:
            draft.clear()
            raise
        if revised.changed:
            commit = _Commit(name, {key: store.version(key) for key in sorted(revised.changed)})
            # An error from here on would make the caller repeat a change that may have been made.
            with patiently():
                _commit(store, lease, commit)


def _commit(store: Store, lease: Lease, commit: _Commit) -> None:
    hidden, completed = store / UNFINISHED, commit.draft + _COMPLETED
    if lease.set_note(msgspec.json.encode(commit)):
        _complete(store, lease)
        return
    # The note may have landed with its answer lost, and the lease have passed on since.
    lease.acquire()
    _complete_inherited(store, lease)
    if not hidden.exists(completed):
        (hidden / commit.draft).clear()
        raise LeaseLostError("The store was out of reach, and nothing changed. Try again.")
    hidden.delete(completed)


def _complete_inherited(store: Store, lease: Lease) -> None:
    if lease.note:
        commit = msgspec.json.decode(lease.note, type=_Commit)
        (store / UNFINISHED).write(commit.draft + _COMPLETED, b"")
        _complete(store, lease)


def _complete(store: Store, lease: Lease) -> None:
    """Each write is conditional, so a holder that stalled cannot overwrite a later revision."""
    commit = msgspec.json.decode(lease.note, type=_Commit)
    draft = store / UNFINISHED / commit.draft
    written = set(draft.keys())
    for key, version in commit.replaces.items():
        if key in written:
            # If the draft has gone, the next holder has completed it.
            with suppress(FileNotFoundError), draft.open(key) as content:
                store.write_if(key, content, version)
        elif version and store.version(key) == version and lease.set_note(lease.note):
            store.delete(key)
    if lease.set_note(b""):
        draft.clear()
