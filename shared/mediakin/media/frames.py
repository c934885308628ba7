"""A video's frames as a player shows them: upright, with square pixels, opaque."""

from collections.abc import Iterator
from typing import NamedTuple

import av
import numpy as np
from av.sidedata.sidedata import Type as SideDataType
from av.video.reformatter import VideoReformatter
from PIL import Image

from mediakin.errors import BadItemError
from mediakin.media.colour import to_opaque_srgb
from mediakin.media.recording import MAX_FRAME_PIXELS, Recording

# Bounds the run-up where key frames are very far apart: 500 frames of 1920 x 1080.
_PIXELS_PER_EXCERPT = 10**9
_CHEAPEST_FRAME = 200_000  # pixels that take as long as handling any frame does
_LARGE_SIDE = 480
_HIGH_RATE = 23
_TIME_TOLERANCE = 0.002  # containers round times to milliseconds
_MAX_ASPECT = 8
# FFmpeg's own VP8 and VP9 decoders ignore transparency.
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
# By the signs of the display matrix's upper left 2 x 2.
_UPRIGHT = {
    (-1, 0, 0, 1): Image.Transpose.FLIP_LEFT_RIGHT,
    (-1, 0, 0, -1): Image.Transpose.ROTATE_180,
    (1, 0, 0, -1): Image.Transpose.FLIP_TOP_BOTTOM,
    (0, 1, 1, 0): Image.Transpose.TRANSPOSE,
    (0, 1, -1, 0): Image.Transpose.ROTATE_270,
    (0, -1, -1, 0): Image.Transpose.TRANSVERSE,
    (0, -1, 1, 0): Image.Transpose.ROTATE_90,
}


class NoFramesError(BadItemError):
    def __init__(self) -> None:
        limit = MAX_FRAME_PIXELS // 10**6  # FFmpeg does not say which
        super().__init__(f"its frames are damaged, or larger than the limit of {limit} megapixels")


class Still(NamedTuple):
    time: float
    picture: Image.Image


class Player:
    """Plays parts of one video, scaled to a shorter side of `side`, within a budget of work."""

    def __init__(self, recording: Recording, side: int) -> None:
        if recording.video is None:
            raise BadItemError("it holds no video")
        self._recording = recording
        self._stream = recording.video
        self._side = side
        self._decoder = _decoder(self._stream)
        self._scaler = VideoReformatter()
        self._turn: Image.Transpose | None = None
        self._shown_any = False
        self.seconds = recording.seconds(self._stream)

    def key_frame_time(self, time: float) -> float | None:
        """Where a seek to that time lands. Decodes nothing."""
        return self._recording.landing(self._stream, time)

    def play(self, starts: list[float], seconds: float, per_second: int) -> Iterator[list[Still]]:
        """For each start, what is on screen `per_second` times a second, without repeats.

        Seeks to the first start only, and decodes its way to the others.
        """
        frames = self._decode(starts[0], _PIXELS_PER_EXCERPT * len(starts))
        current, upcoming, shown = next(frames, None), next(frames, None), None
        if current is None:
            return
        late = max(0.0, current[0] - starts[0])
        for start in starts:
            stills: list[Still] = []
            for tick in start + late + np.arange(0, seconds, 1 / per_second):
                while upcoming is not None and upcoming[0] <= tick + _TIME_TOLERANCE:
                    current, upcoming = upcoming, next(frames, None)
                time = max(start, current[0])  # in a damaged file, time can run backwards
                if current is not shown and (
                    not stills or time > stills[-1].time + _TIME_TOLERANCE
                ):
                    stills.append(Still(time, self._show(current[1])))
                    shown = current
            if stills:
                yield stills

    def _decode(self, start: float, pixels: int) -> Iterator[tuple[float, av.VideoFrame]]:
        for time, frame in self._recording.frames(self._stream, start, self._decoder):
            yield time, frame
            if (pixels := pixels - max(frame.width * frame.height, _CHEAPEST_FRAME)) < 0:
                return

    def _show(self, frame: av.VideoFrame) -> Image.Image:
        if not self._shown_any:  # reading a frame's side data keeps it alive until a collection
            self._turn, self._shown_any = _turn(frame), True
        aspect = frame.width * float(self._stream.sample_aspect_ratio or 1) / frame.height
        aspect = min(max(aspect, 1 / _MAX_ASPECT), _MAX_ASPECT)
        size = (round(self._side * max(aspect, 1)), round(self._side / min(aspect, 1)))
        transparent = frame.format.has_palette or any(c.is_alpha for c in frame.format.components)
        scaled = self._scaler.reformat(
            frame, *size, "rgba" if transparent else "rgb24", interpolation="AREA", threads=1
        )
        picture = Image.fromarray(scaled.to_ndarray())
        if transparent:
            picture = to_opaque_srgb(picture, shrink=1)
        return picture if self._turn is None else picture.transpose(self._turn)


def _decoder(stream: av.VideoStream) -> av.VideoCodecContext:
    decoder = stream.codec_context
    tags = {name.lower(): value for name, value in stream.metadata.items()}
    if tags.get("alpha_mode") == "1" and decoder.name in _ALPHA_DECODERS:
        decoder = av.Codec(_ALPHA_DECODERS[decoder.name], "r").create("video")
        decoder.options, decoder.thread_count = dict(stream.codec_context.options), 1
    # Two savings that do not show in small pictures taken a few times a second.
    if min(stream.width, stream.height) >= _LARGE_SIDE:
        decoder.options["skip_loop_filter"] = "all"
        if (stream.average_rate or 0) >= _HIGH_RATE:
            decoder.options["skip_frame"] = "noref"
    return decoder


def _turn(frame: av.VideoFrame) -> Image.Transpose | None:
    side_data = frame.side_data.get(SideDataType.DISPLAYMATRIX)
    if side_data is None:
        return None
    matrix = np.frombuffer(side_data, np.int32)[[0, 1, 3, 4]].astype(float)
    a, b, c, d = (np.sign(matrix) * (np.abs(matrix) > np.abs(matrix).max() / 2)).astype(int)
    return _UPRIGHT.get((a, b, c, d))
