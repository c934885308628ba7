"""Copies among pictures, from their thumbnails, and so the same under every encoder."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image

from mediakin.numeric.blocks import Floats, Ints, in_blocks
from mediakin_services.mapper.copies.alignment import Pixels, differences
from mediakin_services.mapper.copies.candidates import nearest_earlier
from mediakin_services.mapper.copies.contents import DistinctContents
from mediakin_services.mapper.copies.matching import Matches, match

SKETCH_SIDE = 24
FREQUENCIES = 8  # along each side; a crop of 5% upsets the higher ones
LEAST_COSINE = 0.7  # of sketches: 99% of copies reach it
SIDE = 64
# 98% of copies stay within both. Playing cards of another suit start at 0.04 overall.
MOST_OVERALL = 0.03
MOST_IN_A_PATCH = 0.4
BLOCK = 16  # pairs, whose pixels then fit in the processor's cache


def match_pictures(thumbnails: DistinctContents) -> Matches:
    sketches, known = thumbnails.sketches(_sketches), thumbnails.known
    pixels = lru_cache(2048)(lambda number: decode(thumbnails[number]))

    def compare(later: Ints, earlier: Ints) -> Floats:
        def block(pairs: slice) -> Floats:
            sides = (np.array([*map(pixels, side[pairs].tolist())]) for side in (later, earlier))
            return picture_similarity(*sides)

        thumbnails.load(later, earlier)
        return in_blocks(block, len(later), BLOCK)

    return match(known, nearest_earlier(sketches, LEAST_COSINE, known.is_pending), compare)


def picture_similarity(ours: Pixels, theirs: Pixels) -> Floats:
    overall, worst_patch = differences(ours, theirs)
    return np.where((overall <= MOST_OVERALL) & (worst_patch <= MOST_IN_A_PATCH), 1 - overall, 0)


def decode(jpeg: bytes, mode: str = "RGB", side: int = SIDE) -> Pixels:
    picture = Image.open(io.BytesIO(jpeg), formats=["JPEG"])
    picture.draft(mode, (side, side))
    return np.asarray(picture.convert(mode).resize((side, side), Image.Resampling.BILINEAR))


def _sketches(jpegs: list[bytes]) -> Floats:
    """The low frequencies of each picture's middle. A flat picture's are 0, and near no other."""
    greys = np.array([decode(jpeg, "L", SKETCH_SIDE) for jpeg in jpegs], np.float32)
    greys -= greys[:, :1, :1].copy()  # so that a flat picture leaves no rounding error
    angles = np.pi * (np.arange(SKETCH_SIDE, dtype=np.float32) + 0.5) / SKETCH_SIDE
    window = np.outer(np.sin(angles), np.sin(angles))  # a crop changes the edges most
    greys -= (greys * window).sum(axis=(1, 2), keepdims=True) / window.sum()
    steps = np.arange(FREQUENCIES, dtype=np.float32)
    cosines = np.cos(np.outer(steps, angles))
    # Otherwise a few low frequencies would make all products on white alike.
    spectra = cosines @ (greys * window) @ cosines.T * np.hypot(steps, steps[:, None])
    sketches: Floats = np.sign(spectra) * np.sqrt(np.abs(spectra))
    return sketches.reshape(len(greys), -1)
