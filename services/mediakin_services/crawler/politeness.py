"""How fast a host is asked, how often again, and when it is left alone."""

import math
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from mediakin.errors import BadItemError
from mediakin.settings import UnitSettings, from_environment
from mediakin_services.crawler.download import ServerError
from mediakin_services.crawler.records import TransientError

CONNECTIONS_WITH_DELAY = 2
CONNECTIONS_WITHOUT_DELAY = 4
RETRIES = 2
FIRST_BACKOFF_SECONDS = 0.5
MAX_WAIT_SECONDS = 60.0
MAX_FAILURES_IN_A_ROW = 8
# Of a unit's time, for starting requests. The last of them may take another half of it.
STARTING_SHARE = 0.25

T = TypeVar("T")


def connections(delay: float) -> int:
    return CONNECTIONS_WITH_DELAY if delay else CONNECTIONS_WITHOUT_DELAY


class Pacer:
    """Shared by the threads that ask one host."""

    def __init__(self, delay: float) -> None:
        self.given_up = ""
        self._delay = delay
        self._next_start = self._last_start = -math.inf
        self._failures = 0
        self._lock = threading.Lock()
        limit = from_environment(UnitSettings).unit_timeout_seconds
        self._late_from = time.monotonic() + STARTING_SHARE * limit

    @property
    def is_late(self) -> bool:
        """Never before the first request, so that every round gets somewhere."""
        return self._last_start > -math.inf and time.monotonic() > self._late_from

    def call(self, send: Callable[[], T]) -> T:
        """Send a request in its turn, and again if the server may yet recover."""
        attempt = 0
        while True:
            self._wait_for_turn()
            try:
                result = send()
            except ServerError as error:
                last = not error.retry or attempt == RETRIES or self.is_late
                backoff = 0 if last else FIRST_BACKOFF_SECONDS * 2**attempt
                self._back_off(error, max(error.wait, backoff), last=last)
                if last or self.given_up:
                    raise
                attempt += 1
            except BadItemError:
                self._failures = 0
                raise
            else:
                self._failures = 0
                return result

    def sit_out(self, delay: float) -> None:
        """After the last request, since the host's next unit knows nothing of this one."""
        if not self.given_up:
            time.sleep(max(0, max(self._next_start, self._last_start + delay) - time.monotonic()))

    def _wait_for_turn(self) -> None:
        while not self.given_up:
            with self._lock:
                now = time.monotonic()
                if (early := self._next_start - now) <= 0:
                    self._last_start, self._next_start = now, now + self._delay
                    return
            time.sleep(early)
        raise TransientError(self.given_up)

    def _back_off(self, error: ServerError, seconds: float, *, last: bool) -> None:
        with self._lock:
            self._failures += last and error.whole_host
            if seconds > MAX_WAIT_SECONDS:
                self.given_up = f"its host was left alone: {error}, and asked for {seconds:.0f} s"
            elif self._failures >= MAX_FAILURES_IN_A_ROW:
                self.given_up = f"its host was left alone after {self._failures} failures: {error}"
            else:
                self._next_start = max(self._next_start, time.monotonic() + seconds)
