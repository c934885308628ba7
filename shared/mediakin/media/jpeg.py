"""Decoding no more of a JPEG than a small picture needs."""

from typing import BinaryIO

from PIL import Image, ImageFile, JpegImagePlugin


def open_jpeg(file: BinaryIO) -> ImageFile.ImageFile:
    """Unlike Image.open, admits the 200-megapixel photos of phones. The caller sets the limit."""
    return JpegImagePlugin.jpeg_factory(file)


def decode_jpeg(source: ImageFile.ImageFile, file: BinaryIO, side: int) -> Image.Image:
    source.draft(None, (side, side))
    return source
