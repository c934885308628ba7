"""A picture as a viewer shows it, decoded no larger than it is needed."""

import io
import struct
import warnings
from contextlib import suppress
from itertools import islice
from typing import BinaryIO

from PIL import ExifTags, Image, ImageFile, ImageSequence, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from mediakin.errors import BadItemError
from mediakin.media.colour import to_opaque_srgb
from mediakin.media.formats import IMAGE_SIGNATURES, RECORDING_SIGNATURES, identify
from mediakin.media.jpeg import decode_jpeg, open_jpeg

MAX_PIXELS = 120_000_000
MAX_JPEG_PIXELS = 260_000_000  # a JPEG is decoded at an eighth of its width and height
_OPENING_PIXELS = 50_000_000  # how much of an animation is searched for a frame that is not blank
_OPENING_FRAMES = 100
_NO_PAGE = 0b101  # a TIFF's marks for a smaller copy of another frame, and for a mask

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# Pillow's plugins report a damaged file in all of these ways.
_DECODING_ERRORS = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    LookupError,
    TypeError,
    RuntimeError,
    ArithmeticError,
    struct.error,
)


def read_image(file: BinaryIO, side: int, page: int = 0) -> Image.Image:
    """An upright, opaque sRGB picture; for a sound file, its cover art.

    Its shorter side is at least `side` if the source is that large, and under twice that.
    `page` is one of `tiff_pages`.
    """
    file_format = identify(file)
    if file_format in RECORDING_SIGNATURES:
        file = _cover_art(file)
        file_format = identify(file)
    if file_format is None or file_format not in IMAGE_SIGNATURES:
        raise BadItemError("not a picture of a known format" if file.read(1) else "it is empty")
    try:
        with warnings.catch_warnings(action="ignore"):  # about odd metadata, and large sizes
            return _decode(file, file_format, side, page)
    except Image.DecompressionBombError as error:
        raise _too_large(MAX_PIXELS) from error
    except UnidentifiedImageError as error:  # its message holds a memory address
        raise BadItemError(f"damaged {file_format} picture: unreadable header") from error
    except _DECODING_ERRORS as error:
        raise BadItemError(f"damaged {file_format} picture: {error}") from error


def tiff_pages(file: BinaryIO, most: int) -> list[int]:
    """The frames that are pages, as far as they can be found."""
    pages: list[int] = []
    with (
        suppress(*_DECODING_ERRORS, Image.DecompressionBombError),
        warnings.catch_warnings(action="ignore"),
    ):
        source = open_picture(file, "TIFF")
        for index, frame in enumerate(islice(ImageSequence.Iterator(source), most)):
            if not pages or not frame.getexif().get(ExifTags.Base.NewSubfileType, 0) & _NO_PAGE:
                pages.append(index)
    return pages


def _decode(file: BinaryIO, file_format: str, side: int, page: int) -> Image.Image:
    if file_format == "SVG":
        from mediakin.media.svg import render_svg

        return _shown(render_svg(file, side), side)
    source = open_picture(file, file_format)
    if page:
        source.seek(page)
    limit = MAX_JPEG_PIXELS if file_format == "JPEG" else MAX_PIXELS
    if source.width * source.height > limit:
        raise _too_large(limit)
    if isinstance(source, JpegImageFile):
        picture = _shown(decode_jpeg(source, file, side), side)
    else:
        source.draft(None, (side, side))  # takes a HEIC's own thumbnail, if it is large enough
        picture = _opening_frame(source, side)
    turn = _UPRIGHT.get(_orientation(source))
    return picture if turn is None else picture.transpose(turn)


def open_picture(file: BinaryIO, file_format: str) -> ImageFile.ImageFile:
    if file_format == "JPEG":
        return open_jpeg(file)
    if file_format == "HEIF":
        from pillow_heif import HeifImageFile

        return HeifImageFile(file)  # type: ignore[no-untyped-call]
    return Image.open(file, formats=[file_format])


def _opening_frame(source: ImageFile.ImageFile, side: int) -> Image.Image:
    """The first frame or page that is not one flat colour, since animations often fade in."""
    first = _shown(source, side)
    if _is_flat(first) and source.format in ("GIF", "PNG", "WEBP", "AVIF"):
        count = min(_OPENING_FRAMES, _OPENING_PIXELS // (source.width * source.height))
        later = (_shown(frame, side) for frame in islice(ImageSequence.Iterator(source), 1, count))
        return next((frame for frame in later if not _is_flat(frame)), first)
    return first


def _is_flat(picture: Image.Image) -> bool:
    return picture.getcolors(1) is not None


def _shown(picture: Image.Image, side: int) -> Image.Image:
    picture.load()
    return to_opaque_srgb(picture, shrink=max(1, min(picture.size) // side))


def _orientation(source: Image.Image) -> int:
    try:
        return int(source.getexif().get(ExifTags.Base.Orientation, 1))
    except _DECODING_ERRORS:  # viewers show a picture whose metadata is broken
        return 1


def _too_large(limit: int) -> BadItemError:
    return BadItemError(f"the picture is larger than the limit of {limit // 10**6} megapixels")


def _cover_art(file: BinaryIO) -> BinaryIO:
    from mediakin.media.recording import open_recording

    with open_recording(file) as recording:
        if recording.cover is None:
            raise BadItemError("a sound or video file with no cover art, not a picture")
        return io.BytesIO(bytes(next(recording.packets(recording.cover), b"")))
