"""A sound for each topic, synthesised."""

from collections.abc import Callable
from random import Random

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float64]

RATE = 16_000
SECONDS = 3
TIMES = np.arange(SECONDS * RATE) / RATE
_PEAK = 0.5


def waves(random: Random) -> Samples:
    swell: Samples = np.sin(np.pi * TIMES / random.uniform(1.8, 2.8) + random.uniform(0, 1)) ** 2
    return _noise(random, 350) * (0.3 + swell) + 0.25 * _noise(random, 2500) * swell**3


def beacon(random: Random) -> Samples:
    beeps: Samples = np.clip(20 * np.sin(np.pi * TIMES * random.uniform(2, 3)) ** 2 - 14, 0, 1)
    hum = _tone(random.uniform(90, 120)) + 0.5 * _tone(180 + 4 * np.sin(5 * TIMES))
    return _tone(random.uniform(900, 1200)) * beeps + 0.2 * hum


def birdsong(random: Random) -> Samples:
    note = TIMES * random.uniform(6, 10) % 1
    pitch = random.uniform(2800, 3800) + random.choice((-900, 1100)) * note
    phrases = np.clip(4 * np.sin(TIMES * random.uniform(5, 7)) + 2, 0, 1)
    song: Samples = _tone(pitch + 300 * np.sin(9 * TIMES)) * np.sin(np.pi * note) ** 4 * phrases
    return song


def steam_engine(random: Random) -> Samples:
    chuffs = _noise(random, 1200) * np.exp(-6 * (TIMES * random.uniform(4, 5.5) % 1))
    pitch = random.uniform(380, 460)
    chord = _tone(pitch) + _tone(1.19 * pitch) + _tone(1.5 * pitch)
    blast = np.clip(5 - 10 * np.abs(TIMES - random.uniform(1, 2)), 0, 1)
    sound: Samples = chuffs + 0.4 * chord * blast
    return sound


def oven_timer(random: Random) -> Samples:
    rings_at, pitch = random.uniform(1.3, 1.8), random.uniform(1700, 2100)
    ticks = _noise(random, 5000) * np.exp(-60 * (TIMES * 5 % 1)) * (rings_at > TIMES)
    bell = _tone(pitch) + 0.5 * _tone(2.76 * pitch)
    sound: Samples = ticks + bell * np.exp(-3 * np.abs(TIMES - rings_at)) * (rings_at <= TIMES)
    return sound


SOUNDS: dict[str, Callable[[Random], Samples]] = {
    "sailing": waves,
    "space": beacon,
    "birds": birdsong,
    "trains": steam_engine,
    "baking": oven_timer,
}


def sound(topic: str, seed: str) -> Samples:
    fade = np.clip(10 * np.minimum(TIMES, SECONDS - TIMES), 0, 1)
    samples: Samples = SOUNDS[topic](Random(seed)) * fade
    return samples * (_PEAK / float(np.abs(samples).max()))


def _tone(hertz: float | Samples) -> Samples:
    phase: Samples = 2 * np.pi * np.cumsum(np.broadcast_to(hertz, TIMES.shape)) / RATE
    return np.sin(phase)


def _noise(random: Random, cutoff: float) -> Samples:
    """Of unit loudness, and fading above `cutoff` hertz."""
    white = np.random.default_rng(random.getrandbits(32)).normal(size=len(TIMES))
    hertz = np.fft.rfftfreq(len(TIMES), 1 / RATE)
    noise = np.fft.irfft(np.fft.rfft(white) / (1 + (hertz / cutoff) ** 2))
    return noise / float(noise.std())
