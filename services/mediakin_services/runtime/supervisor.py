"""`mediakin up`: Redis, the workers, the gateway and Flower on this machine."""

import logging
import secrets
import socket
import time
from collections.abc import Callable
from typing import NoReturn

from mediakin.errors import MediakinError
from mediakin.pipeline.plan import SERVICES
from mediakin_services.runtime.ledger import Ledger
from mediakin_services.runtime.processes import (
    LOOPBACK,
    Supervised,
    flower_process,
    mediakin_process,
    redis_process,
)
from mediakin_services.runtime.settings import RuntimeSettings

log = logging.getLogger(__name__)

_START_SECONDS = 120
_RESTART_SECONDS = 1


class Supervisor:
    def __init__(self, gateway_port: int, flower_port: int, processes: int) -> None:
        self.gateway_port = _free_port(gateway_port, "--port")
        self.flower_port = _free_port(flower_port, "--flower-port")
        self.redis_port = _free_port(0, "")
        self.flower_password = secrets.token_hex(12)
        redis_password = secrets.token_hex(24)
        url = f"redis://:{redis_password}@{LOOPBACK}:{self.redis_port}/0"
        self._ledger = Ledger(url, RuntimeSettings().lease_seconds)
        self._redis = redis_process(self.redis_port, redis_password)
        # One worker for all that computes, so that there is a process per core, not per service
        # and core. A crawl mostly waits, and must not keep a core idle.
        computing = [service for service in SERVICES if service != "crawler"]
        size = ("--workers", processes)
        flower = {"MEDIAKIN_FLOWER_URL": f"http://{LOOPBACK}:{self.flower_port}"}
        self._clients = [
            mediakin_process("The gateway", ["serve", "--port", self.gateway_port], url, **flower),
            mediakin_process("The worker", ["worker", *computing, *size], url),
            mediakin_process("The crawler", ["worker", "crawler", *size], url),
            flower_process(self.flower_port, self.flower_password, url),
        ]

    def start(self) -> None:
        """Return when every process answers."""
        self._redis.start()
        self._wait_for(lambda: _listens(self.redis_port), [self._redis])
        for process in self._clients:
            process.start()
        self._wait_for(self._is_ready, [self._redis, *self._clients])

    def keep_running(self) -> NoReturn:
        while True:
            time.sleep(_RESTART_SECONDS)
            for process in (self._redis, *self._clients):
                if not process.running:
                    log.warning("%s has ended. Starting it again.", process.name)
                    process.start()

    def close(self) -> None:
        for process in self._clients:
            process.ask_to_stop()
        for process in (*self._clients, self._redis):
            process.stop()

    def _is_ready(self) -> bool:
        served = {service for offer in self._ledger.offers() for service in offer.services}
        return served == set(SERVICES) and all(map(_listens, (self.gateway_port, self.flower_port)))

    @staticmethod
    def _wait_for(condition: Callable[[], bool], supervised: list[Supervised]) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while True:
            for process in supervised:
                if not process.running:
                    raise MediakinError(f"{process.name} could not start: see its message above.")
            if condition():
                return
            if time.monotonic() > deadline:
                raise MediakinError(f"The services did not answer within {_START_SECONDS} seconds.")
            time.sleep(0.05)


def _free_port(port: int, option: str) -> int:
    """The port itself, or for 0 any that is free."""
    try:
        with socket.create_server((LOOPBACK, port)) as server:
            return int(server.getsockname()[1])
    except OSError as error:
        raise MediakinError(
            f"Port {port} is taken or not allowed. Choose another with {option}."
        ) from error


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
