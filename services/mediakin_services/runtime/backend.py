"""The gateway's backend when there is a broker. Of several gateways, one leads at a time."""

import logging
import threading
import time
from contextlib import suppress

from kombu.exceptions import OperationalError
from redis import RedisError

from mediakin.errors import MediakinError
from mediakin.pipeline.plan import StageProgress
from mediakin.settings import from_environment
from mediakin_services.jobs.backend import ServiceLoad
from mediakin_services.jobs.metrics import Metrics
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.settings import ServiceSettings
from mediakin_services.jobs.storage import STORE_ERRORS
from mediakin_services.runtime.app import celery_app
from mediakin_services.runtime.dispatcher import Dispatcher
from mediakin_services.runtime.ledger import SOCKET_SECONDS, Ledger
from mediakin_services.runtime.messages import LeaderState
from mediakin_services.runtime.settings import RuntimeSettings, broker_url

log = logging.getLogger(__name__)

_OUTAGES = (RedisError, OperationalError, *STORE_ERRORS)


class CeleryBackend:
    def __init__(self, settings: ServiceSettings, registry: Registry) -> None:
        self._timing = from_environment(RuntimeSettings)
        self._registry = registry
        self._app = celery_app(broker_url(settings))
        self._ledger = Ledger(broker_url(settings), self._timing.lease_seconds)
        self._metrics = Metrics()
        self._dispatcher: Dispatcher | None = None  # while leading
        self._state = LeaderState()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="dispatcher", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self.wake()
        self._thread.join(SOCKET_SECONDS)
        with suppress(RedisError):
            self._ledger.resign()

    def wake(self) -> None:
        with suppress(RedisError):  # the leader also looks regularly
            self._ledger.wake_leader()

    def progress(self, job_id: str) -> list[StageProgress]:
        if dispatcher := self._dispatcher:
            return dispatcher.jobs.progress(job_id).stages
        return self._state.stages.get(job_id, [])

    def waiting_for(self, job_id: str) -> list[str]:
        state = self._state
        unserved = {load.service for load in state.loads if not load.workers}
        return [service for service in state.needs.get(job_id, ()) if service in unserved]

    def services(self) -> list[ServiceLoad]:
        return self._state.loads

    def check_ready(self) -> None:
        try:
            self._ledger.ping()
        except RedisError as error:
            raise MediakinError(
                f"Redis cannot be used ({type(error).__name__}). Jobs wait until it can."
            ) from error

    def metrics(self) -> bytes:
        return self._metrics.render(self.services())

    def _run(self) -> None:
        trouble = ""
        while not self._stopping.is_set():
            try:
                self._beat()
                if trouble:
                    log.info("Jobs can move again.")
                trouble = ""
            except Exception as error:
                if str(error) != trouble:
                    expected = isinstance(error, _OUTAGES)
                    log.error("Jobs cannot move: %s", error, exc_info=not expected)
                trouble = str(error)
                self._stopping.wait(self._timing.heartbeat_seconds)

    def _beat(self) -> None:
        """One heartbeat's worth of leading or following."""
        if not self._ledger.lead():
            self._dispatcher = None
            self._state = self._ledger.state()
            self._stopping.wait(self._timing.heartbeat_seconds)
            return
        if not self._dispatcher:
            log.info("This gateway now hands out the units.")
            patience = 3 * self._timing.heartbeat_seconds
            self._dispatcher = Dispatcher(
                self._registry, self._app, self._ledger, self._metrics, patience
            )
        dispatcher = self._dispatcher
        pause = dispatcher.jobs.keep_up()
        dispatcher.reconcile()
        dispatcher.send()
        self._state = dispatcher.state()
        self._ledger.publish(self._state)

        end = time.monotonic() + self._timing.heartbeat_seconds
        while (left := end - time.monotonic()) > 0 and not self._stopping.is_set():
            for report in self._ledger.news(min(left, pause)):
                if report:
                    dispatcher.receive(report)
                else:
                    dispatcher.jobs.outdate()
            dispatcher.send()  # no worker should idle while the store is read
            pause = dispatcher.jobs.keep_up()
            dispatcher.send()
