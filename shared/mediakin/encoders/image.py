"""Image encoders: a unit vector for each picture."""

from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mediakin.encoders.base import Encoded
from mediakin.encoders.declaration import Declaration, EncoderInfo, fingerprint
from mediakin.encoders.model_encoder import ModelEncoder, Prepared, Runner, one_by_one, unit_vectors
from mediakin.encoders.onnx_model import OnnxModel
from mediakin.encoders.phrases import SIGLIP_TEXT, TextTower
from mediakin.media.images import read_image
from mediakin.media.previews import thumbnail

# Raise this with any change here or in media/images.py that changes the features.
FEATURES_VERSION = 1


class ImageEncoder(ModelEncoder):
    def __init__(self, run: Runner, side: int) -> None:
        super().__init__(run)
        self.side = side

    def prepare(self, content: BinaryIO) -> Prepared:
        picture = read_image(content, self.side)
        spans, small = np.zeros((1, 2), np.float32), thumbnail(picture)
        return Prepared([self.square(picture)], lambda it: Encoded(unit_vectors(it), spans, small))

    def square(self, picture: Image.Image) -> NDArray[np.uint8]:
        """The model's input for an RGB picture of any size, such as a frame of a video."""
        # Squashing keeps the whole picture, and clusters better than padding it.
        return np.asarray(picture.resize((self.side, self.side), Image.Resampling.BILINEAR))

    def embed(self, picture: Image.Image) -> NDArray[np.float32]:
        return unit_vectors(self.run([self.square(picture)])).ravel()


def _declare(
    name: str, model: OnnxModel, width: int, text_tower: TextTower | None = None
) -> Declaration:
    (side,) = model.arguments
    digest = fingerprint(model.fingerprint, FEATURES_VERSION)
    info = EncoderInfo(
        name, "image", model.repository, model.revision, width, digest, image_columns=width
    )

    def load() -> ImageEncoder:
        return ImageEncoder(one_by_one(model.open()), side)

    def load_on(device: str) -> ImageEncoder:
        from mediakin.encoders import pytorch

        runner = getattr(pytorch, model.architecture.partition(":")[0])
        return ImageEncoder(runner(model.published(), device, side), side)

    return Declaration(info, load, text_tower, load_on)


def _siglip(name: str, side: int) -> Declaration:
    text = SIGLIP_TEXT
    model = OnnxModel(text.repository, text.revision, "siglip:build_image", arguments=(side,))
    return _declare(name, model, text.width, text)


DINOV2 = _declare(
    "dinov2",
    OnnxModel(
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        "dinov2:build",
        arguments=(126,),
    ),
    width=384,
)
# Half the time of 224 pixels for nearly the same clusters. At 128 the features fall apart.
SIGLIP_160 = _siglip("siglip-160", 160)
SIGLIP = _siglip("siglip", 224)
