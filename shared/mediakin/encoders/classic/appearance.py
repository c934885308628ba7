"""Global features of a picture: colour, wavelet texture and shape."""

import cv2
import numpy as np
import pywt
from numpy.typing import NDArray
from PIL import Image

from mediakin.encoders.classic.columns import root_shares
from mediakin.numeric.blocks import Floats

SIDE = 128
RGB_LEVELS = (4, 4, 4)
HSV_LEVELS = (12, 3, 3)
_CELLS = 4  # along each side
_QUIET_DETAIL = 1.0  # in grey levels, so that flat areas have a finite logarithm
_HU_DEGREES = np.array([1, 2, 2, 2, 4, 3, 4])  # of each invariant, in the moments

RGB_WIDTH = int(np.prod(RGB_LEVELS))
HSV_WIDTH = int(np.prod(HSV_LEVELS))
WAVELET_WIDTH = (3 + 6) * _CELLS**2
MOMENTS_WIDTH = len(_HU_DEGREES)


def squared(picture: Image.Image) -> Image.Image:
    """What the features are taken from, so that they do not depend on a picture's size."""
    return picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR)


def rgb_histogram(square: Image.Image) -> Floats:
    return _joint_histogram(np.asarray(square), RGB_LEVELS)


def hsv_histogram(square: Image.Image) -> Floats:
    pixels = np.array(square.convert("HSV"))
    # Red, where hue wraps around, lies in the middle of a bin. So do the other pure colours.
    pixels[..., 0] += 128 // HSV_LEVELS[0]
    return _joint_histogram(pixels, HSV_LEVELS)


def wavelet_summary(square: Image.Image) -> Floats:
    """Two levels of Haar's transform, averaged over each cell of a grid.

    First the approximation of Y, Cb and Cr, from 0 to 4. Then the logarithm of the magnitude of
    Y's horizontal, vertical and diagonal detail, coarse level first.
    """
    channels = np.asarray(square.convert("YCbCr"), np.float32).transpose(2, 0, 1)
    approximation, *levels = pywt.wavedec2(channels, "haar", level=2)
    layout = [_cell_means(channel) / 255 for channel in approximation]
    details = [_cell_means(np.abs(band[0])) for level in levels for band in level]
    return np.concatenate([*layout, *np.log(np.add(details, _QUIET_DETAIL))])


def hu_moments(square: Image.Image) -> Floats:
    """The seven invariants of the grey levels, as logarithms at the first one's degree.

    Their signs are dropped, so that a picture and its mirror image are alike.
    """
    grey = np.asarray(square.convert("L"), np.float64) / 255
    invariants = np.abs(cv2.HuMoments(cv2.moments(grey)).ravel())
    logarithms: Floats = np.log(invariants ** (1 / _HU_DEGREES) + 1e-3)
    return logarithms


def _joint_histogram(pixels: NDArray[np.uint8], levels: tuple[int, int, int]) -> Floats:
    steps = pixels.reshape(-1, 3) * np.array(levels) // 256
    return root_shares(np.ravel_multi_index(tuple(steps.T), levels), int(np.prod(levels)))


def _cell_means(band: Floats) -> Floats:
    means: Floats = band.reshape(_CELLS, len(band) // _CELLS, _CELLS, -1).mean(axis=(1, 3))
    return means.ravel()
