"""A video's frames as a player shows them: upright, with square pixels, on white."""

from collections.abc import Iterator

import av
import numpy as np
from av.sidedata.sidedata import Type as SideDataType
from av.video.reformatter import VideoReformatter
from PIL import Image

from mediakin.errors import BadItemError
from mediakin.media.colour import to_srgb_on_white
from mediakin.media.recording import Recording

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


class Player:
    def __init__(self, recording: Recording) -> None:
        if recording.video is None:
            raise BadItemError("it holds no video")
        self._recording = recording
        self._stream = recording.video
        self._decoder = self._stream.codec_context
        self._pixel_aspect = float(self._stream.sample_aspect_ratio or 1)
        self._scaler = VideoReformatter()
        tags = {name.lower(): value for name, value in self._stream.metadata.items()}
        if tags.get("alpha_mode") == "1" and self._decoder.name in _ALPHA_DECODERS:
            self._decoder = av.CodecContext.create(_ALPHA_DECODERS[self._decoder.name], "r")

    def seconds(self) -> float:
        return self._recording.seconds(self._stream)

    def sample(
        self, start: float, seconds: float, per_second: float, side: int
    ) -> list[tuple[float, Image.Image]]:
        """Timed pictures, at most `per_second` a second, with a shorter side of `side`."""
        shown: list[tuple[float, Image.Image]] = []
        due = start
        for time, frame in self._recording.frames(self._stream, start, self._decoder):
            if time >= start + seconds and shown:
                break
            if time >= due - 1e-3:
                shown.append((time, self.show(frame, side)))
                due = max(due + 1 / per_second, time + 0.5 / per_second)
        return shown

    def show(self, frame: av.VideoFrame, side: int) -> Image.Image:
        """The frame with a shorter side of `side`."""
        aspect = np.clip(
            frame.width * self._pixel_aspect / frame.height, 1 / _MAX_ASPECT, _MAX_ASPECT
        )
        size = (round(side * max(aspect, 1)), round(side / min(aspect, 1)))
        transparent = frame.format.has_palette or any(c.is_alpha for c in frame.format.components)
        scaled = self._scaler.reformat(
            frame, *size, "rgba" if transparent else "rgb24", interpolation="AREA", threads=1
        )
        picture = Image.fromarray(scaled.to_ndarray())
        if transparent:
            picture = to_srgb_on_white(picture, shrink=1)
        turn = _turn(frame)
        return picture if turn is None else picture.transpose(turn)


def _turn(frame: av.VideoFrame) -> Image.Transpose | None:
    side_data = frame.side_data.get(SideDataType.DISPLAYMATRIX)
    if side_data is None:
        return None
    matrix = np.frombuffer(side_data, np.int32)[[0, 1, 3, 4]].astype(float)
    a, b, c, d = (np.sign(matrix) * (np.abs(matrix) > np.abs(matrix).max() / 2)).astype(int)
    return _UPRIGHT.get((a, b, c, d))
