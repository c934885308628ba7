"""Requests to S3, over a link that may be slow or down.

An outage raises OutageError within seconds, so that a gateway can answer 503. Patient callers, such
as units, wait for it to end instead.
"""

import logging
import math
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast
from urllib.parse import unquote

from obstore.exceptions import BaseError as StoreError
from obstore.store import S3Store

from mediakin.storage.aws_profile import NoKeysError, find_profile

if TYPE_CHECKING:
    from obstore.store import S3Config

log = logging.getLogger(__name__)
T = TypeVar("T")

# Outlasts a restart or a failover of the server, and leaves a unit most of its hour.
PATIENCE_SECONDS = 15 * 60
# For an endpoint that has never answered, and so may be mistyped. It still outlasts a restart.
FIRST_PATIENCE_SECONDS = 30
# How long an answer may be silent. A patient caller allows three times as much.
SILENCE_SECONDS = 10.0
# Between a patient caller's tries. For so long after a failure, the others fail without trying.
PAUSE_SECONDS = 1.0
# An upload is given time for 0.5 Mbit/s, which is one worker's share of a poor link.
SLOWEST_BYTES_A_SECOND = 1 << 16
PART_BYTES = 8 << 20
MOST_PARTS = 10_000  # S3's limit

_PARTS_AT_ONCE = 4
# obstore's own retries, which take about a second together and cover a stray error.
_QUICK_RETRIES = 6
# It does not sign a request anew, so its docs ask for less than five minutes of them.
_LONGEST_RETRYING = 240
# obstore has one exception for all of these. A last part's lost answer leads to NoSuchUpload.
_OUTAGE = re.compile(
    r"HTTP error: (?!builder)|status code: (5(?!01)\d\d|408|429) |returned error response"
    r"|<Code>(RequestTimeout|NoSuchUpload)<"
)
_ANSWERS = "it answers"
_CAUSES = {
    r"<Code>(\w+)</Code>": rf"{_ANSWERS} \1",
    r"status code: (\d+ [\w ]+)": rf"{_ANSWERS} \1",
    r"redirect without LOCATION": "the bucket is in another region than AWS_REGION",
    r"BadScheme": "an address without TLS needs AWS_ALLOW_HTTP=true",
    r"InvalidCertificate": "its certificate is not trusted",
    r"dns error": "its name is not found",
    r"ConnectionRefused": "it refuses the connection",
    r"TimedOut": "it is silent",
    r"HTTP error": "the connection breaks",
}
_PATIENT_PROCESS = "_MEDIAKIN_WAITS_FOR_S3"
_patient_thread = ContextVar("patient", default=False)
_patience_lasts = ContextVar("patience_lasts", default=False)


class OutageError(StoreError):
    """S3 cannot be reached, or says that it cannot serve. A write may have landed all the same."""


