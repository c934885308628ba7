"""The classic video encoder: the colour and texture of each shot's key frame, and its motion."""

from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from mediakin.encoders import motion
from mediakin.encoders.base import Encoded, Sample
from mediakin.encoders.classic import appearance
from mediakin.encoders.classic.columns import Balance, ColumnBlock, classic_info, widths
from mediakin.encoders.declaration import FittedDeclaration
from mediakin.encoders.shots import encoded_shots
from mediakin.media.shots import Shot, read_shots
from mediakin.numeric.blocks import Floats

# Raise this with any change here, or in what is imported here, that changes the features.
FEATURES_VERSION = 2
FITTED_VIDEOS = 32
BLOCKS = {
    "hsv": ColumnBlock(appearance.HSV_WIDTH, 1 / 3, histogram=True),
    "wavelet": ColumnBlock(appearance.WAVELET_WIDTH, 1 / 3),
    "motion": ColumnBlock(motion.WIDTH, 1 / 3, histogram=True),
}


@dataclass(frozen=True)
class ClassicVideoEncoder:
    balance: Balance

    def encode(self, content: BinaryIO) -> Encoded:
        shots = read_shots(content, appearance.SIDE)
        return encoded_shots(shots, self.balance(np.array([_measure(shot) for shot in shots])))


def _measure(shot: Shot) -> Floats:
    square = appearance.squared(shot.key_frame)
    blocks = [
        appearance.hsv_histogram(square),
        appearance.wavelet_summary(square),
        motion.describe_motion(shot.greys, shot.times),
    ]
    return np.concatenate(blocks)


def _read_measures(content: BinaryIO) -> list[Floats]:
    return [_measure(shot) for shot in read_shots(content, appearance.SIDE)]


def _fit(sample: Sample) -> ClassicVideoEncoder:
    shots = [shot for video in sample.read(_read_measures, FITTED_VIDEOS) for shot in video]
    return ClassicVideoEncoder(Balance.fit(shots, BLOCKS))


CLASSIC_VIDEO = FittedDeclaration(
    classic_info("classic-video", "video", FEATURES_VERSION, widths(BLOCKS)),
    ClassicVideoEncoder,
    _fit,
)
