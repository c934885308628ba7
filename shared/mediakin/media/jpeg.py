"""Decoding no more of a JPEG than a small picture needs.

Even at an eighth of its size, the decoder must step through every bit of a baseline JPEG. So a
camera's own preview is taken where it can be trusted, and a progressive file's first scans.
"""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, JpegImagePlugin
from PIL.JpegImagePlugin import JpegImageFile

from mediakin.errors import BadItemError

MAX_SCANS = 50  # encoders write about ten, and each costs a pass over the whole picture
_END = b"\xff\xd9"
_MARKER = re.compile(rb"\xff([\xc0-\xcf\xd9-\xfe])")
_EXIF_PREFIX = b"Exif\0\0"
_MP_ENTRIES = 0xB002
_PREVIEW_MIN_PIXELS = 2_000_000  # below this, checking a preview costs more than it saves
_CHECKED_SHARE = 1 / 12
_PREVIEW_TOLERANCE = 4.0  # mean difference in level, of 255


def open_jpeg(file: BinaryIO) -> JpegImageFile:
    """Unlike Image.open, admits the 200-megapixel photos of phones. The caller sets the limit."""
    return JpegImagePlugin.jpeg_factory(file)


def decode_jpeg(source: JpegImageFile, file: BinaryIO, side: int) -> Image.Image:
    """The picture as stored, not yet upright, with a shorter side of at least `side`."""
    file.seek(0)
    data = file.read()
    if source.info.get("progressive"):
        # The first scans hold each block's mean, which is all that an eighth of the size shows.
        return _decode_cut(_first_scans(data, source, min(source.size) >= 8 * side), side)
    if preview := _trusted_preview(source, data, side):
        preview.info = source.info
        return preview
    try:
        return _decode(source, side)
    except OSError:
        return _decode_cut(data, side)


def _decode(jpeg: JpegImageFile, side: int) -> Image.Image:
    jpeg.draft(None, (side, side))
    jpeg.load()
    return jpeg


def _decode_cut(data: bytes, side: int) -> Image.Image:
    picture, rows = _decode_start(data, side)
    if data.endswith(_END) or rows == picture.height:
        return picture
    if rows < picture.height / 2:
        raise BadItemError("truncated JPEG picture: more than half is missing")
    return picture.crop((0, 0, picture.width, rows))


def _decode_start(data: bytes, side: int) -> tuple[Image.Image, int]:
    """The picture, and how many of its rows the data reaches. libjpeg fills the rest with grey."""
    picture = _decode(JpegImageFile(io.BytesIO(data + _END)), side)
    last_column = np.asarray(picture.crop((picture.width - 1, 0, picture.width, picture.height)))
    reached = np.abs(last_column.reshape(picture.height, -1) - 127.5).max(axis=1) > 1
    return picture, len(np.trim_zeros(reached, "b"))


def _first_scans(data: bytes, source: JpegImageFile, only_means: bool) -> bytes:
    """A progressive file up to the scan that is one too many, properly ended if there is one."""
    with_means: set[int] = set()
    position = scans = 0
    while marker := _MARKER.search(data, position):
        start = marker.end()
        has_enough = scans == MAX_SCANS or (only_means and len(with_means) == source.layers)
        if has_enough or marker[0] == _END:
            return data[: marker.start()] + _END
        position = start + int.from_bytes(data[start : start + 2])
        if marker[1] == b"\xda":
            scans += 1
            header = data[start + 3 : position]  # components and tables, then coefficients
            if header[-3:-2] == b"\0":
                with_means.update(header[:-3:2])
    return data


def _trusted_preview(source: JpegImageFile, data: bytes, side: int) -> Image.Image | None:
    """Editors often keep the preview from before a crop, a turn or a redaction. So the file must
    be as a camera wrote it, with none of the headers that editors add, and start as the preview."""
    edited = source.info.keys() & {"jfif", "adobe", "photoshop"}
    if edited or source.width * source.height < _PREVIEW_MIN_PIXELS:
        return None
    with suppress(OSError, SyntaxError, ValueError, LookupError, TypeError, struct.error):
        for embedded in _previews(source, data):
            preview = JpegImageFile(io.BytesIO(embedded))
            stretch = abs(preview.width / source.width * source.height / preview.height - 1)
            if side <= min(preview.size) < min(source.size) and stretch < 0.01:
                picture = _decode(preview, side)
                return picture if _starts_alike(picture, data, side) else None
    return None


def _previews(source: JpegImageFile, data: bytes) -> Iterator[bytes]:
    """Exif's thumbnail, then the larger ones of the Multi-Picture Format."""
    tags = source.getexif().get_ifd(ExifTags.IFD.IFD1)
    if offset := tags.get(ExifTags.Base.JpegIFOffset):
        exif = source.info["exif"].removeprefix(_EXIF_PREFIX)
        yield exif[offset : offset + tags[ExifTags.Base.JpegIFByteCount]]
    # Pillow has dropped the base of these offsets by now: it is the start of the MPF header.
    base = data.find(b"MPF\0") + 4
    for entry in (getattr(source, "mpinfo", None) or {}).get(_MP_ENTRIES, ()):
        if entry["Attribute"]["MPType"].startswith("Large Thumbnail"):
            yield data[base + entry["DataOffset"] :][: entry["Size"]]


def _starts_alike(preview: Image.Image, data: bytes, side: int) -> bool:
    picture, rows = _decode_start(data[: int(len(data) * _CHECKED_SHARE)], side)
    if not rows or picture.mode != preview.mode:
        return False
    share = 0.8 * rows / picture.height  # the last rows blend into the grey
    top, preview_top = (
        image.resize((32, 2), Image.Resampling.BOX, (0, 0, image.width, image.height * share))
        for image in (picture, preview)
    )
    return bool(
        np.abs(np.asarray(top, float) - np.asarray(preview_top)).mean() < _PREVIEW_TOLERANCE
    )
