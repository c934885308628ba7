"""Image encoders: a unit vector for each picture."""

from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mediakin.encoders.base import Encoded
from mediakin.encoders.declaration import Declaration, EncoderInfo, fingerprint
from mediakin.encoders.network import Network, Session
from mediakin.media.images import read_image
from mediakin.media.previews import thumbnail


class ImageEncoder:
    def __init__(self, session: Session, side: int) -> None:
        self._session = session
        self.side = side

    def encode(self, content: BinaryIO) -> Encoded:
        picture = read_image(content, self.side)
        return Encoded(self.embed(picture)[None], np.zeros((1, 2), np.float32), thumbnail(picture))

    def embed(self, picture: Image.Image) -> NDArray[np.float32]:
        """The vector of an RGB picture of any size, such as a frame of a video."""
        square = picture.resize((self.side, self.side), Image.Resampling.BICUBIC)
        vector: NDArray[np.float32] = self._session(np.asarray(square))[0]
        return vector / np.linalg.norm(vector)


def _declare(name: str, network: Network, side: int, width: int) -> Declaration:
    digest = fingerprint(network.fingerprint, side)
    info = EncoderInfo(
        name, "image", network.repository, network.revision, width, digest, image_columns=width
    )
    return Declaration(info, lambda: ImageEncoder(network.open(), side))


DINOV2 = _declare(
    "dinov2",
    Network("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", "dinov2:build"),
    side=154,
    width=384,
)
