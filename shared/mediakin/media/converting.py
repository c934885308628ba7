"""Copies in the formats that every browser shows, of files in those that one does not."""

import io
from itertools import chain
from typing import BinaryIO

import numpy as np

from mediakin.media.clips import SOUND_RATE, VIDEO_SECONDS, cut_mp3, encode_mp4
from mediakin.media.frames import Player
from mediakin.media.images import read_image
from mediakin.media.recording import open_recording
from mediakin.media.sound import read_samples

# Someone waits for the copy, so each limit keeps that to about a minute at worst.
PICTURE_SIDE = 2048  # the shorter side is kept up to twice this
MOST_SOUND_SECONDS = 30 * 60
MOST_VIDEO_SECONDS = 3 * 60
_VIDEO_SIDE = 360
_FRAMES_PER_SECOND = 15
_X264_OPTIONS = {"preset": "superfast", "crf": "24"}


def to_jpeg(file: BinaryIO) -> bytes:
    read_image(file, PICTURE_SIDE).save(jpeg := io.BytesIO(), "JPEG", quality=90)
    return jpeg.getvalue()


def to_mp3(file: BinaryIO) -> bytes:
    return cut_mp3(file, 0, MOST_SOUND_SECONDS)


def to_mp4(file: BinaryIO) -> bytes:
    with open_recording(file) as recording:
        player = Player(recording, _VIDEO_SIDE)
        samples = read_samples(recording, 0, MOST_VIDEO_SECONDS, SOUND_RATE)
        # In stretches, so that only the frames of one are in memory.
        starts = np.arange(0, min(player.seconds, MOST_VIDEO_SECONDS), VIDEO_SECONDS).tolist()
        stretches = player.play(starts or [0], VIDEO_SECONDS, _FRAMES_PER_SECOND)
        return encode_mp4(
            chain.from_iterable(stretches), samples, _FRAMES_PER_SECOND, _X264_OPTIONS
        )
