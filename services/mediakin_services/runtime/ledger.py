"""Everything that is kept in Redis. All of it is written again, or made up for, after a loss."""

import uuid
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

import msgspec
import redis
from redis.backoff import NoBackoff
from redis.exceptions import LockError
from redis.retry import Retry

from mediakin.errors import MediakinError
from mediakin_services.runtime.messages import LeaderState, Offer, TaskId, TaskReport

SOCKET_SECONDS = 3
LONGEST_BACKLOG = 10_000

_LEADER = "mediakin:leader"
_NEWS = "mediakin:reports"
_STATE = "mediakin:leader-state"
_WORKERS = "mediakin:workers"


def backlog_key(service: str) -> str:
    """A list as long as the service has units waiting or running: what autoscalers watch."""
    return f"mediakin:backlog:{service}"


def connection_options(broker_url: str) -> dict[str, Any]:
    try:
        return dict(redis.connection.parse_url(broker_url))  # type: ignore[no-untyped-call]
    except ValueError:
        raise MediakinError(
            "MEDIAKIN_BROKER_URL is not a valid address. Percent-encode its password."
        ) from None


class _Envelope(msgspec.Struct):
    """The part of a Celery message that holds its task's id."""

    headers: dict[str, object]


class Ledger:
    """Any method may raise redis.RedisError."""

    def __init__(self, broker_url: str, lease_seconds: float) -> None:
        defaults: dict[str, Any] = {
            "socket_connect_timeout": SOCKET_SECONDS,
            "socket_timeout": SOCKET_SECONDS,
            "retry": Retry(NoBackoff(), 1),  # for a connection to a server since restarted
        }
        pool = redis.ConnectionPool(**defaults | connection_options(broker_url))
        self._redis = redis.Redis.from_pool(pool)
        self._lease = round(lease_seconds * 1000)
        self._name = uuid.uuid4().hex
        self._leadership = self._redis.lock(_LEADER, lease_seconds, thread_local=False)

    def ping(self) -> None:
        self._redis.ping()

    # Workers

    def claim(self, task_id: TaskId) -> bool:
        """Take the unit's lease, unless a worker holds it."""
        return bool(self._redis.set(_lease_key(task_id), self._name, px=self._lease, nx=True))

    def heartbeat(self, offer: Offer | None, task_ids: Iterable[TaskId]) -> None:
        """Renew this worker's leases and its offer. None withdraws the offer."""
        with self._redis.pipeline() as batch:
            for task_id in task_ids:
                batch.set(_lease_key(task_id), self._name, px=self._lease)
            if offer:
                batch.set(f"{_WORKERS}:{self._name}", msgspec.json.encode(offer), px=self._lease)
                batch.sadd(_WORKERS, f"{_WORKERS}:{self._name}")
            else:
                batch.delete(f"{_WORKERS}:{self._name}")
            batch.execute()

    def report(self, report: TaskReport) -> None:
        """Give up the lease and say why, in one step."""
        with self._redis.pipeline() as batch:
            batch.delete(_lease_key(report.task_id))
            batch.rpush(_NEWS, msgspec.json.encode(report))
            batch.execute()

    # Gateways

    def lead(self) -> bool:
        """Become or stay the one gateway that hands out units."""
        with suppress(LockError):
            return bool(self._leadership.reacquire())
        return bool(self._leadership.acquire(blocking=False))

    def resign(self) -> None:
        with suppress(LockError):
            self._leadership.release()

    def wake_leader(self) -> None:
        self._redis.rpush(_NEWS, b"null")

    def news(self, timeout: float) -> list[TaskReport | None]:
        """Wait for reports. None stands for a change in the registry."""
        first = []
        if timeout > 0:
            # Redis would read a timeout that rounds to 0 as "for ever".
            if not (popped := self._redis.blpop([_NEWS], max(timeout, 0.01))):
                return []
            first = [popped[1]]
        with self._redis.pipeline() as batch:
            batch.lrange(_NEWS, 0, -1)
            batch.delete(_NEWS)
            rest, _ = batch.execute()
        return [msgspec.json.decode(message, type=TaskReport | None) for message in first + rest]

    def offers(self) -> list[Offer]:
        keys = list(self._redis.smembers(_WORKERS))
        offers = dict(zip(keys, self._redis.mget(keys) if keys else (), strict=True))
        if expired := [key for key in keys if not offers[key]]:
            self._redis.srem(_WORKERS, *expired)
        return [msgspec.json.decode(offer, type=Offer) for offer in offers.values() if offer]

    def queued(self, services: Iterable[str]) -> set[object]:
        """The ids of the tasks that wait in these queues."""
        return {
            msgspec.json.decode(message, type=_Envelope).headers.get("id")
            for service in services
            for message in self._redis.lrange(service, 0, -1)
        }

    def leased(self, task_ids: Collection[TaskId]) -> set[TaskId]:
        holders = (
            self._redis.mget([_lease_key(task_id) for task_id in task_ids]) if task_ids else []
        )
        return {task_id for task_id, holder in zip(task_ids, holders, strict=True) if holder}

    def publish(self, state: LeaderState) -> None:
        with self._redis.pipeline() as batch:
            batch.set(_STATE, msgspec.json.encode(state))
            for load in state.loads:
                batch.delete(backlog_key(load.service))
                if length := min(load.waiting + load.running, LONGEST_BACKLOG):
                    batch.rpush(backlog_key(load.service), *[b""] * length)
            batch.execute()

    def state(self) -> LeaderState:
        return msgspec.json.decode(self._redis.get(_STATE) or b"{}", type=LeaderState)


def _lease_key(task_id: TaskId) -> str:
    return f"mediakin:lease:{task_id}"
