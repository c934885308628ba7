"""The int8 graphs against the published models in float32. `pytest -s` prints the cosines."""

import pytest
from sklearn.metrics.pairwise import cosine_similarity

from mediakin.encoders import catalogue, phrases
from mediakin.encoders.onnx_model import OnnxModel
from tests.encoders.graphs import references
from tests.support.drawings import SUBJECTS


def compare(kind, name, ours, least):
    published = references.reference(kind, name)
    assert len(ours) == len(published)
    cosines = cosine_similarity(ours, published).diagonal()
    print(f"\n{kind} {name}: mean {cosines.mean():.3f}, least {cosines.min():.3f}")
    assert cosines.min() > least


@pytest.mark.parametrize("name", references.TEXT_MODELS)
def test_text(name):
    ours = [catalogue.load(name).embed(text) for text in references.TEXTS]
    compare("sentences", name, ours, least=0.97)


@pytest.mark.parametrize("name", references.IMAGE_MODELS)
def test_image(name):
    encoder = catalogue.load(name)
    ours = [encoder.embed(picture) for picture in references.pictures(encoder.side)]
    compare(references.architecture(name), name, ours, least=0.9)


def test_phrases():
    compare("phrases", "siglip", phrases.embed_phrases(SUBJECTS), least=0.99)


def test_every_layer_of_whisper():
    info = catalogue.describe("whisper")
    model = OnnxModel(info.model, info.revision, "whisper:build")
    states = model.open()(references.long_spectrogram())
    compare("whisper", "whisper", references.sketch(states), least=0.9)
