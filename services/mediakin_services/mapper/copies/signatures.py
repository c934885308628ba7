"""What a sound or video is like from moment to moment, which its features average away."""

import io
from typing import BinaryIO

import msgspec
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mediakin.errors import BadItemError
from mediakin.media.frames import NoFramesError, Player
from mediakin.media.recording import open_recording, spread
from mediakin.media.sound import read_samples
from mediakin.medium import Medium
from mediakin.numeric.blocks import TINY, Floats
from mediakin_services.mapper.copies.pictures import SIDE, decode, picture_similarity

# Codecs pad the ends, and frame rates round them.
SLACK_SECONDS, SLACK_SHARE = 0.4, 0.002

SOUND_SECONDS = 30  # from the start, since a seek in an MP3 may land seconds away
RATE = 8000  # low bit rates keep little above half of this
WINDOW, HOP = 512, 128
BAND_EDGES = np.geomspace(8, 230, 25).round().astype(int)  # in bins: from 125 to 3,600 Hz
MOST_DELAY = 10  # hops; MP3 at a low rate delays by up to 0.14 s
# Of the energy. Otherwise a steady tone would have no contrast to measure an error by.
STEADY = 0.005
# The error that a copy may have, by its audible seconds. Two takes of one word come within 0.03.
MOST_ERROR = {0.7: 0.02, 3.0: 0.1}
AUDIBLE = 0.25  # of the highest level: 24 dB below it

MOMENTS = 3
# At each moment. One of them is the same frame in a copy, though the lengths differ a little.
STILLS, STILLS_PER_SECOND = 5, 25
# Two stretches from one fixed camera look alike, but change differently between the moments.
CHANGE_SIDE = 24
MOST_CHANGE_ERROR = 0.35  # unrelated changes give 1
CODEC_CHANGE = 0.4  # in squared grey levels: what re-encoding does to a still scene


class Signature(msgspec.Struct, frozen=True, array_like=True):
    seconds: float
    levels: bytes = b""  # of a sound: a byte for each hop and band
    stills: list[list[bytes]] = []  # of a video: JPEGs for each moment


def read_signature(file: BinaryIO, medium: Medium) -> Signature:
    with open_recording(file) as recording:
        if medium == "video":
            return _of_video(Player(recording, SIDE))
        if recording.sound is None:
            raise BadItemError("it holds no sound")
        seconds = recording.seconds(recording.sound)
        return Signature(seconds, _levels(read_samples(recording, 0, SOUND_SECONDS, RATE)))


def signature_similarity(ours: Signature, theirs: Signature) -> float:
    """0 unless one is a copy of the other."""
    if abs(ours.seconds - theirs.seconds) > SLACK_SECONDS + SLACK_SHARE * ours.seconds:
        return 0
    if ours.stills:
        return _video_similarity(ours.stills, theirs.stills)
    return _sound_similarity(ours.levels, theirs.levels)


def _levels(samples: Floats) -> bytes:
    windows = sliding_window_view(np.pad(samples, WINDOW), WINDOW)[::HOP]
    power = np.abs(np.fft.rfft(windows * np.hanning(WINDOW).astype(np.float32))) ** 2
    # Nearer to loudness than power is, and unlike a logarithm it ignores noise in pauses.
    levels = np.add.reduceat(power, BAND_EDGES, axis=1)[:, :-1] ** 0.25
    return bytes((levels * 255 / (levels.max() + TINY)).round().astype(np.uint8))


def _sound_similarity(*levels: bytes) -> float:
    """One less the squared error, as a share of how much the bands vary, at the best delay."""
    sounds = [np.frombuffer(it, np.uint8).reshape(-1, len(BAND_EDGES) - 1) for it in levels]
    hops = max(map(len, sounds))
    ours, theirs = (np.pad(it, [(0, hops - len(it)), (0, 0)]).astype(np.float32) for it in sounds)
    ours, theirs = (it / (np.linalg.norm(it) + TINY) for it in (ours, theirs))
    padded = np.pad(theirs, [(MOST_DELAY, MOST_DELAY), (0, 0)])
    cosine = max(np.vdot(ours, padded[at : at + hops]) for at in range(2 * MOST_DELAY + 1))
    contrast = hops * (ours.var(axis=0) + theirs.var(axis=0)).sum()
    error = max(0, float(2 * (1 - cosine) / (contrast + STEADY)))
    audible = np.count_nonzero(ours.max(axis=1) > AUDIBLE * ours.max()) * HOP / RATE
    return 1 - error if error <= np.interp(audible, [*MOST_ERROR], [*MOST_ERROR.values()]) else 0


def _of_video(player: Player) -> Signature:
    length = STILLS / STILLS_PER_SECOND
    moments = []
    for start in spread(player.seconds, length, MOMENTS):
        jpegs = []
        for still in next(player.play([start], length, STILLS_PER_SECOND), []):
            still.picture.resize((SIDE, SIDE)).save(jpeg := io.BytesIO(), "JPEG", quality=85)
            jpegs.append(jpeg.getvalue())
        if not jpegs:
            raise NoFramesError
        moments.append(jpegs)
    return Signature(player.seconds, stills=moments)


def _video_similarity(ours: list[list[bytes]], theirs: list[list[bytes]]) -> float:
    pairs = [_same_frame(*moment) for moment in zip(ours, theirs, strict=True)]
    greys = np.array([[decode(jpeg, "L", CHANGE_SIDE) for jpeg in it] for it in pairs], np.float32)
    changes = greys - greys.mean(axis=0)
    error, change = np.square(changes[:, 0] - changes[:, 1]).mean(), 2 * np.square(changes).mean()
    if error > CODEC_CHANGE + MOST_CHANGE_ERROR * change:
        return 0
    frames = (np.array([*map(decode, side)]) for side in zip(*pairs, strict=True))
    return float(np.median(picture_similarity(*frames)))  # one moment may fall on a cut


def _same_frame(ours: list[bytes], theirs: list[bytes]) -> tuple[bytes, bytes]:
    middle = ours[len(ours) // 2]
    pixels = decode(middle).astype(int)
    return middle, min(theirs, key=lambda jpeg: np.abs(decode(jpeg) - pixels).sum())
