import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.errors import MediakinError
from mediakin.media.sound import RATE
from mediakin_services.audio_clusterer.activity import FRAME, SHORTEST, utterances
from mediakin_services.audio_clusterer.transcribing import transcribe
from mediakin_services.audio_clusterer.whisper import BASE, Checkpoint, load, loop_length
from mediakin_services.demo.sounds import SOUNDS, sound
from tests.support.media import knocks, noise, tone
from tests.support.speech import KEYWORDS, samples_of, spoken, timeline

ABSENT = Checkpoint("openai/whisper-absent", "0")


def words(samples):
    return " ".join(segment.text for segment in transcribe(samples, BASE)).lower()


@pytest.fixture
def no_models(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDIAKIN_MODELS", str(tmp_path))
    monkeypatch.setenv("MEDIAKIN_CACHE", str(tmp_path))


@pytest.mark.parametrize("gain", [1, 0.003])
def test_words_come_with_their_times_at_any_level(gain):
    samples = gain * timeline(50, {3: spoken("birds"), 40: spoken("trains")})
    segments = list(transcribe(samples, BASE))
    for word, start in [("woodpecker", 3), ("avalanche", 40)]:
        (found,) = (segment for segment in segments if word in segment.text)
        assert start - 1 < found.start < found.end < start + 6


def test_speech_longer_than_whisper_hears_at_once_is_whole_and_in_order():
    text = words(np.concatenate([spoken(topic) for topic in [*KEYWORDS] * 2]))
    said = [word for word in re.findall(r"\w+", text) if word in KEYWORDS.values()]
    assert said == [*KEYWORDS.values()] * 2


def test_speech_stays_in_its_own_language():
    """The clip was synthesised by eSpeak NG."""
    assert "mi familia vive" in words(samples_of(Path(__file__).with_name("spanish.opus")))


def test_noise_tones_and_silence_get_no_words_and_need_no_whisper(no_models):
    others = [sound(topic, "seed") for topic in SOUNDS]
    for samples in [noise(), tone(), knocks(1), tone(level=0), tone(seconds=0), *others]:
        assert not list(transcribe(samples.astype(np.float32), ABSENT))


def test_a_missing_model_names_the_way_round_it(no_models):
    with pytest.raises(MediakinError, match=r"whisper-absent.*--no-transcribe"):
        list(transcribe(spoken("birds"), ABSENT))


def test_whisper_is_less_sure_of_noise_than_of_speech():
    assert load(BASE).hear(noise(seconds=3)).confidence < -1
    assert load(BASE).hear(spoken("birds")).confidence > -0.5


@given(st.lists(st.tuples(st.sampled_from([0, 0.4, 1]), st.integers(SHORTEST, 1200)), min_size=1))
def test_utterances_cover_all_speech_once_and_fit_whisper(runs):
    probability = np.concatenate([np.full(length, value, np.float32) for value, length in runs])
    found = list(utterances(probability))
    assert all(0 < it.stop - it.start <= 30 * RATE for it in found)
    assert all(first.stop <= second.start for first, second in pairwise(found))
    for it in found:
        probability[it.start // FRAME : it.stop // FRAME] = 0
    assert probability.max() < 1


@given(st.integers(0, 20), st.integers(1, 20))
def test_a_loop_is_cut_back_to_one_phrase(before, period):
    opening, phrase = list(range(before)), list(range(100, 100 + period))
    said = [*opening, *phrase * 20]
    end = next(end for end in range(len(said)) if loop_length(said[:end]))
    assert end > before + 2 * period
    assert said[: end - loop_length(said[:end])] == opening + phrase
