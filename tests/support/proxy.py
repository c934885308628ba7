"""An HTTP proxy on loopback. Whatever it is asked for, it connects only to the given ports."""

import select
import socket
import socketserver
from base64 import b64encode
from contextlib import suppress
from http.client import parse_headers
from urllib.parse import urlsplit

from tests.support.site import Site


class Proxy(Site):
    """`ports` maps a host, as it is asked for, to a port on loopback. Others get a 403."""

    def __init__(self, ports=None, login=""):
        super().__init__()
        self.RequestHandlerClass = _Relay
        self.ports = dict(ports or {})
        self.credentials = f"Basic {b64encode(login.encode()).decode()}" if login else None
        self.asked = set()  # methods and hosts


class _Relay(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(OSError):
            if line := self.rfile.readline().decode():
                self._answer(*line.split()[:2], parse_headers(self.rfile))

    def _answer(self, method, target, headers):
        proxy, url = self.server, urlsplit(target if method == "GET" else f"//{target}")
        proxy.asked.add((method, url.hostname))
        if (given := headers["Proxy-Authorization"]) != proxy.credentials:
            self.wfile.write(f"HTTP/1.1 407 Not {given}\r\nContent-Length: 0\r\n\r\n".encode())
        elif url.hostname not in proxy.ports:
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
        else:
            with socket.create_connection(("127.0.0.1", proxy.ports[url.hostname])) as site:
                if method == "CONNECT":
                    self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
                    _tunnel(self.connection, site)
                else:
                    del headers["Proxy-Authorization"]
                    self._forward(site, url.path, headers)

    def _forward(self, site, path, headers):
        fields = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        site.sendall(f"GET {path} HTTP/1.1\r\n{fields}Connection: close\r\n\r\n".encode())
        with site.makefile("rb") as answer:
            self.wfile.write(answer.readline() + b"Connection: close\r\n" + answer.read())


def _tunnel(one, other):
    while True:
        for end in select.select([one, other], [], [])[0]:
            if not (data := end.recv(1 << 16)):
                return
            (other if end is one else one).sendall(data)
