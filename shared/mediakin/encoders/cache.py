"""Features by content and encoder, kept between runs."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np

from mediakin.encoders.base import Encoded
from mediakin.storage.bounded_cache import BoundedCache

CACHE_FILE = "features.sqlite"


class FeatureCache:
    def __init__(self, folder: Path, max_bytes: int, fingerprint: str) -> None:
        self._path = folder / CACHE_FILE
        self._max_bytes = max_bytes
        self._fingerprint = fingerprint

    def get(self, digests: Iterable[str]) -> dict[str, Encoded]:
        with closing(BoundedCache(self._path, self._max_bytes)) as cache:
            found = {digest: value for digest in digests if (value := cache.get(self._key(digest)))}
            cache.update({}, used=map(self._key, found))
        return {digest: _unpacked(value) for digest, value in found.items()}

    def put(self, items: Mapping[str, Encoded]) -> None:
        with closing(BoundedCache(self._path, self._max_bytes)) as cache:
            cache.update({self._key(digest): _packed(item) for digest, item in items.items()})

    def _key(self, digest: str) -> str:
        return f"{self._fingerprint}:{digest}"


def _packed(item: Encoded) -> bytes:
    arrays = (array.astype("<f4").tobytes() for array in (item.spans, item.vectors))
    return msgspec.msgpack.encode([*arrays, item.thumbnail])


def _unpacked(value: bytes) -> Encoded:
    spans, vectors, thumbnail = msgspec.msgpack.decode(value, type=list[bytes])
    places = np.frombuffer(spans, "<f4").reshape(-1, 2)
    return Encoded(np.frombuffer(vectors, "<f4").reshape(len(places), -1), places, thumbnail)
