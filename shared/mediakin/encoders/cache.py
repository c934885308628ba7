"""Features by content and encoder, kept between runs."""

import io
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np
from PIL import Image

from mediakin.encoders.base import Encoded
from mediakin.storage.bounded_cache import BoundedCache

CACHE_FILE = "features.sqlite"
_BLANK_BYTES = 1500  # the largest thumbnail takes 1,411 when it is blank


class FeatureCache:
    def __init__(self, folder: Path, max_bytes: int, fingerprint: str) -> None:
        self._path = folder / CACHE_FILE
        self._max_bytes = max_bytes
        self._fingerprint = fingerprint

    def get(self, digests: Iterable[str]) -> dict[str, Encoded]:
        with closing(BoundedCache(self._path, self._max_bytes)) as cache:
            found = {digest: value for digest in digests if (value := cache.get(self._key(digest)))}
            cache.update({}, used=map(self._key, found))
        items = {digest: _unpacked(value) for digest, value in found.items()}
        return {digest: item for digest, item in items.items() if not _is_blank(item.thumbnail)}

    def put(self, items: Mapping[str, Encoded]) -> None:
        with closing(BoundedCache(self._path, self._max_bytes)) as cache:
            cache.update({self._key(digest): _packed(item) for digest, item in items.items()})

    def _key(self, digest: str) -> str:
        return f"{self._fingerprint}:{digest}"


def _is_blank(thumbnail: bytes) -> bool:
    """Earlier releases put white shapes on white, and cached that under the same fingerprint."""
    if not thumbnail.startswith(b"\xff\xd8") or len(thumbnail) > _BLANK_BYTES:
        return False
    return bool(np.asarray(Image.open(io.BytesIO(thumbnail), formats=["JPEG"])).min() >= 250)


def _packed(item: Encoded) -> bytes:
    arrays = (array.astype("<f4").tobytes() for array in (item.spans, item.vectors))
    return msgspec.msgpack.encode([*arrays, item.thumbnail])


def _unpacked(value: bytes) -> Encoded:
    spans, vectors, thumbnail = msgspec.msgpack.decode(value, type=list[bytes])
    places = np.frombuffer(spans, "<f4").reshape(-1, 2)
    return Encoded(np.frombuffer(vectors, "<f4").reshape(len(places), -1), places, thumbnail)
