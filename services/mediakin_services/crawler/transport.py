"""Kept connections to a host's origins. No .netrc, cookie or redirect comes into play here."""

import os
import socket
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

import certifi
import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import ConnectTimeoutError, NewConnectionError

from mediakin.errors import MediakinError
from mediakin.web.urls import origin
from mediakin_services.crawler.deadlines import TimedResponse
from mediakin_services.crawler.proxies import LOGIN_WANTED
from mediakin_services.crawler.routes import CONNECT_SECONDS, Route


class Transport:
    def __init__(self, private_hosts: tuple[str, ...], connections: int) -> None:
        self._private_hosts = private_hosts
        self._connections = connections
        self._pools: dict[str, tuple[Route, urllib3.HTTPConnectionPool]] = {}  # by origin
        self._lock = threading.Lock()

    def get(self, url: str, headers: Mapping[str, str]) -> urllib3.HTTPResponse:
        """The response to a normalised URL, with its body still unread and never decoded."""
        route, pool = self._pool_for(url)
        proxy = route.forwarder
        response = pool.urlopen(
            "GET",
            url if proxy else url.removeprefix(origin(url)),
            headers={**headers, **proxy.headers} if proxy else headers,
            retries=False,
            redirect=False,
            assert_same_host=False,
            preload_content=False,
            decode_content=False,
        )
        if proxy and response.status == LOGIN_WANTED:
            response.close()
            raise proxy.refusal(response.status)
        return cast(urllib3.HTTPResponse, response)

    def close(self) -> None:
        for _, pool in self._pools.values():
            pool.close()

    def _pool_for(self, url: str) -> tuple[Route, urllib3.HTTPConnectionPool]:
        with self._lock:
            if origin(url) not in self._pools:
                route = Route(url, self._private_hosts)
                kind, trust = (_TlsPool, _authorities()) if route.is_secure else (_Pool, {})
                self._pools[origin(url)] = (
                    route,
                    kind(
                        route.host,
                        route.port,
                        timeout=CONNECT_SECONDS,
                        maxsize=self._connections,
                        route=route,
                        **trust,
                    ),
                )
            return self._pools[origin(url)]


def _authorities() -> dict[str, Any]:
    path = os.environ.get("REQUESTS_CA_BUNDLE") or certifi.where()
    if not Path(path).exists():
        raise MediakinError(f"REQUESTS_CA_BUNDLE names {path}, which does not exist.")
    return {"ca_cert_dir" if Path(path).is_dir() else "ca_certs": path}


class _Connection(HTTPConnection):
    response_class = TimedResponse

    def __init__(self, *args: Any, route: Route, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._route = route

    def _new_conn(self) -> socket.socket:
        try:
            sock = self._route.connect()
        except TimeoutError as error:
            raise ConnectTimeoutError(self, str(error)) from error
        except OSError as error:
            raise NewConnectionError(self, str(error)) from error
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return sock


class _TlsConnection(_Connection, HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Connection


class _TlsPool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _TlsConnection
