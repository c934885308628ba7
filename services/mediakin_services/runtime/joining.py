"""Where `mediakin up` keeps the address of its Redis, so that other workers can join it."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import filelock

from mediakin.errors import MediakinError
from mediakin.storage.store import Store
from mediakin_services.jobs.settings import data_folder

_LOCK_SECONDS = 1  # longer than a worker holds the lock to see whether it is free


class BrokerFile:
    """One for each store, so that a worker never takes units whose jobs it cannot find."""

    def __init__(self, store_root: str) -> None:
        store = Store(store_root)
        place = store.folder.resolve().as_uri() if store.folder else store.location
        # Not in the store, which other hosts can read.
        self.path = data_folder() / f"broker-{hashlib.sha256(place.encode()).hexdigest()[:8]}"
        self._lock = filelock.FileLock(self.path.with_suffix(".lock"))

    @contextmanager
    def held(self) -> Iterator[None]:
        """For as long as `up` runs."""
        with ExitStack() as stack:
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(self._lock.acquire(_LOCK_SECONDS))
                self.path.touch(mode=0o600)
            except filelock.Timeout:
                raise MediakinError(
                    "Another `mediakin up` serves this MEDIAKIN_STORE. "
                    "Add workers to it with `mediakin worker`."
                ) from None
            except OSError as error:
                raise MediakinError(f"Cannot write {self.path}: {error.strerror}.") from error
            yield

    def read(self) -> str:
        return self.path.read_text(encoding="utf-8").strip()

    def write(self, url: str) -> None:
        self.path.write_text(f"{url}\n", encoding="utf-8")

    def live_url(self) -> str | None:
        """None unless `up` runs."""
        if not self.path.exists():
            return None
        try:
            with self._lock.acquire(blocking=False):
                return None
        except filelock.Timeout:
            return self.read()
