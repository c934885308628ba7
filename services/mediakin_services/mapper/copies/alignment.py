"""Comparing two pictures pixel by pixel, once a crop and a change of brightness are undone."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mediakin.numeric.blocks import TINY, Floats

Pixels = NDArray[np.uint8]

COARSE = 24  # samples a side while aligning
STEPS = 3  # before and after the tones are matched; a crop of 5% settles in four
# Of a side. Only what lies within is compared, so that a crop leaves both pictures whole there.
MARGIN = 0.06
MOST_WARP = 0.08  # of each picture, so that a crop may take about twice as much
PATCH = 6  # samples a side
FINE = 8 * PATCH
# What compression alone does to a plain patch, in levels of 255.
NOISE = 10
# In levels, for the darker picture. With more, a grey product would copy a black one.
LEAST_LIFT, MOST_LIFT = -30, 80
# Luma and two colour differences. Colour counts for less, since JPEG keeps it at half the size.
_OPPONENTS = np.array([[0.3, 0.59, 0.11], [-0.1, -0.2, 0.3], [0.3, -0.25, -0.05]], np.float32)


class Differences(NamedTuple):
    """For each pair, squared errors as a share of the contrast."""

    overall: Floats
    worst_patch: Floats  # two playing cards or two mugs differ in one place only


def differences(ours: Pixels, theirs: Pixels) -> Differences:
    """Each is (pairs, side, side, 3), in RGB."""
    warp = _align(_planes(ours, 1), _planes(theirs, 1), np.zeros((len(ours), 2, 2), np.float32))
    sides = ours, theirs, _ranks(ours, warp), _ranks(theirs, -warp)
    toned = [_match_tones(*pair) for pair in zip(*sides, strict=True)]
    one, other = (_planes(np.array(side), 3) for side in zip(*toned, strict=True))
    warp = _align(one[:, :1], other[:, :1], warp)
    one, other = _patches(_sample(one, warp, FINE)), _patches(_sample(other, -warp, FINE))
    contrast = (one.var(axis=3) + other.var(axis=3)).sum(axis=1)
    errors = np.square(one - other).mean(axis=3).sum(axis=1)
    overall = (one - other).var(axis=3).sum(axis=(1, 2)) / (contrast.sum(axis=1) + TINY)
    return Differences(overall, (errors / (contrast + NOISE**2)).max(axis=1))


def _planes(pictures: Pixels, count: int) -> Floats:
    flat = pictures.reshape(len(pictures), -1, 3).swapaxes(1, 2).astype(np.float32)
    planes: Floats = _OPPONENTS[:count] @ flat
    return planes.reshape(len(pictures), count, *pictures.shape[1:3])


def _align(ours: Floats, theirs: Floats, warp: Floats) -> Floats:
    """Lucas-Kanade. A warp holds for each axis the shift and stretch by which the two meet."""
    places = _places(COARSE)
    for _ in range(STEPS):
        one = _standard(_sample(ours, warp, COARSE))
        other = _standard(_sample(theirs, -warp, COARSE))
        down, across = np.gradient(one + other, float(places[1] - places[0]), axis=(2, 3))
        slopes = np.concatenate([down, down * places[:, None], across, across * places], axis=1)
        slopes = slopes.reshape(len(warp), 4, -1)
        # The identity keeps it solvable for stripes, which say nothing about one axis.
        normal = slopes @ slopes.swapaxes(1, 2) + np.eye(4, dtype=np.float32)
        step = np.linalg.solve(normal, slopes @ (other - one).reshape(len(warp), -1, 1))
        warp = (warp + step.reshape(-1, 2, 2)).clip(-MOST_WARP, MOST_WARP)
    return warp


@cache
def _places(count: int) -> Floats:
    """From the middle of a side of length 1."""
    return np.linspace(MARGIN - 0.5, 0.5 - MARGIN, count, dtype=np.float32)


def _warped(warp: Floats, count: int) -> Floats:
    places: Floats = warp[..., :1] + (1 + warp[..., 1:]) * _places(count)
    return places


def _sample(pictures: Floats, warp: Floats, count: int) -> Floats:
    """(pairs, planes, count, count), blurred by about as much as the samples lie apart."""
    side = pictures.shape[-1]
    pixels = (np.arange(side, dtype=np.float32) + 0.5) / side - 0.5
    # In place, since these are the largest arrays of a comparison.
    weights = _warped(warp, count)[..., None] - pixels
    weights *= count
    weights *= -weights
    np.exp(np.maximum(weights, -30, out=weights), out=weights)  # subnormal numbers are slow
    weights /= weights.sum(axis=-1, keepdims=True)
    sampled: Floats = weights[:, :1] @ pictures @ weights[:, 1:].swapaxes(2, 3)
    return sampled


def _standard(pictures: Floats) -> Floats:
    centred = pictures - pictures.mean(axis=(2, 3), keepdims=True)
    scaled: Floats = centred / (centred.std(axis=(2, 3), keepdims=True) + 1)
    return scaled


def _match_tones(ours: Pixels, theirs: Pixels, own: Floats, other: Floats) -> tuple[Pixels, Pixels]:
    """The darker one gets the other's histogram, since what brightening clips cannot be restored.

    All channels share one curve, so that a product in another colour stays different. `own` and
    `other` are their ranks.
    """
    if own.sum() < other.sum():
        return _match_tones(theirs, ours, other, own)[::-1]
    levels = np.arange(256)
    middles = (own + np.append(0, own[:-1])) / 2
    curve = np.searchsorted(other, middles).clip(levels + LEAST_LIFT, levels + MOST_LIFT)
    return curve.clip(0, 255).astype(np.uint8).take(ours), theirs


def _ranks(pictures: Pixels, warp: Floats) -> Floats:
    """For each picture and level, the share of the compared area that is no brighter."""
    edges = ((_warped(warp, 2) + 0.5) * pictures.shape[1]).round().astype(int).clip(0)
    counts = [
        np.bincount(picture[slice(*rows), slice(*columns)].ravel(), minlength=256)
        for picture, (rows, columns) in zip(pictures, edges.tolist(), strict=True)
    ]
    running = np.cumsum(counts, axis=1)
    shares: Floats = running / running[:, -1:]
    return shares


def _patches(pictures: Floats) -> Floats:
    """(pairs, planes, patches, samples)"""
    count = FINE // PATCH
    cut = pictures.reshape(*pictures.shape[:2], count, PATCH, count, PATCH).swapaxes(3, 4)
    return cut.reshape(*pictures.shape[:2], count**2, PATCH**2)
