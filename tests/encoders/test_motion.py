import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from mediakin.encoders.motion import REACH, WIDTH, describe_motion, match_blocks

SIDE = 48
WITHIN_REACH = st.floats(0.5 - REACH, REACH - 0.5)


def texture(seed):
    smooth = ndimage.gaussian_filter(
        np.random.default_rng(seed).normal(size=(SIDE, SIDE)), 2, mode="wrap"
    )
    return (128 + 40 * smooth / smooth.std()).astype(np.float32)


def pan(picture, dx, dy, steps=6):
    return [ndimage.shift(picture, (dy * n, dx * n), mode="grid-wrap") for n in range(steps)]


def spin(picture, degrees):
    return [ndimage.rotate(picture, degrees * n, reshape=False, mode="mirror") for n in range(6)]


def zoom(picture, factor):
    scales = factor ** -np.arange(6)
    return [
        ndimage.affine_transform(picture, np.eye(2) * s, (1 - s) * SIDE / 2, mode="mirror")
        for s in scales
    ]


def describe(stills, per_second=8):
    return describe_motion(np.array(stills, np.float32), np.arange(len(stills)) / per_second)


@settings(max_examples=30)
@given(WITHIN_REACH, WITHIN_REACH)
def test_a_shift_is_found_to_a_fraction_of_a_pixel(dx, dy):
    shifts, change, residue = match_blocks(np.array(pan(texture(0), dx, dy, steps=2)))
    assert np.median(np.abs(shifts - complex(dx, dy))) < 0.35
    assert np.median(residue) <= np.median(change) / 4 + 1e-3


def test_movements_are_told_apart_whatever_they_show():
    movements = [
        lambda picture: pan(picture, 2, 0),
        lambda picture: pan(picture, -2, 0),
        lambda picture: pan(picture, 0, 2),
        lambda picture: pan(picture, 0.4, 0),
        lambda picture: spin(picture, 5),
        lambda picture: spin(picture, -5),
        lambda picture: zoom(picture, 1.08),
        lambda picture: zoom(picture, 1 / 1.08),
        lambda picture: [picture + 30 * (n % 2) for n in range(6)],
        lambda picture: [picture] * 6,
    ]
    first, second = (
        np.array([describe(move(texture(seed))) for move in movements]) for seed in (0, 1)
    )
    distances = np.linalg.norm(first[:, None] - second, axis=2)
    assert distances.argmin(axis=1).tolist() == [*range(len(movements))]


def test_the_frame_rate_does_not_count():
    slow = describe(pan(texture(0), 3, 0), per_second=4)
    assert slow @ describe(pan(texture(0), 1.5, 0), per_second=8) > 0.95


@pytest.mark.parametrize("stills", [1, 6])
def test_a_still_scene_with_compression_noise_has_no_motion(stills):
    grain = np.random.default_rng(0).normal(0, 0.8, (stills, SIDE, SIDE))
    assert not describe(texture(0) + grain).any()


@settings(max_examples=30)
@given(arrays(np.uint8, (3, SIDE, SIDE)))
def test_any_stills_give_a_vector_no_longer_than_one(stills):
    vector = describe(stills)
    assert vector.shape == (WIDTH,)
    assert np.linalg.norm(vector) <= 1
