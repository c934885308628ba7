import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mediakin.encoders import catalogue
from mediakin.encoders.phrases import embed_phrases
from mediakin.errors import BadItemError
from tests.support.drawings import SUBJECTS, drawing
from tests.support.media import image_bytes


def encode(picture, format="PNG", name="dinov2"):
    return catalogue.load(name).encode(io.BytesIO(image_bytes(picture, format)))


def vectors(pictures, name="dinov2"):
    return np.vstack([encode(picture, name=name).vectors for picture in pictures])


@pytest.mark.parametrize("name", ["dinov2", "siglip-160", "siglip"])
def test_drawings_of_one_subject_are_nearest(name):
    first, second = (vectors([drawing(s, seed) for s in SUBJECTS], name) for seed in (0, 1))
    assert (first @ second.T).argmax(axis=1).tolist() == [0, 1, 2]


@pytest.mark.parametrize("name", ["siglip-160", "siglip"])
def test_phrases_lie_near_the_pictures_that_they_describe(name):
    pictures, phrases = vectors(map(drawing, SUBJECTS), name), embed_phrases(SUBJECTS)
    assert (pictures @ phrases.T).argmax(axis=1).tolist() == [0, 1, 2]
    for reader in (name, f"{name}-video"):
        np.testing.assert_array_equal(catalogue.text_tower(reader).embed(SUBJECTS), phrases)


@pytest.mark.parametrize("name", ["dinov2", "dinov2-video", "classic-image", "minilm"])
def test_other_encoders_have_no_text_tower(name):
    assert catalogue.text_tower(name) is None


def test_a_picture_is_one_row_with_a_thumbnail_of_its_shape():
    encoded = encode(drawing("a house").resize((1200, 600)))
    assert encoded.spans.tolist() == [[0, 0]]
    assert Image.open(io.BytesIO(encoded.thumbnail)).size == (224, 112)


def test_size_and_format_hardly_matter():
    picture = drawing("a house")
    large = encode(picture.resize((2800, 2400)), "JPEG")
    assert large.vectors[0] @ catalogue.load("dinov2").embed(picture) > 0.93


@given(st.integers(1, 900), st.integers(1, 900), st.sampled_from(["white", "black", "red"]))
def test_a_picture_of_any_shape_gives_a_unit_vector(width, height, colour):
    vector = catalogue.load("dinov2").embed(Image.new("RGB", (width, height), colour))
    assert np.linalg.norm(vector) == pytest.approx(1, rel=1e-5)


def test_a_vector_does_not_depend_on_what_was_encoded_before():
    pictures = [drawing(subject) for subject in SUBJECTS]
    np.testing.assert_array_equal(vectors(pictures), vectors(pictures[::-1])[::-1])


def test_what_is_no_picture_is_a_bad_item():
    with pytest.raises(BadItemError, match="not a picture"):
        catalogue.load("dinov2").encode(io.BytesIO(b"plain words"))
