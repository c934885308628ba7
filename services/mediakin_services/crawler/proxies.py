"""The proxy that the environment names for a URL. No message here holds any of its address."""

import socket
from base64 import b64encode
from dataclasses import dataclass, field
from http.client import responses
from ipaddress import ip_address
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import getproxies

from mediakin.errors import MediakinError
from mediakin.settings import ProxySettings, from_environment
from mediakin_services.crawler.deadlines import TimedResponse

LOGIN_WANTED = 407


class ProxyError(Exception):
    def __init__(self, reason: str, *, retry: bool = False) -> None:
        super().__init__(reason)
        self.retry = retry


@dataclass(frozen=True)
class Proxy:
    variable: str  # that names it
    is_trusted: bool  # to keep requests from private addresses
    address: tuple[str, int] = field(repr=False)
    headers: dict[str, str] = field(repr=False)

    def connect(self, seconds: float) -> socket.socket:
        """The user chose its address, so that may be private."""
        try:
            return socket.create_connection(self.address, seconds)
        except (OSError, UnicodeError) as error:
            detail = getattr(error, "strerror", None) or type(error).__name__
            reason = f"the proxy in {self.variable} cannot be reached ({detail})"
            raise ProxyError(reason, retry=True) from None

    def tunnel(self, host: str, port: int, seconds: float, advice: str = "") -> socket.socket:
        """A connection to `host`. The `advice` goes with a refusal."""
        target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        fields = (f"{name}: {value}" for name, value in ({"Host": target} | self.headers).items())
        sock = self.connect(seconds)
        try:
            sock.sendall("\r\n".join([f"CONNECT {target} HTTP/1.1", *fields, "", ""]).encode())
            with TimedResponse(sock, method="CONNECT") as answer:
                answer.begin()
            if answer.status >= 300:
                raise self.refusal(answer.status, advice)
        except BaseException:
            sock.close()
            raise
        sock.settimeout(seconds)
        return sock

    def refusal(self, status: int, advice: str = "") -> ProxyError:
        reason = f"the proxy in {self.variable} answered {status} {responses.get(status, '')}"
        if status in (LOGIN_WANTED, 401):  # Tinyproxy's answer to a wrong one
            advice = ": give its login there, as in http://USER:PASSWORD@HOST:PORT"
        return ProxyError(reason.rstrip() + advice * (status < 500), retry=status >= 500)


def proxy_for(url: str) -> Proxy | None:
    """Never for this machine's own names, which mean another machine to a proxy."""
    parts = urlsplit(url)
    if not (setting := getproxies().get(parts.scheme)) or _is_loopback(str(parts.hostname)):
        return None
    # Imported late, as most crawls have no proxy. Unlike urllib, it reads networks in NO_PROXY.
    from requests.utils import should_bypass_proxies

    if should_bypass_proxies(url, no_proxy=None):
        return None
    return _parse(setting, variable=f"{parts.scheme.upper()}_PROXY")


def _parse(setting: str, variable: str) -> Proxy:
    invalid = MediakinError(
        f"{variable} must be like http://USER:PASSWORD@HOST:PORT, with the login percent-encoded. "
        "A crawl cannot use an https:// or SOCKS proxy."
    )
    try:
        parts = urlsplit(setting.strip() if "://" in setting else f"http://{setting.strip()}")
        port = parts.port or 80
    except ValueError:
        raise invalid from None  # its message may quote the password
    rest = parts.path.strip("/") + parts.query + parts.fragment
    if parts.scheme != "http" or not parts.hostname or rest:
        raise invalid
    headers = {}
    if parts.username:
        login = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
        headers["Proxy-Authorization"] = f"Basic {b64encode(login).decode()}"
    is_trusted = from_environment(ProxySettings).trust_proxy
    return Proxy(variable, is_trusted, (parts.hostname, port), headers)


def _is_loopback(host: str) -> bool:
    try:
        ip = ip_address(host)
    except ValueError:
        return f".{host.rstrip('.')}".endswith(".localhost")
    return ip.is_loopback or ip.is_unspecified
