"""From any of Pillow's modes and colour profiles to 8-bit sRGB with no transparency."""

import io
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps

_DEEP_GREY_MODES = ("I;16", "I;16L", "I;16B", "I;16N", "I", "F")
_SAMPLES_PER_SIDE = 8
_BACKDROP = (96, 96, 96)  # for what would vanish on white; black shows on it too
_PALE = 225  # in every channel
_LEAST_PALE_AREA = 0.4  # the white rim of a sticker has less
_CARD = 0.9  # of its bounding box, which a rectangle with round corners fills


def to_opaque_srgb(picture: Image.Image, shrink: int) -> Image.Image:
    """On grey instead, if it would vanish on white.

    Also shrinks by a whole factor, as early as the mode allows, so that little is converted.
    """
    profile = picture.info.get("icc_profile")
    if shrink >= 2 * _SAMPLES_PER_SIDE:
        # Conversions copy the picture. 64 samples for each final pixel are as good as all.
        size = (picture.width // shrink, picture.height // shrink)
        shrink = _SAMPLES_PER_SIDE
        picture = picture.resize((size[0] * shrink, size[1] * shrink), Image.Resampling.NEAREST)
    picture = _to_eight_bit_bands(picture).reduce(shrink)
    if picture.mode != "RGBA":
        return _to_srgb(picture, profile)
    colours, alpha = _to_srgb(picture.convert("RGB"), profile), picture.getchannel("A")
    page = Image.new("RGB", picture.size, "white")
    page.paste(colours, mask=alpha)
    if _vanishes(np.asarray(page), np.asarray(alpha)):
        page = Image.new("RGB", picture.size, _BACKDROP)
        page.paste(colours, mask=ImageOps.autocontrast(alpha))  # a watermark is faint on anything
    return page


def _vanishes(on_white: NDArray[np.uint8], alpha: NDArray[np.uint8]) -> bool:
    """Whether much of its area and most of its outline cannot be seen."""
    solid = alpha > alpha.max() // 4
    if solid.all():
        return False
    seen = np.minimum.reduce([*np.moveaxis(on_white, 2, 0)]) < _PALE
    if np.count_nonzero(solid & ~seen) <= _LEAST_PALE_AREA * solid.sum():
        return False
    if seen.any() and solid.sum() >= _CARD * solid.any(axis=0).sum() * solid.any(axis=1).sum():
        return False  # a photo on white, with a transparent margin
    outline = solid & _grown(~solid)
    # Twice, since a dark outline may have a pale fringe.
    return bool(np.count_nonzero(outline & ~_grown(_grown(seen))) > outline.sum() / 2)


def _grown(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    wide = np.pad(mask, 1)
    grown: NDArray[np.bool_] = (
        mask | wide[2:, 1:-1] | wide[:-2, 1:-1] | wide[1:-1, 2:] | wide[1:-1, :-2]
    )
    return grown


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
        clear = values == picture.info["transparency"]
        grey[clear] = 255
        if _vanishes(grey[..., None], np.where(clear, 0, 255).astype(np.uint8)):
            grey[clear] = _BACKDROP[0]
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
