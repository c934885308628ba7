"""When each job was last used, as every gateway on the store sees it.

A use is stored as lasting a short while. Further uses within that while need no write, and none is
lost when a gateway is killed.
"""

import logging
from datetime import UTC, datetime, timedelta

import msgspec

from mediakin.storage.store import Store
from mediakin_services.jobs.states import States
from mediakin_services.jobs.storage import STORE_ERRORS

log = logging.getLogger(__name__)

_KEY = "used-until"
_NEVER = datetime.min.replace(tzinfo=UTC)
# Covers the many requests of one page, and is nothing beside a retention of days.
_LONGEST_USE = timedelta(seconds=5)


class Uses:
    def __init__(self, jobs: Store, states: States, retention: timedelta | None) -> None:
        self._jobs, self._states = jobs, states
        self._lasts = min(_LONGEST_USE, retention / 4) if retention else _LONGEST_USE
        self._until: dict[str, datetime] = {}

    def is_noted(self, job_id: str) -> bool:
        """Whether a use at this moment is stored already."""
        return datetime.now(UTC) < self._until.get(job_id, _NEVER)

    def note(self, job_id: str) -> None:
        """Also without a retention, since another gateway or the next start may have one."""
        try:
            if not self.is_noted(job_id) and self._states.exists(job_id):
                self._until[job_id] = until = datetime.now(UTC) + self._lasts
                (self._jobs / job_id).write_json(_KEY, until)
        except STORE_ERRORS as error:  # a result can be read on a full disk
            log.warning("job=%s is in use, but the store cannot say so: %s", job_id, error)

    def last(self, job_id: str) -> datetime:
        try:
            stored = (self._jobs / job_id).read_json(_KEY, datetime)
        except FileNotFoundError:
            stored = _NEVER
        except msgspec.DecodeError:  # a power cut emptied it, so the job was in use then
            self.note(job_id)
            stored = _NEVER
        return max(stored, self._until.get(job_id, _NEVER))

    def forget(self, job_id: str) -> None:
        self._until.pop(job_id, None)
