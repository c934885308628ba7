"""A video as a few short shots from across its whole length."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mediakin.media.frames import NoFramesError, Player, Still
from mediakin.media.recording import open_recording, spread

EXCERPT_SECONDS = 2.0
MIN_EXCERPTS = 3
MAX_EXCERPTS = 12
STILLS_PER_SECOND = 8
GREY_SIDE = 48
_CUT_CHANGE = 18.0  # mean change of grey level, of 255
_CUT_CONTRAST = 2.0  # times the change just before and after, which fast motion also has
_BLANK_SPREAD = 2.0  # standard deviation of grey level


@dataclass(frozen=True)
class Shot:
    """Up to EXCERPT_SECONDS of video without a cut."""

    start: float
    end: float
    key_frame: Image.Image
    times: NDArray[np.float64]  # (stills,)
    greys: NDArray[np.float32]  # (stills, GREY_SIDE, GREY_SIDE), 0 to 255


def read_shots(file: BinaryIO, side: int) -> list[Shot]:
    """Shots in order of time, whose key frames have a shorter side of `side`."""
    with open_recording(file) as recording:
        player = Player(recording, side)
        shots = [
            shot for stills in _excerpts(player) for shot in _split_at_cuts(stills, player.seconds)
        ]
    if not shots:
        raise NoFramesError
    # Fades to black would make unrelated videos alike.
    return [s for s in shots if s.greys[len(s.greys) // 2].std() > _BLANK_SPREAD] or shots


def _excerpts(player: Player) -> Iterator[list[Still]]:
    # Longer videos hold more scenes, though far from in proportion.
    count = min(max(round(math.sqrt(max(player.seconds, 0))), MIN_EXCERPTS), MAX_EXCERPTS)
    share = max(player.seconds / count, 0.5)
    length = min(share, EXCERPT_SECONDS)
    starts = spread(share * count, length, count)
    runs = [starts] if share == length else _runs(player, starts, (share - length) / 2)
    for run in runs:
        yield from player.play(run, length, STILLS_PER_SECOND)


def _runs(player: Player, starts: list[float], slack: float) -> list[list[float]]:
    """Group the starts that follow one key frame, and move each back to one that is near."""
    runs: list[list[float]] = []
    for start in starts:
        key_frame = player.key_frame_time(start)
        if key_frame is None or (runs and key_frame <= runs[-1][-1]):
            runs = runs or [[0.0]]
            runs[-1].append(start)
        else:
            runs.append([key_frame if 0 <= start - key_frame <= slack else start])
    return runs


def _split_at_cuts(stills: list[Still], video_seconds: float) -> list[Shot]:
    times = np.array([still.time for still in stills])
    greys = np.array([_grey(still.picture) for still in stills], np.float32)
    change = np.pad(np.abs(np.diff(greys, axis=0)).mean(axis=(1, 2)), 1)
    around = np.maximum(change[:-2], change[2:])
    cuts = np.flatnonzero(change[1:-1] > np.maximum(_CUT_CHANGE, _CUT_CONTRAST * around)) + 1
    ends = np.append(times[1:], times[-1] + 1 / STILLS_PER_SECOND)
    if times[-1] < video_seconds:  # a damaged file may go on past its stated end
        ends[-1] = min(ends[-1], video_seconds)
    return [
        Shot(times[a], ends[b - 1], stills[(a + b) // 2].picture, times[a:b], greys[a:b])
        for a, b in pairwise([0, *cuts, len(stills)])
    ]


def _grey(picture: Image.Image) -> Image.Image:
    return picture.convert("L").resize((GREY_SIDE, GREY_SIDE), Image.Resampling.BILINEAR)
