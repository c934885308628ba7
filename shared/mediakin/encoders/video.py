"""Video encoders: for each shot, an image encoder's vector of its key frame, then its motion."""

from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from numpy.typing import NDArray

from mediakin.encoders import image, motion
from mediakin.encoders.base import Encoded
from mediakin.encoders.declaration import Declaration, fingerprint

if TYPE_CHECKING:
    from mediakin.media.shots import Shot

# Raise this with any change here, in motion.py or in media/shots.py that changes the features.
FEATURES_VERSION = 1
# Beside an appearance of length 1. Different actions then lie further apart than two views of one
# scene, and much closer than two different scenes.
MOTION_WEIGHT = 0.6


class VideoEncoder:
    def __init__(self, frames: image.ImageEncoder) -> None:
        self._frames = frames

    def encode(self, content: BinaryIO) -> Encoded:
        # Imported here so that a search by words never pays for loading FFmpeg.
        from mediakin.encoders.shots import encoded_shots
        from mediakin.media.shots import read_shots

        shots = read_shots(content, self._frames.side)
        return encoded_shots(shots, np.array([self._embed(shot) for shot in shots]))

    def _embed(self, shot: "Shot") -> NDArray[np.float32]:
        movement = MOTION_WEIGHT * motion.describe_motion(shot.greys, shot.times)
        return np.concatenate([self._frames.embed(shot.key_frame), movement])


def with_motion(frames: Declaration) -> Declaration:
    """The video encoder that is built on an image encoder."""
    info = replace(
        frames.info,
        name=f"{frames.info.name}-video",
        medium="video",
        width=frames.info.width + motion.WIDTH,
        fingerprint=fingerprint(frames.info.fingerprint, FEATURES_VERSION),
    )

    def load() -> VideoEncoder:
        encoder = frames.load()
        assert isinstance(encoder, image.ImageEncoder)
        return VideoEncoder(encoder)

    return Declaration(info, load, frames.text_tower)


DINOV2_VIDEO = with_motion(image.DINOV2)
SIGLIP_160_VIDEO = with_motion(image.SIGLIP_160)
SIGLIP_VIDEO = with_motion(image.SIGLIP)
