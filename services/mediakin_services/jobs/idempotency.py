"""Keys under which a request may be sent again without starting a second job."""

import hashlib
from contextlib import suppress

import msgspec

from mediakin.storage.store import Store
from mediakin_services.jobs.storage import remove


class KeyUse(msgspec.Struct, frozen=True):
    job_id: str
    fingerprint: str  # of the request


class IdempotencyKeys:
    def __init__(self, store: Store) -> None:
        self._uses = store / "idempotency"

    def find(self, key: str) -> KeyUse | None:
        return self._use(_digest(key))

    def remember(self, key: str, use: KeyUse, job_store: Store) -> None:
        job_store.write("idempotency-key", _digest(key).encode())
        (self._uses / _digest(key)).write_json("use", use)

    def forget(self, job_id: str, job_store: Store) -> None:
        with suppress(FileNotFoundError):
            digest = job_store.read("idempotency-key").decode()
            if digest and (use := self._use(digest)) and use.job_id == job_id:
                remove(self._uses / digest)

    def _use(self, digest: str) -> KeyUse | None:
        try:
            return (self._uses / digest).read_json("use", KeyUse)
        except (FileNotFoundError, msgspec.DecodeError):  # a power cut can leave it empty
            return None


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
