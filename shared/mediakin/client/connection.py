"""Requests to a gateway that outlast its restart."""

import logging
import time
from collections.abc import Callable, Sized
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import parse_qs, urldefrag

import msgspec
import requests

from mediakin.errors import MediakinError
from mediakin.protocol import Problem
from mediakin.settings import from_environment
from mediakin.storage.drafts import whole_file

log = logging.getLogger(__name__)
T = TypeVar("T")

JSON = {"Content-Type": "application/json"}
_TIMEOUTS = (30, 300)  # to connect or send; for an answer
# A gateway is silent while it passes a file on to its store, which may be at 1 Mbit/s.
_STORED_BYTES_A_SECOND = 125_000
_UNAVAILABLE = (502, 503, 504)
_BROKEN = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError)


class GatewayError(MediakinError):
    """The gateway refused a request."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class _Settings(msgspec.Struct):
    token: str = ""


def given_token(url: str) -> str:
    """The token in the link that `mediakin serve` prints, or else MEDIAKIN_TOKEN."""
    in_link = parse_qs(url.partition("#")[2]).get("token")
    return in_link[0] if in_link else from_environment(_Settings).token


class Connection:
    def __init__(self, url: str, token: str | None, patience: float) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise MediakinError("The gateway's address must start with http:// or https://.")
        self.url = urldefrag(url).url.rstrip("/")
        self._token = (token or given_token(url)).strip()
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise MediakinError(
                "The gateway needs its token. Set MEDIAKIN_TOKEN, "
                "or use the whole link that `mediakin serve` prints as the address."
            )
        self._patience = patience
        self._reached = False
        self._session = requests.Session()

    def get(self, path: str, kind: type[T]) -> T:
        return self.call("GET", path, kind)

    def call(
        self,
        method: str,
        path: str,
        kind: type[T],
        body: object = None,
        headers: dict[str, str] | None = None,
    ) -> T:
        """`send`, for an answer in JSON."""
        content = self.send(method, path, body, headers).content
        try:
            return msgspec.json.decode(content, type=kind)
        except msgspec.DecodeError as error:
            raise MediakinError(f"{self.url} does not answer like a mediakin gateway.") from error

    def send(
        self, method: str, path: str, body: object = None, headers: dict[str, str] | None = None
    ) -> requests.Response:
        return self._persist(lambda: self._request(method, path, data=body, headers=headers))

    def download(self, path: str, out: Path) -> None:
        def fetch() -> None:
            with self._request("GET", path, stream=True) as response, whole_file(out) as file:
                file.writelines(response.iter_content(1 << 20))

        self._persist(fetch)

    def _request(self, method: str, path: str, **keywords: Any) -> requests.Response:
        """One try. Call it within `_persist`."""
        body = keywords.get("data")
        storing = len(body) / _STORED_BYTES_A_SECOND if isinstance(body, Sized) else 0
        timeouts = _TIMEOUTS[0] + storing, _TIMEOUTS[1] + storing
        response = self._session.request(
            method, self.url + path, auth=self._sign, timeout=timeouts, **keywords
        )
        self._reached = True
        if not response.ok:
            try:
                detail = msgspec.json.decode(response.content, type=Problem).detail
            except msgspec.DecodeError:
                detail = f"{self.url} answered {response.status_code} {response.reason}."
            raise GatewayError(detail, response.status_code)
        return response

    def _persist(self, action: Callable[[], T]) -> T:
        """Repeat `action` while the gateway is away. One that never answered fails at once."""
        deadline = None
        while True:
            try:
                return action()
            except GatewayError as error:
                if error.status not in _UNAVAILABLE:
                    raise
                failure: MediakinError = error
            except requests.exceptions.SSLError as error:
                raise MediakinError(f"No secure connection to {self.url}: {error}") from error
            except _BROKEN:
                failure = MediakinError(f"Cannot reach {self.url}. Is `mediakin serve` running?")
            except requests.RequestException as error:
                raise MediakinError(f"Cannot use {self.url}: {error}") from error
            if not self._reached:
                raise failure
            if deadline is None:
                log.warning("The gateway is away. Waiting up to %.0f s for it.", self._patience)
                deadline = time.monotonic() + self._patience
            if time.monotonic() >= deadline:
                raise failure
            time.sleep(0.5)

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        # As `auth`, since requests lets a .netrc entry replace a plain header.
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request
