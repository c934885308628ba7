"""Audio encoders: what the inner layers of Whisper's encoder hear in each stretch of sound."""

from typing import BinaryIO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from mediakin.encoders.base import Encoded
from mediakin.encoders.declaration import Declaration, EncoderInfo, fingerprint
from mediakin.encoders.model_encoder import ModelEncoder, Output, Prepared, one_by_one
from mediakin.encoders.onnx_model import OnnxModel
from mediakin.media.sound import RATE, read_stretches

# Raise this with any change here or in media/sound.py that changes the features.
FEATURES_VERSION = 2
# Whisper's own spectrogram: 25 ms windows, 10 ms apart.
WINDOW = 400
HOP = 160
MEL_BANDS = 80
_PEAK = 0.5
_AUDIBLE_SHARE = 0.02  # of the peak
_MARGIN = RATE // 5
# The first state is the input. The last serves transcription alone, and blurs all other sounds.
_LAYERS = slice(1, -1)


class AudioEncoder(ModelEncoder):
    def prepare(self, content: BinaryIO) -> Prepared:
        stretches = read_stretches(content)
        spans = np.array([(stretch.start, stretch.end) for stretch in stretches], np.float32)
        powers = [mel_power(_stage(stretch.samples)) for stretch in stretches]
        return Prepared(
            [log_mel(power) for power in powers],
            lambda states: Encoded(np.array(list(map(_pooled, states, powers))), spans),
        )


def _pooled(states: Output, power: NDArray[np.float32]) -> NDArray[np.float32]:
    """A stretch's unit vector, from its states of (layers, frames / 2, width)."""
    # A frame counts by its amplitude: pauses and background add little, and silence nothing.
    weights = np.sqrt(np.add.reduceat(power.sum(axis=0), np.arange(0, power.shape[1], 2)))
    # Early layers hear timbre and later ones words. Unit lengths give each the same say.
    vector = (weights @ (states / np.linalg.norm(states, axis=2, keepdims=True))).ravel()
    unit: NDArray[np.float32] = vector / np.linalg.norm(vector)
    return unit


def _stage(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Give every sound the same level and the same silence around it.

    Whisper knows where in the clip each frame lies and treats the first ones apart, so without
    this, how a recording was cut would count as much as what it holds.
    """
    samples = samples - samples.mean()
    level = np.abs(samples)
    audible = np.flatnonzero(level > level.max() * _AUDIBLE_SHARE)
    staged: NDArray[np.float32] = samples[audible[0] : audible[-1] + 1] * (_PEAK / level.max())
    return np.pad(staged, _MARGIN)


def mel_power(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """The power in each band, (MEL_BANDS, frames), with a frame for every HOP samples."""
    windows = sliding_window_view(np.pad(samples, WINDOW // 2, "reflect"), WINDOW)[::HOP][:-1]
    spectrum = np.fft.rfft(windows * _HANN)
    power: NDArray[np.float32] = _MEL_FILTERS @ np.square(np.abs(spectrum), dtype=np.float32).T
    return power


def log_mel(power: NDArray[np.float32]) -> NDArray[np.float32]:
    """The range that Whisper was trained on: 80 dB below the peak, scaled to about -1 to 1."""
    level = np.log10(np.maximum(power, 1e-10))
    scaled: NDArray[np.float32] = (np.maximum(level, level.max() - 8) + 4) / 4
    return scaled


def _mel_filters() -> NDArray[np.float32]:
    """Triangles of equal area on Slaney's scale: linear up to 1 kHz (15 mel), then logarithmic."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / log_step, MEL_BANDS + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * log_step))
    hertz = np.fft.rfftfreq(WINDOW, 1 / RATE)
    triangles = [
        np.interp(hertz, corners, [0, 2 / np.ptp(corners), 0])
        for corners in sliding_window_view(edges, 3)
    ]
    return np.array(triangles, np.float32)


_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)
_MEL_FILTERS = _mel_filters()


def _declare(name: str, model: OnnxModel, width: int) -> Declaration:
    digest = fingerprint(model.fingerprint, FEATURES_VERSION)
    info = EncoderInfo(
        name, "audio", model.repository, model.revision, width, digest, standardise=True
    )

    def load() -> AudioEncoder:
        session = model.open()
        return AudioEncoder(one_by_one(lambda mel: session(mel[np.newaxis])[_LAYERS]))

    def load_on(device: str) -> AudioEncoder:
        from mediakin.encoders.pytorch import whisper

        return AudioEncoder(whisper(model.published(), device))

    return Declaration(info, load, load_on=load_on)


WHISPER = _declare(
    "whisper",
    OnnxModel("openai/whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af", "whisper:build"),
    width=3 * 384,
)
