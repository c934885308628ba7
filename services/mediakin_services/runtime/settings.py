"""Settings of the Celery backend and its workers. Each field is a MEDIAKIN_* variable."""

from typing import Annotated

import msgspec

from mediakin.errors import MediakinError
from mediakin_services.jobs.settings import ServiceSettings


class RuntimeSettings(msgspec.Struct, frozen=True):
    # How long a worker or the leading gateway may be silent before its work goes to another.
    lease_seconds: Annotated[float, msgspec.Meta(ge=1, le=3600)] = 10

    @property
    def heartbeat_seconds(self) -> float:
        return min(1, self.lease_seconds / 5)


def broker_url(settings: ServiceSettings) -> str:
    # The message leaves the value out, since it may hold a password.
    if not settings.broker_url or not settings.broker_url.startswith(("redis://", "rediss://")):
        raise MediakinError(
            "Set MEDIAKIN_BROKER_URL to a Redis address, such as redis://:PASSWORD@HOST:6379/0, "
            "or let `mediakin up` start everything."
        )
    return settings.broker_url
