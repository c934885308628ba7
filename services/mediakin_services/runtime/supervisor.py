"""`mediakin up`: Redis, the workers, the gateway and Flower on this machine."""

import logging
import secrets
import socket
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NoReturn
from urllib.parse import urlsplit

from mediakin.errors import MediakinError
from mediakin.pipeline.plan import SERVICES
from mediakin_services.runtime.ledger import Ledger
from mediakin_services.runtime.processes import (
    LOOPBACK,
    Broker,
    Supervised,
    flower_process,
    mediakin_process,
    redis_process,
)
from mediakin_services.runtime.settings import RuntimeSettings

log = logging.getLogger(__name__)

_START_SECONDS = 120
_RESTART_SECONDS = 1


def worker_sizes(processes: int, scale: Mapping[str, int]) -> dict[tuple[str, ...], int]:
    """The services of each worker, and how many processes it has."""
    # The rest share one worker, so that there is a process per core, not per service and core.
    # A crawl mostly waits, and must not keep a core idle.
    apart = {"crawler": processes, **scale}
    sizes = {tuple(service for service in SERVICES if service not in apart): processes}
    sizes |= {(service,): count for service, count in apart.items()}
    return {services: count for services, count in sizes.items() if services and count}


def choose_broker(host: str, port: int, last_url: str) -> Broker:
    """The last one if it can be had, so that workers that have joined outlast a restart."""
    address = _own_address(host)
    with suppress(ValueError, MediakinError):
        last = urlsplit(last_url)
        if last.hostname == address and last.port and port in (0, last.port) and last.password:
            return Broker(address, _free_port(last.port, "", address), last.password)
    return Broker(address, _free_port(port, "--redis-port", address), secrets.token_hex(24))


class Supervisor:
    def __init__(
        self,
        gateway_port: int,
        flower_port: int,
        flower_password: str,
        broker: Broker,
        sizes: Mapping[tuple[str, ...], int],
    ) -> None:
        self.gateway_port = _free_port(gateway_port, "--port")
        self.flower_port = _free_port(flower_port, "--flower-port")
        self._broker = broker
        self._services = {service for services in sizes for service in services}
        url = broker.url
        self._ledger = Ledger(url, RuntimeSettings().lease_seconds)
        self._redis = redis_process(broker)
        flower = {"MEDIAKIN_FLOWER_URL": f"http://{LOOPBACK}:{self.flower_port}"}
        self._clients = [
            mediakin_process("The gateway", ["serve", "--port", self.gateway_port], url, **flower),
            *(
                mediakin_process(
                    f"The worker for {', '.join(services)}",
                    ["worker", *services, "--workers", count],
                    url,
                )
                for services, count in sizes.items()
            ),
            flower_process(self.flower_port, flower_password, url),
        ]

    def start(self) -> None:
        """Return when every process answers."""
        self._redis.start()
        self._wait_for(lambda: _listens(self._broker.port, self._broker.host), [self._redis])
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
        return served >= self._services and all(
            map(_listens, (self.gateway_port, self.flower_port))
        )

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


def _own_address(host: str) -> str:
    with suppress(OSError, UnicodeError), socket.socket() as probe:
        # That one would listen everywhere, and tell no worker where to go.
        if (address := socket.gethostbyname(host)) != "0.0.0.0":
            probe.bind((address, 0))
            return address
    raise MediakinError(f"--redis-host must name one IPv4 address of this machine, not {host!r}.")


def _free_port(port: int, option: str, host: str = LOOPBACK) -> int:
    """The port itself, or for 0 any that is free."""
    try:
        with socket.create_server((host, port)) as server:
            return int(server.getsockname()[1])
    except OSError as error:
        raise MediakinError(
            f"Port {port} is taken or not allowed. Choose another with {option}."
        ) from error


def _listens(port: int, host: str = LOOPBACK) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0
