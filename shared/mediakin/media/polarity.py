"""Channels that cancel when they are mixed, as they do after a cable was wired the wrong way."""

from collections.abc import Iterator
from itertools import groupby

import av
import numpy as np
from numpy.typing import NDArray

# The share of the channels' power that is left in their sum. Unrelated channels leave all of it,
# and an inverted one that is a fifth quieter than its twin leaves 0.024.
CANCELLED = 0.03


class Polarity:
    """Learns from the frames of one pass which channels to invert in another."""

    def __init__(self) -> None:
        self._products: dict[int, NDArray[np.float64]] = {}  # by the number of channels

    def measured(self, frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
        for frame, samples in _with_samples(frames):
            if samples is not None:
                products = np.einsum("ti,tj->ij", samples, samples, dtype=np.float64)
                if np.isfinite(products).all():
                    self._products[len(products)] = self._products.get(len(products), 0) + products
            yield frame

    @property
    def cancels(self) -> bool:
        return any(map(_cancels, self._products.values()))

    def corrected(self, frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
        """With the channels inverted that go against the first of the loud ones."""
        signs = {count: _signs(it) for count, it in self._products.items() if _cancels(it)}
        for frame, samples in _with_samples(frames):
            if samples is None or samples.shape[1] not in signs:
                yield frame
                continue
            packed = (samples * signs[samples.shape[1]]).reshape(1, -1)
            turned = av.AudioFrame.from_ndarray(packed, "flt", frame.layout.name)
            turned.sample_rate = frame.sample_rate
            yield turned


def shape_of(frame: av.AudioFrame) -> tuple[str, str, int]:
    """Broadcasts and joined files change their channels or rate midway; a resampler cannot."""
    return frame.format.name, frame.layout.name, frame.sample_rate


def _with_samples(
    frames: Iterator[av.AudioFrame],
) -> Iterator[tuple[av.AudioFrame, NDArray[np.float32] | None]]:
    """Each frame with its (samples, channels), or with None if it has one channel."""
    for _, alike in groupby(frames, shape_of):
        converter = av.AudioResampler("flt")
        for frame in alike:
            channels = frame.layout.nb_channels
            if channels > 1 and (converted := converter.resample(frame)):
                yield frame, np.asarray(converted[0].to_ndarray(), np.float32).reshape(-1, channels)
            else:
                yield frame, None


def _cancels(products: NDArray[np.float64]) -> bool:
    return bool(products.sum() < CANCELLED * products.trace())


def _signs(products: NDArray[np.float64]) -> NDArray[np.float32]:
    powers = products.diagonal()
    leading = np.argmax(powers >= powers.max() / 2)
    return np.where(products[leading] < 0, -1, 1).astype(np.float32)
