"""An HTTP response that is bounded in time, by what it is and by how steadily it comes."""

import http.client
import io
import socket
import time
from typing import Any

from mediakin.settings import UnitSettings, from_environment
from mediakin.web.markup import media_type

# A response may fall this far behind the slowest rate, which a weak mobile link still delivers.
RESPONSE_SECONDS = 30.0
MIN_BYTES_PER_SECOND = 10_000
# Of a unit's time, so that one large file cannot fail the job.
LARGE_FILE_SHARE = 0.5
MAX_WIRE_BYTES = 3 << 30
MAX_INTERIM_RESPONSES = 100

_SMALL_KINDS = ("image/", "text/html", "text/plain", "application/xhtml")


class TimedResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        self._reader = _TimedReader(sock)
        untimed, self.fp = self.fp, io.BufferedReader(self._reader, 1 << 16)
        untimed.close()

    def begin(self) -> None:
        """Read on to the final status. Of the interim ones, http.client skips only 100."""
        for _ in range(MAX_INTERIM_RESPONSES):
            self.headers = None  # type: ignore[assignment]
            super().begin()
            if self.status >= 200:
                self._reader.most_seconds = self._most_seconds()
                return
        raise http.client.BadStatusLine("only interim responses")

    @property
    def _is_radio(self) -> bool:
        return any(name.lower().startswith("icy-") for name in self.headers)

    def _most_seconds(self) -> float:
        kind = media_type(self.headers.get("Content-Type", ""))
        if self.length is None and (self._is_radio or not kind.startswith(("audio/", "video/"))):
            return RESPONSE_SECONDS  # it may have no end, like a webcam's picture
        if kind.startswith(_SMALL_KINDS):
            return 2 * RESPONSE_SECONDS
        return LARGE_FILE_SHARE * from_environment(UnitSettings).unit_timeout_seconds


class _TimedReader(io.RawIOBase):
    """A timeout bounds one read, which a server defeats by dripping its headers or its body."""

    def __init__(self, sock: socket.socket) -> None:
        self.most_seconds = RESPONSE_SECONDS
        self._socket = sock
        self._raw = sock.makefile("rb", buffering=0)
        self._started = time.monotonic()
        self._due = self._started + RESPONSE_SECONDS
        self._received = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        left = min(self._due, self._started + self.most_seconds) - time.monotonic()
        if left <= 0 or self._received > MAX_WIRE_BYTES:
            raise TimeoutError
        self._socket.settimeout(left)
        count = self._raw.readinto(buffer) or 0
        self._received += count
        # A fast start earns no time in which to drip later.
        earned = self._due + count / MIN_BYTES_PER_SECOND
        self._due = min(earned, time.monotonic() + RESPONSE_SECONDS)
        return count

    def close(self) -> None:
        self._raw.close()
        super().close()
