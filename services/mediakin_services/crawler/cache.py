"""Responses kept between crawls. One is used only after its server has confirmed it."""

import os
import threading
from collections.abc import Mapping
from typing import BinaryIO

import msgspec
from urllib3 import HTTPHeaderDict

from mediakin.settings import CacheSettings, from_environment
from mediakin.storage.bounded_cache import BoundedCache

SHARE_OF_CACHE = 0.25
MAX_CACHED_BYTES = 64 << 20
BUFFERED_BYTES = 16 << 20


class Description(msgspec.Struct, frozen=True):
    """What a response's headers say of its body."""

    content_type: str
    robots_tags: list[str]
    conditions: dict[str, str]  # request headers that ask whether it has changed

    @classmethod
    def of(cls, headers: HTTPHeaderDict) -> "Description":
        content_type = headers.get("Content-Type", "")
        return cls(content_type, headers.getlist("X-Robots-Tag"), _conditions(headers))


def _conditions(headers: Mapping[str, str]) -> dict[str, str]:
    modified = headers.get("Last-Modified", "")
    # Dates, and the tags that servers derive from them, miss a second change in the same second.
    if "no-store" in headers.get("Cache-Control", "").lower() or modified == headers.get("Date"):
        return {}
    validators = {"If-None-Match": headers.get("ETag", ""), "If-Modified-Since": modified}
    return {name: value for name, value in validators.items() if value and value.isprintable()}


class ResponseCache:
    """Shared by a unit's threads. It writes in batches, since each write waits for the disk."""

    def __init__(self, *, enabled: bool) -> None:
        settings = from_environment(CacheSettings)
        max_bytes = int(settings.cache_megabytes * 2**20 * SHARE_OF_CACHE)
        path = settings.cache / "responses.sqlite"
        self._file = BoundedCache(path, max_bytes) if enabled else None
        self._max_entry_bytes = min(MAX_CACHED_BYTES, max_bytes // 4) if enabled else -1
        self._lock = threading.Lock()
        self._new: dict[str, bytes] = {}
        self._new_bytes = 0
        self._used: list[str] = []

    def get(self, url: str) -> tuple[Description, bytes] | None:
        with self._lock:
            if not (entry := self._file and self._file.get(url)):
                return None
            self._used.append(url)
        return msgspec.msgpack.decode(entry, type=tuple[Description, bytes])

    def put(self, url: str, description: Description, content: BinaryIO) -> None:
        if description.conditions and content.seek(0, os.SEEK_END) <= self._max_entry_bytes:
            content.seek(0)
            entry = msgspec.msgpack.encode((description, content.read()))
            with self._lock:
                self._new[url] = entry
                self._new_bytes += len(entry)
                if self._new_bytes > BUFFERED_BYTES:
                    self._flush()
        content.seek(0)

    def close(self) -> None:
        with self._lock:
            self._flush()
            if self._file:
                self._file.close()

    def _flush(self) -> None:
        if self._file:
            self._file.update(self._new, self._used)
        self._new, self._new_bytes, self._used = {}, 0, []
