"""From any of Pillow's modes and colour profiles to 8-bit sRGB on white."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

_DEEP_GREY_MODES = ("I;16", "I;16L", "I;16B", "I;16N", "I", "F")
_SAMPLES_PER_SIDE = 8


def to_srgb_on_white(picture: Image.Image, shrink: int) -> Image.Image:
    """Also shrinks by a whole factor, as early as the mode allows, so that little is converted."""
    profile = picture.info.get("icc_profile")
    if shrink >= 2 * _SAMPLES_PER_SIDE:
        # Conversions copy the picture. 64 samples for each final pixel are as good as all.
        size = (picture.width // shrink, picture.height // shrink)
        shrink = _SAMPLES_PER_SIDE
        picture = picture.resize((size[0] * shrink, size[1] * shrink), Image.Resampling.NEAREST)
    picture = _to_eight_bit_bands(picture).reduce(shrink)
    if picture.mode != "RGBA":
        return _to_srgb(picture, profile)
    page = Image.new("RGB", picture.size, "white")
    page.paste(_to_srgb(picture.convert("RGB"), profile), mask=picture)
    return page


def _to_eight_bit_bands(picture: Image.Image) -> Image.Image:
    if picture.mode in _DEEP_GREY_MODES:
        return _flatten_deep_grey(picture)
    if picture.has_transparency_data:
        return picture.convert("RGBA")
    if picture.mode in ("RGB", "L", "CMYK"):
        return picture
    return picture.convert("RGB")


def _flatten_deep_grey(picture: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns such a picture white."""
    values = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0)
    black, white = 0.0, 1.0 if picture.mode == "F" else 65535.0
    low, high = float(values.min()), float(values.max())
    # Instruments use a sliver of the range, or another range; their viewers stretch it.
    if low < high and (low < black or not white / 16 < high <= white):
        black, white = low, high
    grey = ((values - black) / (white - black) * 255).round().clip(0, 255).astype(np.uint8)
    if "transparency" in picture.info:
        grey[values == picture.info["transparency"]] = 255
    return Image.fromarray(grey)


def _to_srgb(picture: Image.Image, profile: object) -> Image.Image:
    transform = _transform(profile, picture.mode) if isinstance(profile, bytes) else None
    converted = transform.apply(picture) if transform else picture.convert("RGB")
    converted.info = {}  # the profile and the orientation have been applied
    return converted


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where the profile changes nothing or, being broken, is ignored as viewers do."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if ImageCms.getProfileDescription(source).startswith("sRGB"):
            return None
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ImageCms.PyCMSError):
        return None
