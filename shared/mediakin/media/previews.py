"""Small stand-ins for items, for the report to embed."""

import io
from dataclasses import dataclass
from typing import BinaryIO

from PIL import Image

THUMBNAIL_SIDE = 224


@dataclass(frozen=True)
class Clip:
    data: bytes
    mime: str


def thumbnail(image: Image.Image) -> bytes:
    """An RGB picture as a JPEG whose longer side is at most THUMBNAIL_SIDE."""
    scale = THUMBNAIL_SIDE / max(image.size)
    if scale < 1:
        size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
        image = image.resize(size, Image.Resampling.BILINEAR)
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=75)
    return jpeg.getvalue()


def sound_clip(file: BinaryIO, start_seconds: float) -> Clip:
    """A few seconds of a recording's sound, as MP3."""
    from mediakin.media.clips import cut_mp3  # loads FFmpeg, which thumbnails do not need

    return Clip(cut_mp3(file, start_seconds), "audio/mpeg")


def video_clip(file: BinaryIO, start_seconds: float) -> Clip:
    """A few seconds of a video with its sound, as H.264 and AAC in MP4."""
    from mediakin.media.clips import cut_mp4

    return Clip(cut_mp4(file, start_seconds), "video/mp4")
