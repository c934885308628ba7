"""Video encoders: for each shot, an image encoder's vector of its key frame, then its motion."""

from dataclasses import replace
from typing import BinaryIO

import numpy as np

from mediakin.encoders import image, motion
from mediakin.encoders.base import Encoded, Encoder
from mediakin.encoders.declaration import Declaration, fingerprint
from mediakin.encoders.model_encoder import ModelEncoder, Output, Prepared, unit_vectors

# Raise this with any change here, in motion.py or in media/shots.py that changes the features.
FEATURES_VERSION = 2
# Beside an appearance of length 1. Different actions then lie further apart than two views of one
# scene, and much closer than two different scenes.
MOTION_WEIGHT = 0.6


class VideoEncoder(ModelEncoder):
    def __init__(self, frames: Encoder) -> None:
        assert isinstance(frames, image.ImageEncoder)
        super().__init__(frames.run)
        self._frames = frames

    def prepare(self, content: BinaryIO) -> Prepared:
        # Imported here so that a search by words never pays for loading FFmpeg.
        from mediakin.encoders.shots import encoded_shots
        from mediakin.media.shots import read_shots

        shots = read_shots(content, self._frames.side)
        movements = np.array([motion.describe_motion(shot.greys, shot.times) for shot in shots])

        def finish(outputs: list[Output]) -> Encoded:
            vectors = np.hstack([unit_vectors(outputs), MOTION_WEIGHT * movements])
            return encoded_shots(shots, vectors)

        return Prepared([self._frames.square(shot.key_frame) for shot in shots], finish)


def with_motion(frames: Declaration) -> Declaration:
    """The video encoder that is built on an image encoder."""
    info = replace(
        frames.info,
        name=f"{frames.info.name}-video",
        medium="video",
        width=frames.info.width + motion.WIDTH,
        fingerprint=fingerprint(frames.info.fingerprint, FEATURES_VERSION),
    )
    load_on = frames.load_on
    return Declaration(
        info,
        lambda: VideoEncoder(frames.load()),
        frames.text_tower,
        (lambda device: VideoEncoder(load_on(device))) if load_on else None,
    )


DINOV2_VIDEO = with_motion(image.DINOV2)
SIGLIP_160_VIDEO = with_motion(image.SIGLIP_160)
SIGLIP_VIDEO = with_motion(image.SIGLIP)
