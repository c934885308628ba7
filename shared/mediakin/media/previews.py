"""A small stand-in for a picture, for the report to embed."""

import io

from PIL import Image

THUMBNAIL_SIDE = 224


def thumbnail(image: Image.Image) -> bytes:
    """An RGB picture as a JPEG whose longer side is at most THUMBNAIL_SIDE."""
    scale = THUMBNAIL_SIDE / max(image.size)
    if scale < 1:
        size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
        image = image.resize(size, Image.Resampling.BILINEAR)
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=75)
    return jpeg.getvalue()
