"""Settings of the Celery backend and its workers. Each field is a MEDIAKIN_* variable."""

from typing import Annotated

import msgspec

from mediakin.errors import MediakinError
from mediakin_services.jobs.settings import ServiceSettings
from mediakin_services.runtime.joining import BrokerFile


class RuntimeSettings(msgspec.Struct, frozen=True):
    # How long a worker or the leading gateway may be silent before its work goes to another.
    lease_seconds: Annotated[float, msgspec.Meta(ge=1, le=3600)] = 10
    # How long a stopping worker lets its units go on. `docker stop` and `up` kill it after 10.
    drain_seconds: Annotated[float, msgspec.Meta(ge=0)] = 5

    @property
    def heartbeat_seconds(self) -> float:
        return min(1, self.lease_seconds / 5)


def broker_url(settings: ServiceSettings) -> str:
    """MEDIAKIN_BROKER_URL, or else that of the `mediakin up` that serves the same store."""
    url = settings.broker_url or BrokerFile(settings.store).live_url()
    # The message leaves the value out, since it may hold a password.
    if not url or not url.startswith(("redis://", "rediss://")):
        raise MediakinError(
            "Set MEDIAKIN_BROKER_URL to a Redis address, such as redis://:PASSWORD@HOST:6379/0, "
            "or first start `mediakin up` with the same MEDIAKIN_STORE."
        )
    return url
