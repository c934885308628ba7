"""How a connection reaches an origin: directly or through a proxy, and never at a private address.

A proxy that is given a name resolves it again, and may get another answer than the one that was
checked here. So it is given the checked address, unless the host is allowed or the proxy trusted.
"""

import socket
from urllib.parse import urlsplit

from mediakin.errors import BadItemError
from mediakin.web.addresses import DEFAULT_PORTS, is_listed, is_public
from mediakin_services.crawler.proxies import ProxyError, proxy_for
from mediakin_services.crawler.records import TransientError

CONNECT_SECONDS = 10.0
ADDRESSES_TRIED = 4
_TO_SEND_THE_NAME = (
    "the proxy is given a host's name only if the host is allowed (--allow-host), or with "
    "MEDIAKIN_TRUST_PROXY"
)


class Route:
    def __init__(self, url: str, private_hosts: tuple[str, ...]) -> None:
        parts = urlsplit(url)
        self.host, self.port = str(parts.hostname), parts.port or DEFAULT_PORTS[parts.scheme]
        self.is_secure = parts.scheme == "https"
        self._is_allowed = is_listed(url, private_hosts)
        self._proxy = proxy = proxy_for(url)
        self._by_name = proxy is not None and (self._is_allowed or proxy.is_trusted)
        # The proxy to which requests are handed whole, since many open no tunnel for plain HTTP.
        self.forwarder = proxy if self._by_name and not self.is_secure else None

    def connect(self) -> socket.socket:
        if self._proxy and self._by_name:
            if not self._is_allowed:
                self._checked_addresses()  # what is known here to be private is still refused
            if self.forwarder:
                return self.forwarder.connect(CONNECT_SECONDS)
            return self._proxy.tunnel(self.host, self.port, CONNECT_SECONDS)
        if not (addresses := self._checked_addresses()):
            advice = f", and {_TO_SEND_THE_NAME}" if self._proxy else ": check its spelling"
            raise TransientError(f"the host name {self.host} was not found{advice}")
        for address in addresses[:ADDRESSES_TRIED]:
            try:
                return self._connect_to(address)
            except (OSError, ProxyError) as error:
                if isinstance(error, ProxyError) and not error.retry:
                    raise
                failure = error
        raise failure

    def _connect_to(self, address: str) -> socket.socket:
        if not self._proxy:
            return socket.create_connection((address, self.port), CONNECT_SECONDS)
        advice = f" to a tunnel to this host's address, and {_TO_SEND_THE_NAME}"
        return self._proxy.tunnel(address, self.port, CONNECT_SECONDS, advice)

    def _checked_addresses(self) -> list[str]:
        """None if the name is unknown. One of them is connected to, so no second answer counts."""
        try:
            found = socket.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            return []
        addresses = [str(entry[4][0]) for entry in found]
        if not (allowed := [each for each in addresses if self._is_allowed or is_public(each)]):
            raise BadItemError(
                f"{self.host} has a private address, which is fetched only if its host is "
                "allowed (--allow-host)"
            )
        return allowed
