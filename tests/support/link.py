"""A relay on loopback to a server on loopback, which can be slow, break, or fall silent."""

import math
import socket
import threading
import time
from contextlib import suppress

_BUSY = b"HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


class Link:
    """`fault` is None, "reset", "silent" or "busy". All connections share the speed, each way."""

    def __init__(self, url):
        self.mend()
        self._server = ("127.0.0.1", int(url.rpartition(":")[2]))
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
        self._wires = threading.Lock(), threading.Lock()
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        _hang_up(self._listener)
        self._listener.close()

    def mend(self):
        self.fault = None
        self.bytes_a_second = None
        self.breaks_after = math.inf  # bytes of answers, in the middle of one
        self.refused = 0  # requests that met a fault
        # Called with what a client sends. If it returns true, the server's answer is lost.
        self.loses_answer = lambda sent: False

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                threading.Thread(target=self._requests, args=(client,), daemon=True).start()

    def _requests(self, client):
        lost = threading.Event()
        with client, suppress(OSError), socket.create_connection(self._server) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._answers, args=(server, client, lost), daemon=True).start()
            while sent := client.recv(1 << 16):
                if fault := self.fault:
                    self.refused += 1
                    client.sendall(_BUSY if fault == "busy" else b"")
                    while fault != "reset" and client.recv(1 << 16):
                        pass
                    break
                if self.loses_answer(sent):
                    lost.set()
                self._carry(sent, server, self._wires[0])
            _hang_up(server)

    def _answers(self, server, client, lost):
        with suppress(OSError):
            while (answer := server.recv(1 << 16)) and not lost.is_set():
                self.breaks_after -= len(answer)
                if self.breaks_after < 0:
                    self.fault = "reset"
                    break
                self._carry(answer, client, self._wires[1])
        _hang_up(client)

    def _carry(self, content, target, wire):
        if speed := self.bytes_a_second:
            with wire:
                time.sleep(len(content) / speed)
        target.sendall(content)


def _hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
