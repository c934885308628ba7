import io

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from mediakin.encoders import audio, catalogue
from mediakin.errors import SilenceError
from tests.encoders.graphs.references import reference, short_sound
from tests.support.media import RATE, knocks, noise, sound_bytes, tone


def encode(samples, **options):
    return catalogue.load("whisper").encode(io.BytesIO(sound_bytes(samples, **options)))


def siren(seed):
    times = np.arange(RATE) / RATE
    hertz = 800 + 20 * seed + 300 * np.sin(2 * np.pi * (3 + seed / 5) * times)
    return 0.5 * np.sin(2 * np.pi * np.cumsum(hertz) / RATE)


def test_a_row_for_each_stretch_with_its_span():
    encoded = encode(np.concatenate([tone(seconds=7), noise(seconds=7)]))
    assert encoded.vectors.shape == (2, catalogue.describe("whisper").width)
    assert encoded.vectors.dtype == encoded.spans.dtype == np.float32
    assert encoded.spans.tolist() == [[0, 7], [7, 14]]


def test_kinds_of_sound_are_told_apart_whatever_their_level_format_and_cut():
    kinds = [siren, knocks, noise, lambda seed: tone(300 + 10 * seed)]
    vectors = [
        encode(
            np.pad(kind(seed), (seed * 5000, 0)) / (1 + 4 * seed), format=["wav", "mp3"][seed % 2]
        ).vectors[0]
        for kind in kinds
        for seed in range(4)
    ]
    clusters = KMeans(4, n_init=5, random_state=0).fit_predict(scale(np.float64(vectors)))
    assert adjusted_rand_score(np.repeat(range(4), 4), clusters) == 1


def test_level_and_silence_around_a_sound_do_not_count():
    plain, other = encode(siren(0)).vectors[0], encode(siren(3)).vectors[0]
    quiet_and_late = encode(np.pad(siren(0), (3 * RATE, RATE)) / 4).vectors[0]
    assert np.linalg.norm(plain - quiet_and_late) < np.linalg.norm(plain - other) / 3


def test_the_shortest_click_has_features():
    assert np.isfinite(encode(np.array([0.0, 0.5, 0.0])).vectors).all()


def test_silence_has_none():
    with pytest.raises(SilenceError):
        encode(np.zeros(RATE))


@pytest.mark.parametrize(("hertz", "band"), [(260, 6), (1005, 26), (4010, 62)])
def test_a_tone_falls_in_its_mel_band(hertz, band):
    power = audio.mel_power(tone(hertz))
    assert power.shape == (80, 100)
    assert power[:, 50].argmax() == band


def test_the_spectrogram_is_whispers_own():
    spectrogram = audio.log_mel(audio.mel_power(short_sound()))
    np.testing.assert_allclose(spectrogram, reference("spectrogram", "whisper"), atol=1e-3)
