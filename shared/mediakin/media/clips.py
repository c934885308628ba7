"""Short, small excerpts in the formats that every browser plays."""

import io
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from typing import BinaryIO

import av
import numpy as np
from av.container import OutputContainer
from numpy.typing import NDArray

from mediakin.errors import BadItemError
from mediakin.media.frames import NoFramesError, Player, Still
from mediakin.media.recording import open_recording
from mediakin.media.sound import read_samples

SOUND_SECONDS = 6.0
VIDEO_SECONDS = 4.0
SOUND_RATE = 24_000
_SOUND_BITS_PER_SECOND = 40_000
_VIDEO_SIDE = 180
_FRAMES_PER_SECOND = 12
_X264_OPTIONS = {"preset": "veryfast", "crf": "28", "maxrate": "150k", "bufsize": "300k"}


def cut_mp3(file: BinaryIO, start: float, seconds: float = SOUND_SECONDS) -> bytes:
    with open_recording(file) as recording:
        if recording.sound is None:
            raise BadItemError("it holds no sound")
        start = _fit(start, seconds, recording.seconds(recording.sound))
        samples = read_samples(recording, start, seconds, SOUND_RATE)
    if not len(samples):
        raise BadItemError("none of its sound can be decoded")
    mp3 = io.BytesIO()
    with av.open(mp3, "w", format="mp3") as output:
        _write_sound(output, "libmp3lame", samples)
    return mp3.getvalue()


def cut_mp4(file: BinaryIO, start: float) -> bytes:
    with open_recording(file) as recording:
        player = Player(recording, _VIDEO_SIDE)
        start = _fit(start, VIDEO_SECONDS, player.seconds)
        shown = next(player.play([start], VIDEO_SECONDS, _FRAMES_PER_SECOND), None)
        if not shown:
            raise NoFramesError
        samples = read_samples(recording, shown[0].time, VIDEO_SECONDS, SOUND_RATE)
    return encode_mp4(shown, samples, _FRAMES_PER_SECOND, _X264_OPTIONS)


def encode_mp4(
    shown: Iterable[Still], samples: NDArray[np.float32], per_second: int, x264: dict[str, str]
) -> bytes:
    """`samples` are mono, at SOUND_RATE."""
    mp4 = io.BytesIO()
    with av.open(mp4, "w", format="mp4") as output:
        packets = _encode_video(output, iter(shown), per_second, x264)
        if len(samples):
            _write_sound(output, "aac", samples)
        output.mux(packets)
    return mp4.getvalue()


def _fit(start: float, length: float, seconds: float) -> float:
    """Move a start that is too near the end, so that the excerpt has its full length."""
    return max(0.0, min(start, seconds - length))


def _encode_video(
    output: OutputContainer, shown: Iterator[Still], per_second: int, x264: dict[str, str]
) -> "list[av.Packet[av.VideoStream]]":
    if (opening := next(shown, None)) is None:
        raise NoFramesError
    start, first = opening
    stream = output.add_stream("libx264", per_second, x264)
    stream.width, stream.height = first.width // 2 * 2, first.height // 2 * 2
    stream.pix_fmt = "yuv420p"
    stream.thread_count = 1
    stream.codec_context.time_base = Fraction(1, 1000)
    packets = []
    for time, picture in chain([opening], shown):
        frame = av.VideoFrame.from_ndarray(np.asarray(picture))
        frame.pts, frame.time_base = round((time - start) * 1000), Fraction(1, 1000)
        packets += stream.encode(frame)
    return packets + stream.encode(None)


def _write_sound(output: OutputContainer, codec: str, samples: NDArray[np.float32]) -> None:
    stream = output.add_stream(codec, SOUND_RATE, layout="mono", bit_rate=_SOUND_BITS_PER_SECOND)
    assert isinstance(stream, av.AudioStream)
    frame = av.AudioFrame.from_ndarray(samples.clip(-1, 1)[np.newaxis], "fltp", "mono")
    frame.sample_rate, frame.pts = SOUND_RATE, 0
    output.mux(stream.encode(frame) + stream.encode(None))
