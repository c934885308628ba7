"""Sound as mono samples, in stretches from across a recording's whole length."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import BinaryIO

import av
import numpy as np
from numpy.typing import NDArray

from mediakin.errors import BadItemError, SilenceError
from mediakin.media.polarity import Polarity, shape_of
from mediakin.media.recording import Recording, open_recording, spread

RATE = 16_000
STRETCH_SECONDS = 10.0
MAX_STRETCHES = 12
MIN_RATE = 1000  # resampling from a lower rate would multiply a tiny file into gigabytes
SILENT_PEAK = 10 ** (-66 / 20)  # above dither and codec noise, far below a quiet recording


@dataclass(frozen=True)
class SampledStretch:
    start: float
    samples: NDArray[np.float32]  # mono, at RATE

    @property
    def end(self) -> float:
        return self.start + len(self.samples) / RATE


def read_stretches(file: BinaryIO) -> list[SampledStretch]:
    """All of a short recording or an even sample of a long one, less the silent stretches."""
    with open_recording(file) as recording:
        if recording.sound is None:
            raise BadItemError("it holds no sound")
        seconds = recording.seconds(recording.sound)
        if seconds <= MAX_STRETCHES * STRETCH_SECONDS:
            stretches = _split(read_samples(recording, 0, MAX_STRETCHES * STRETCH_SECONDS))
        else:
            stretches = [
                SampledStretch(start, read_samples(recording, start, STRETCH_SECONDS))
                for start in spread(seconds, STRETCH_SECONDS, MAX_STRETCHES)
            ]
    stretches = [stretch for stretch in stretches if len(stretch.samples)]
    if not stretches:
        raise BadItemError("none of its sound can be decoded")
    audible = [stretch for stretch in stretches if np.ptp(stretch.samples) > 2 * SILENT_PEAK]
    if not audible:
        raise SilenceError("it is silent")
    return audible


def read_samples(
    recording: Recording, start: float, seconds: float, rate: int = RATE
) -> NDArray[np.float32]:
    """Mono samples from `start`: fewer than asked for where the sound ends, none without sound."""
    wanted, polarity = round(seconds * rate), Polarity()
    samples = _mixed(polarity.measured(_frames_from(recording, start)), wanted, rate)
    if polarity.cancels:
        return _mixed(polarity.corrected(_frames_from(recording, start)), wanted, rate)
    return samples


def _mixed(frames: Iterator[av.AudioFrame], wanted: int, rate: int) -> NDArray[np.float32]:
    blocks, count = [np.empty(0, np.float32)], 0
    for frame in _to_mono(frames, rate):
        blocks.append(frame.to_ndarray()[0])
        if (count := count + frame.samples) >= wanted:
            break
    # Files of floating-point samples can hold anything.
    return np.nan_to_num(np.concatenate(blocks)[:wanted]).clip(-8, 8)


def _frames_from(recording: Recording, start: float) -> Iterator[av.AudioFrame]:
    if recording.sound is not None:
        for time, frame in recording.frames(recording.sound, start):
            if frame.sample_rate < MIN_RATE:
                raise BadItemError(f"its sampling rate is below the limit of {MIN_RATE} Hz")
            if start == 0 or time + frame.samples / frame.sample_rate > start:
                yield frame


def _to_mono(frames: Iterator[av.AudioFrame], rate: int) -> Iterator[av.AudioFrame]:
    for _, alike in groupby(frames, shape_of):
        resampler = av.AudioResampler("flt", "mono", rate)
        for frame in alike:
            yield from resampler.resample(frame)
        yield from resampler.resample(None)


def _split(samples: NDArray[np.float32]) -> list[SampledStretch]:
    """Equal stretches, so that no scrap at the end counts as much as a whole one."""
    count = max(1, math.ceil(len(samples) / RATE / STRETCH_SECONDS))
    share = len(samples) / RATE / count
    return [
        SampledStretch(i * share, part) for i, part in enumerate(np.array_split(samples, count))
    ]