class UploadParts(NamedTuple):
    """How an upload is sent."""

    size: int
    at_once: int

    @classmethod
    def of(cls, total: int) -> "UploadParts":
        size = max(PART_BYTES, math.ceil(total / MOST_PARTS))
        # Parts under way are held in memory, so fewer of the larger ones.
        return cls(size, max(2, _PARTS_AT_ONCE * PART_BYTES // size))


def make_process_patient() -> None:
    """Through the environment, so that its threads and its children are too."""
    os.environ[_PATIENT_PROCESS] = "1"


def make_patience_last() -> None:
    """In this context, which is a request's, `patiently` holds beyond its block."""
    _patience_lasts.set(True)


@contextmanager
def patiently() -> Iterator[None]:
    before = _patient_thread.set(True)
    try:
        yield
    finally:
        if not _patience_lasts.get():
            _patient_thread.reset(before)


def cause(error: BaseException) -> str:
    """In a few words that stay the same from one try to the next."""
    for pattern, words in _CAUSES.items():
        if found := re.search(pattern, str(error)):
            server = re.search(r"https?://[^/\s]+", str(error))
            return f"S3{f' at {server[0]}' if server else ''} fails: {found.expand(words)}."
    return str(error).partition("\n")[0]


def _patience(is_proven: bool) -> tuple[float, str]:
    if is_proven:
        return PATIENCE_SECONDS, f"{PATIENCE_SECONDS / 60:g} minutes"
    return FIRST_PATIENCE_SECONDS, f"{FIRST_PATIENCE_SECONDS:g} seconds"


class Bucket:
    """A bucket, or a prefix in one. Thread-safe."""

    any_answered = False  # which shows that the endpoint is right

    def __init__(self, location: str) -> None:
        self._name, _, prefix = location.partition("://")[2].partition("/")
        self._prefix = unquote(prefix) or None
        self._profile = find_profile()
        self._client = cache(self._new_client)
        self._outage = ""
        self._next_try = 0.0

    def call(self, request: Callable[[S3Store], T], sending: int = 0, *, first: bool = False) -> T:
        """`request` may be repeated. It uploads `sending` bytes, and reads all of its answer.

        `first` says that it may be the first ever to try the endpoint.
        """
        if not (_patient_thread.get() or _PATIENT_PROCESS in os.environ):
            # One caller at a time looks whether an outage has ended, so no queue of them builds up.
            if outage := self._outage:
                if time.monotonic() < self._next_try:
                    raise OutageError(outage)
                self._next_try = time.monotonic() + SILENCE_SECONDS
            return self._try(request, sending, patient=False)
        since = None
        while True:
            try:
                return self._try(request, sending, patient=True)
            except OutageError as error:
                seconds, patience = _patience(is_proven=not first or Bucket.any_answered)
                if since is None:
                    since = time.monotonic()
                    log.warning("%s Waiting up to %s for it.", error, patience)
                if time.monotonic() - since >= seconds:
                    advice = f"That has lasted {patience}. Try again when it is back."
                    raise OutageError(f"{error} {advice}") from error
            time.sleep(PAUSE_SECONDS)

    def _try(self, request: Callable[[S3Store], T], sending: int, patient: bool) -> T:
        parts = UploadParts.of(sending)
        # obstore's read timeout runs from the start of a request, and so through all that it sends.
        # Rounded up to a power of two, since each timeout takes a client of its own.
        upload = min(sending, parts.size * parts.at_once) // SLOWEST_BYTES_A_SECOND
        seconds = max(SILENCE_SECONDS * (3 if patient else 1), (1 << upload.bit_length()) - 1)
        outage = ""
        try:
            return request(self._client(seconds, patient and sending > parts.size))
        except (StoreError, FileNotFoundError) as error:
            summary = str(error).partition("Debug source")[0]
            if _OUTAGE.search(summary):
                # A 500 may concern one damaged object, which must not bar the others.
                outage = "" if "status code: 500" in summary else cause(error)
                raise OutageError(cause(error)) from error
            if refusal := summary.partition("External AWS credential provider: ")[2].strip():
                raise NoKeysError(f"The AWS profile cannot be used: {refusal}") from error
            raise
        finally:
            self._outage, self._next_try = outage, time.monotonic() + PAUSE_SECONDS
            Bucket.any_answered |= not outage or _ANSWERS in outage

    def _new_client(self, silence: float, keeps_parts: bool) -> S3Store:
        """With `keeps_parts`, an upload in parts waits where it is rather than start over."""
        # As `config`, since `client_options` would drop AWS_ALLOW_HTTP, AWS_PROXY_URL and the like.
        timeouts = {"timeout": "30d", "read_timeout": f"{round(1000 * silence)}ms"}
        pause = timedelta(seconds=PAUSE_SECONDS)
        return S3Store(
            self._name,
            prefix=self._prefix,
            config=cast("S3Config", self._profile.config | timeouts),
            credential_provider=self._profile.keys,
            retry_config={
                "max_retries": 10_000 if keeps_parts else _QUICK_RETRIES,
                # Half, so that a request that has met silence is not sent again here.
                "retry_timeout": timedelta(
                    seconds=_LONGEST_RETRYING if keeps_parts else silence / 2
                ),
                "backoff": {"init_backoff": pause / 10, "max_backoff": pause},
            },
        )


@cache
def bucket(location: str) -> Bucket:
    """One for all of a process, so that connections are reused and an outage is known to all."""
    return Bucket(location)
