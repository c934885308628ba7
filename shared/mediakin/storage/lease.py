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


class LeaseLostError(StoreError):
    """The holder was cut off from the store, and has changed nothing. It may try again."""


class _State(msgspec.Struct):
    held: bool = False
    note: bytes = b""
    nonce: str = ""  # a version is a digest of the content, so no content may come twice
    writer: str = ""


class Lease:
    """Its `note` outlives the holder: it tells the next one what was left to do."""

    def __init__(self, store: Store, key: str) -> None:
        self._store, self._key = store, key
        self._name = secrets.token_hex(16)
        self._version: str | None = None
        self._writing = threading.RLock()
        self.note = b""

    @contextmanager
    def held(self) -> Iterator[None]:
        self.acquire()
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

    def acquire(self) -> None:
        """For `held`, and within it for a holder that has lost the lease and wants it back."""
        silence, pause = 0.0, 0.01
        with self._writing:
            while True:
                began = time.monotonic()
                state, version = self._read()
                if version != self._version:
                    self._version, silence = version, 0.0
                if (not state.held or silence > SILENCE_SECONDS) and self._write(state.note):
                    return
                time.sleep(random.uniform(0, pause := min(2 * pause, _LONGEST_PAUSE)))
                # A look that was held up by an outage counts little: the holder was cut off too.
                silence += min(time.monotonic() - began, SILENCE_SECONDS / 5)

    def _renew(self, ended: threading.Event) -> None:
        while not ended.wait(SILENCE_SECONDS / 5):
            with self._writing, suppress(OSError, StoreError):
                self._write(self.note)

    def _write(self, note: bytes, held: bool = True) -> bool:
        state = _State(held, note, secrets.token_hex(16), self._name)
        content = msgspec.json.encode(state)
        with self._writing:
            while not (version := self._store.write_if(self._key, content, self._version)):
                # The write that is in the way may be this one or an earlier one, its answer lost.
                found, version = self._read()
                if found == state:
                    break
                if found.writer != self._name or version == self._version:
                    return False
                self._version = version
            self._version, self.note = version, note
            return True

    def _read(self) -> tuple[_State, str | None]:
        try:
            content, version = self._store.read_versioned(self._key)
        except FileNotFoundError:
            return _State(), None
        return msgspec.json.decode(content, type=_State), version
