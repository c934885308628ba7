"""The classic audio encoder: frame features, summarised over each stretch of sound."""

from dataclasses import replace
from typing import BinaryIO

import numpy as np

from mediakin.encoders.base import Encoded
from mediakin.encoders.classic import frames
from mediakin.encoders.classic.columns import classic_info
from mediakin.encoders.declaration import Declaration
from mediakin.media.sound import RATE, read_stretches
from mediakin.numeric.blocks import TINY, Floats

# Raise this with any change here, in frames.py or in media/sound.py that changes the features.
FEATURES_VERSION = 1
COLUMNS = {"volume": 4, "crossings": 2, "pitch": 4, "spectral": 2 * (5 + frames.CEPSTRUM)}
_SILENT_SHARE = 0.05  # of the loudest frame's volume
_SYLLABLE_HERTZ = (2, 6)
_LOW_HERTZ = 50  # added before a logarithm


class ClassicAudioEncoder:
    def encode(self, content: BinaryIO) -> Encoded:
        stretches = read_stretches(content)
        return Encoded(
            np.array([describe_sound(stretch.samples) for stretch in stretches], np.float32),
            np.array([(stretch.start, stretch.end) for stretch in stretches], np.float32),
        )


def describe_sound(samples: Floats) -> Floats:
    """The columns of COLUMNS. None depends on the level of the recording."""
    windows = frames.split_frames(samples)
    volume = frames.volume(windows) + TINY
    hertz, clarity = frames.pitch(windows)
    shares = frames.spectrum(windows)
    *frequencies, flatness = frames.spectral_shape(shares)
    spectral = [*np.log(np.add(frequencies, _LOW_HERTZ)), flatness, frames.flux(shares)]
    # A frame counts by its volume, so that pauses add little.
    return np.concatenate(
        [
            volume_contour(volume),
            mean_and_spread(frames.zero_crossings(windows), volume),
            mean_and_spread(np.log(hertz), volume * clarity + TINY),
            mean_and_spread(clarity, volume),
            mean_and_spread(np.column_stack([*spectral, frames.cepstrum(shares)]), volume),
        ]
    )


def volume_contour(volume: Floats) -> Floats:
    """Mean and deviation beside the peak, the share of silence, and modulation near 4 Hz."""
    level = volume / volume.max()
    energy = np.abs(np.fft.rfft(level)) ** 2
    hertz = np.fft.rfftfreq(len(level), frames.HOP / RATE)
    syllabic = energy[(hertz >= _SYLLABLE_HERTZ[0]) & (hertz <= _SYLLABLE_HERTZ[1])].sum()
    silence = np.mean(level < _SILENT_SHARE)
    return np.array([level.mean(), level.std(), silence, syllabic / energy.sum()])


def mean_and_spread(values: Floats, weights: Floats) -> Floats:
    """The weighted means of the columns, then their standard deviations."""
    mean = np.average(values, axis=0, weights=weights)
    return np.hstack([mean, np.sqrt(np.average((values - mean) ** 2, axis=0, weights=weights))])


CLASSIC_AUDIO = Declaration(
    replace(classic_info("classic-audio", "audio", FEATURES_VERSION, COLUMNS), standardise=True),
    ClassicAudioEncoder,
)
