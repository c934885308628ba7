"""What every encoder promises."""

from dataclasses import dataclass
from typing import BinaryIO, Protocol

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Encoded:
    """One item's features: a row per passage, picture, shot or stretch of sound."""

    vectors: NDArray[np.float32]  # (parts, width), at least one row
    spans: NDArray[np.float32]  # (parts, 2): start and end, in characters or seconds; 0 for images
    thumbnail: bytes = b""  # a small JPEG, made while the picture or frame is decoded anyway


class Encoder(Protocol):
    def encode(self, content: BinaryIO) -> Encoded:
        """Encode one seekable file (UTF-8 for text), or raise BadItemError.

        An encoder sees one item at a time, so features cannot depend on sharding or the cache.
        """
