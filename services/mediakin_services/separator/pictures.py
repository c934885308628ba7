"""A picture's size, by which pages and documents tell their icons from their content."""

import warnings
from typing import BinaryIO

from PIL import Image

_ICON_FORMATS = ("PNG", "GIF", "JPEG", "WEBP", "BMP")


def sides_of(file: BinaryIO) -> tuple[int, int] | None:
    """From the header alone. Whatever is wrong with the file is reported when it is decoded."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return Image.open(file, formats=_ICON_FORMATS).size
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
