import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import dct

from mediakin.encoders.classic import frames
from mediakin.encoders.classic.audio import (
    CLASSIC_AUDIO,
    describe_sound,
    mean_and_spread,
    volume_contour,
)
from mediakin.media.sound import RATE
from tests.support.media import noise, tone


def peaks(*shares):
    """Spectra from each one's share of power by frequency."""
    return np.array([[each.get(hertz, 0) for hertz in frames.HERTZ] for each in shares])


@pytest.mark.parametrize("hertz", [110, 250, 440, 800])
def test_a_tone(hertz):
    windows = frames.split_frames(tone(hertz, rate=RATE, level=0.5))
    assert frames.volume(windows) == pytest.approx(0.5 / 2**0.5, rel=0.03)
    assert frames.zero_crossings(windows).mean() == pytest.approx(2 * hertz / RATE, rel=0.02)
    found, clarity = frames.pitch(windows)
    assert found == pytest.approx(hertz, rel=0.02)
    assert clarity.min() > 0.9
    assert frames.spectral_shape(frames.spectrum(windows))[0] == pytest.approx(hertz, rel=0.01)


def test_pitch_is_the_fundamental_even_if_that_is_missing():
    chord = sum(tone(hertz, rate=RATE) for hertz in (400, 600, 800))
    assert frames.pitch(frames.split_frames(chord))[0] == pytest.approx(200, rel=0.01)
    assert frames.pitch(frames.split_frames(noise(rate=RATE)))[1].max() < 0.3


def test_spectral_shape_by_hand():
    shares = peaks({1000: 0.8, 6000: 0.2}, dict.fromkeys(frames.HERTZ, 1 / 257))
    centroid, bandwidth, roll_off, flatness = frames.spectral_shape(shares)
    assert centroid == pytest.approx([2000, 4000])
    assert (bandwidth[0], roll_off[0]) == pytest.approx((2000, 6000))
    assert flatness[0] < -13
    assert flatness[1] == pytest.approx(0, abs=1e-5)


def test_flux_by_hand():
    assert frames.flux(peaks({500: 1}, {500: 1}, {1000: 1})) == pytest.approx([0, 0, 2**0.5])


def test_cepstrum_is_the_cosine_transform_of_the_bands():
    bands = np.full(24, 1e-6)
    bands[[0, -1]] += [0.75, 0.25]
    expected = dct(np.log(bands))[1:13] / 2
    assert frames.cepstrum(peaks({62.5: 0.75, 8000: 0.25}))[0] == pytest.approx(expected)


def test_volume_contour_by_hand():
    swell = 1 + np.cos(2 * np.pi * 4 * np.arange(125) * frames.HOP / RATE)
    quiet = 1 - np.arccos(-0.9) / np.pi
    assert volume_contour(swell) == pytest.approx([0.5, 8**-0.5, quiet, 0.2], abs=0.005)


def test_weighted_summary_by_hand():
    values = np.array([[0.0, 1], [5, 1], [99, 99]])
    assert mean_and_spread(values, np.array([4, 1, 0])) == pytest.approx([1, 1, 2, 0])


def test_the_level_of_a_recording_does_not_count():
    sound = tone(rate=RATE) + noise(rate=RATE)
    assert describe_sound(sound / 16) == pytest.approx(describe_sound(sound), abs=1e-4)


@given(st.lists(st.floats(-8, 8, width=32), min_size=2, max_size=20), st.integers(0, 2000))
def test_any_sound_has_finite_features(samples, silence):
    features = describe_sound(np.pad(np.array(samples, np.float32), silence))
    assert features.shape == (CLASSIC_AUDIO.info.width,)
    assert np.isfinite(features).all()
