"""Features of short frames of sound. Each function gives a value, or a row, per frame."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mediakin.media.sound import RATE
from mediakin.numeric.blocks import TINY, Floats

FRAME = 512  # 32 ms
HOP = 256
CEPSTRUM = 12
HERTZ = np.fft.rfftfreq(FRAME, 1 / RATE)
_PERIODS = slice(RATE // 1000, RATE // 70)  # in samples
_NEAR_PEAK = 0.9
_ROLL_OFF = 0.85
_BANDS = 24
# Of equal width in mels, as positions in the spectrum.
_BAND_STARTS = np.searchsorted(HERTZ, np.geomspace(750, 700 + RATE / 2, _BANDS + 1)[:-1] - 700)
_COSINES = np.cos(np.pi / _BANDS * np.outer(np.arange(_BANDS) + 0.5, np.arange(1, CEPSTRUM + 1)))
_FLOOR = 1e-6  # of a frame's power, so that an empty band has a finite logarithm


def split_frames(samples: Floats) -> Floats:
    whole = np.pad(samples - samples.mean(), (0, max(FRAME - len(samples), 0)))
    return sliding_window_view(whole, FRAME)[::HOP]


def volume(frames: Floats) -> Floats:
    """The root mean square."""
    levels: Floats = np.sqrt(np.square(frames).mean(axis=1))
    return levels


def zero_crossings(frames: Floats) -> Floats:
    """The share of neighbouring samples that differ in sign."""
    rates: Floats = np.diff(frames > 0, axis=1).mean(axis=1)
    return rates


def pitch(frames: Floats) -> tuple[Floats, Floats]:
    """The fundamental in hertz, by autocorrelation, and how periodic the frame is, up to 1."""
    products = np.fft.irfft(np.abs(np.fft.rfft(frames, 2 * FRAME)) ** 2)[:, :FRAME]
    at_every_lag = products / (products[:, :1] + TINY) / (1 - np.arange(FRAME) / FRAME)
    correlation = at_every_lag[:, _PERIODS]
    middle = correlation[:, 1:-1]
    peaks = np.where((middle > correlation[:, :-2]) & (middle >= correlation[:, 2:]), middle, 0)
    clarity = peaks.max(axis=1)
    # Every multiple of the period fits about as well as the period, so take the first.
    period = (peaks >= _NEAR_PEAK * clarity[:, None]).argmax(axis=1) + _PERIODS.start + 1
    return RATE / period, clarity


def spectrum(frames: Floats) -> Floats:
    """The share of a frame's power at each of HERTZ."""
    power = np.abs(np.fft.rfft(frames * np.hanning(FRAME))) ** 2 + TINY**2
    shares: Floats = power / power.sum(axis=1, keepdims=True)
    return shares


def spectral_shape(shares: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Centroid, bandwidth and roll-off in hertz, and the logarithm of flatness."""
    centroid = shares @ HERTZ
    bandwidth = np.sqrt((shares * (HERTZ - centroid[:, None]) ** 2).sum(axis=1))
    roll_off = HERTZ[(shares.cumsum(axis=1) >= _ROLL_OFF).argmax(axis=1)]
    return centroid, bandwidth, roll_off, np.log(shares * len(HERTZ) + _FLOOR).mean(axis=1)


def flux(shares: Floats) -> Floats:
    """The distance of a frame's magnitudes from those of the frame before."""
    magnitudes = np.sqrt(shares)
    distances: Floats = np.linalg.norm(np.diff(magnitudes, axis=0, prepend=magnitudes[:1]), axis=1)
    return distances


def cepstrum(shares: Floats) -> Floats:
    """The cosine transform of the logarithm of the power in each band, less its constant term."""
    return np.log(np.add.reduceat(shares, _BAND_STARTS, axis=1) + _FLOOR) @ _COSINES
