"""Image encoders: a unit vector for each picture."""

from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mediakin.encoders.base import Encoded
from mediakin.encoders.declaration import Declaration, EncoderInfo, fingerprint
from mediakin.encoders.network import Network, Runner, unit_vector
from mediakin.media.images import read_image
from mediakin.media.previews import thumbnail

# Raise this with any change here or in media/images.py that changes the features.
FEATURES_VERSION = 1


class ImageEncoder:
    def __init__(self, run: Runner, side: int) -> None:
        self._run = run
        self.side = side

    def encode(self, content: BinaryIO) -> Encoded:
        picture = read_image(content, self.side)
        return Encoded(self.embed(picture)[None], np.zeros((1, 2), np.float32), thumbnail(picture))

    def embed(self, picture: Image.Image) -> NDArray[np.float32]:
        """The vector of an RGB picture of any size, such as a frame of a video."""
        # Squashing keeps the whole picture, and clusters better than padding it.
        square = picture.resize((self.side, self.side), Image.Resampling.BILINEAR)
        return unit_vector(self._run(np.asarray(square)))


def _declare(name: str, network: Network, width: int) -> Declaration:
    (side,) = network.arguments
    digest = fingerprint(network.fingerprint, FEATURES_VERSION)
    info = EncoderInfo(
        name, "image", network.repository, network.revision, width, digest, image_columns=width
    )
    return Declaration(info, lambda: ImageEncoder(network.open(), side))


DINOV2 = _declare(
    "dinov2",
    Network(
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        "dinov2:build",
        arguments=(126,),
    ),
    width=384,
)
SIGLIP = _declare(
    "siglip",
    Network(
        "google/siglip-base-patch16-224",
        "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
        "siglip:build_image",
        arguments=(224,),
    ),
    width=768,
)
