"""The int8 graphs against the published models in float32. `pytest -s` prints the cosines."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity
from tokenizers import Padding, Tokenizer

from mediakin.encoders import audio, catalogue, phrases
from mediakin.encoders.network import Network
from tests import support
from tests.support.drawings import SUBJECTS, drawing
from tests.support.media import noise, tone

PYTHON = os.environ.get("MEDIAKIN_TEST_TORCH_PYTHON") or (find_spec("torch") and sys.executable)
pytestmark = pytest.mark.skipif(
    not PYTHON, reason="MEDIAKIN_TEST_TORCH_PYTHON names no Python with torch and transformers"
)
TEXTS = [
    "Watches",
    "Café owners in Zürich, 北京 and Αθήνα raised prices by 4.5%.",
    "The harbour froze early that year, and the boats lay still until spring. Nobody minded much: "
    "the cellars were full, the school stayed open, and on clear nights the whole town went out "
    "on the ice with lanterns to watch the green lights move over the northern hills.",
]


@pytest.fixture
def compare(tmp_path):
    def compare(kind, info, given, ours, least):
        script = Path(support.__path__[0], "reference_models.py")
        np.save(path := tmp_path / "arrays.npy", given)
        subprocess.run([PYTHON, "-P", script, kind, info.model, info.revision, path], check=True)
        cosines = cosine_similarity(ours, np.load(path)).diagonal()
        print(f"\n{kind} {info.model}: mean {cosines.mean():.3f}, least {cosines.min():.3f}")
        assert cosines.min() > least

    return compare


@pytest.mark.parametrize("name", ["minilm", "minilm-multilingual", "mpnet"])
def test_text(name, compare):
    ours = [catalogue.load(name).embed(text) for text in TEXTS]
    compare("sentences", catalogue.describe(name), TEXTS, ours, least=0.97)


@pytest.mark.parametrize("name", ["dinov2", "siglip"])
def test_image(name, compare):
    encoder = catalogue.load(name)
    pictures = [drawing(subject).resize((encoder.side, encoder.side)) for subject in SUBJECTS]
    ours = [encoder.embed(picture) for picture in pictures]
    compare(name, catalogue.describe(name), np.array(pictures), ours, least=0.9)


def test_phrases(compare):
    tokenizer = Tokenizer.from_file(phrases.TEXT_TOWER.folder() / "tokenizer.json").compile()
    ids = [tokenizer.encode(text, padding=Padding(pad_id=1, length=64)).ids for text in SUBJECTS]
    ours = phrases.embed_phrases(SUBJECTS)
    compare("phrases", catalogue.describe("siglip"), ids, ours, least=0.99)


def test_every_layer_of_whisper(compare):
    info = catalogue.describe("whisper")
    sound = np.concatenate([tone(440, seconds=15), noise(seconds=15)]).astype(np.float32)
    spectrogram = audio.log_mel(audio.mel_power(sound))[np.newaxis]
    states = Network(info.model, info.revision, "whisper:build").open()(spectrogram)
    compare("whisper", info, spectrogram, states.reshape(len(states), -1), least=0.9)
