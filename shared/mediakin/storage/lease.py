"""A lock in a bucket, made of conditional writes. It passes on if its holder falls silent."""

import random
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec
from obstore.exceptions import BaseError as StoreError

from mediakin.storage.store import Store

# Timed by whoever waits, so the machines' clocks need not agree.
SILENCE_SECONDS = 20.0
_LONGEST_PAUSE = 0.25


class _State(msgspec.Struct):
    held: bool = False
    note: bytes = b""
    nonce: str = ""  # a version is a digest of the content, so no content may come twice


class Lease:
    """Its `note` outlives the holder: it tells the next one what was left to do."""

    def __init__(self, store: Store, key: str) -> None:
        self._store, self._key = store, key
        self._version: str | None = None
        self._writing = threading.RLock()
        self.note = b""

    @contextmanager
    def held(self) -> Iterator[None]:
        self._acquire()
        ended = threading.Event()
        renewer = threading.Thread(target=self._renew, args=(ended,), daemon=True)
        renewer.start()
        try:
            yield
        finally:
            ended.set()
            renewer.join()
            with suppress(OSError, StoreError):  # then it expires
                self._write(self.note, held=False)

    def set_note(self, note: bytes) -> bool:
        """False if the lease has passed to another."""
        return self._write(note)

    def _acquire(self) -> None:
        since, pause = time.monotonic(), 0.01
        while True:
            content, version = self._read()
            state = msgspec.json.decode(content, type=_State)
            if version != self._version:
                self._version, since = version, time.monotonic()
            is_free = not state.held or time.monotonic() - since > SILENCE_SECONDS
            if is_free and self._write(state.note):
                return
            time.sleep(random.uniform(0, pause := min(2 * pause, _LONGEST_PAUSE)))

    def _renew(self, ended: threading.Event) -> None:
        while not ended.wait(SILENCE_SECONDS / 5):
            with self._writing, suppress(OSError, StoreError):
                self._write(self.note)

    def _write(self, note: bytes, held: bool = True) -> bool:
        content = msgspec.json.encode(_State(held, note, secrets.token_hex(16)))
        with self._writing:
            version = self._store.write_if(self._key, content, self._version)
            # A request whose answer was lost is sent again, and then fails against itself.
            if not version and (found := self._read())[0] == content:
                version = found[1]
            if version:
                self._version, self.note = version, note
            return bool(version)

    def _read(self) -> tuple[bytes, str | None]:
        try:
            return self._store.read_versioned(self._key)
        except FileNotFoundError:
            return b"{}", None
