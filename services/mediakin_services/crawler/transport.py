"""A requests adapter that checks the address it connects to and bounds a response's time."""

import http.client
import io
import os
import socket
import threading
import time
from collections.abc import Mapping
from typing import Any, cast
from urllib.parse import urlsplit

import urllib3
from requests import PreparedRequest
from requests.adapters import HTTPAdapter
from requests.structures import CaseInsensitiveDict
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import ConnectTimeoutError, NewConnectionError

from mediakin.errors import BadItemError
from mediakin.web.addresses import is_listed, is_public
from mediakin.web.urls import origin
from mediakin_services.crawler.records import TransientError

CONNECT_SECONDS = 10.0
ADDRESSES_TRIED = 4
# A response has this long, and a second more for every 50 kB that it delivers, up to the maximum.
RESPONSE_SECONDS = 30.0
BYTES_PER_EXTRA_SECOND = 50_000
MAX_RESPONSE_SECONDS = 1200.0
MAX_WIRE_BYTES = 3 << 30
CHECK_ADDRESS = "check the address, and that the site is up"


class Transport(HTTPAdapter):
    """Used without a Session, so that no proxy, .netrc or redirect comes into play."""

    def __init__(self, private_hosts: tuple[str, ...], connections: int) -> None:
        super().__init__()
        self._private_hosts = private_hosts
        self._connections = connections
        self._verify = os.environ.get("REQUESTS_CA_BUNDLE") or True
        self._pools: dict[str, urllib3.HTTPConnectionPool] = {}
        self._lock = threading.Lock()

    def get(self, url: str, headers: Mapping[str, str]) -> urllib3.HTTPResponse:
        """The response to a normalised URL, with its body still unread."""
        request = PreparedRequest()
        request.method, request.url, request.headers = "GET", url, CaseInsensitiveDict(headers)
        response = self.send(request, stream=True, timeout=CONNECT_SECONDS, verify=self._verify)
        return cast(urllib3.HTTPResponse, response)

    def get_connection_with_tls_context(
        self, request: PreparedRequest, *_: object, **__: object
    ) -> urllib3.HTTPConnectionPool:
        url = str(request.url)
        with self._lock:
            if origin(url) not in self._pools:
                parts = urlsplit(url)
                self._pools[origin(url)] = (_TlsPool if parts.scheme == "https" else _Pool)(
                    str(parts.hostname),
                    parts.port,
                    maxsize=self._connections,
                    allow_private=is_listed(url, self._private_hosts),
                )
            return self._pools[origin(url)]

    def request_url(self, request: PreparedRequest, proxies: object) -> str:
        url = str(request.url)
        return url.removeprefix(origin(url))

    def build_response(self, req: PreparedRequest, resp: Any) -> Any:
        return resp  # a Response's cookies and headers cost a third of a request's time

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()


class _TimedReader(io.RawIOBase):
    """A timeout bounds one read, which a server defeats by dripping its headers or its body."""

    def __init__(self, sock: socket.socket) -> None:
        self._socket = sock
        self._raw = sock.makefile("rb", buffering=0)
        self._started = time.monotonic()
        self._received = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        earned = RESPONSE_SECONDS + self._received / BYTES_PER_EXTRA_SECOND
        left = self._started + min(earned, MAX_RESPONSE_SECONDS) - time.monotonic()
        if left <= 0 or self._received > MAX_WIRE_BYTES:
            raise TimeoutError
        if self._socket.gettimeout() != (wait := min(left, RESPONSE_SECONDS)):
            self._socket.settimeout(wait)
        count = self._raw.readinto(buffer) or 0
        self._received += count
        return count

    def close(self) -> None:
        self._raw.close()
        super().close()


class _TimedResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        untimed, self.fp = self.fp, io.BufferedReader(_TimedReader(sock), 1 << 16)
        untimed.close()


class _Connection(HTTPConnection):
    response_class = _TimedResponse

    def __init__(self, *args: Any, allow_private: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._allow_private = allow_private

    def _new_conn(self) -> socket.socket:
        """Resolve once and connect to what was checked, so a second answer cannot differ."""
        try:
            found = socket.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise TransientError(
                f"the host name {self.host} was not found: check its spelling"
            ) from error
        addresses = [str(entry[4][0]) for entry in found]
        allowed = [address for address in addresses if self._allow_private or is_public(address)]
        if not allowed:
            raise BadItemError(
                f"{self.host} has a private address, which is fetched only if its host is "
                "allowed (--allow-host)"
            )
        for address in allowed[:ADDRESSES_TRIED]:
            try:
                sock = socket.create_connection((address, self.port), CONNECT_SECONDS)
            except OSError as error:
                failure = error
            else:
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return sock
        if isinstance(failure, TimeoutError):
            raise ConnectTimeoutError(self, str(failure)) from failure
        raise NewConnectionError(self, str(failure)) from failure


class _TlsConnection(_Connection, HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Connection


class _TlsPool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _TlsConnection
