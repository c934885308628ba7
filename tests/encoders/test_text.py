import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.encoders import catalogue
from mediakin.errors import BadItemError

PAIRS = [
    ("The puppy chased a ball across the garden.", "A dog is playing fetch outside."),
    ("Shares fell after the bank raised its rates.", "Investors sold stocks as interest rose."),
    ("Simmer the onions, then add the stock.", "A recipe for vegetable soup."),
]
TRANSLATIONS = [
    "小狗在花园里追球。",
    "Акции упали после повышения ставок.",
    "Faites mijoter les oignons.",
]


def encode(name, text):
    return catalogue.load(name).encode(io.BytesIO(text.encode()))


def vectors(name, texts):
    return np.vstack([encode(name, text).vectors for text in texts])


@pytest.mark.parametrize("name", ["minilm", "minilm-multilingual", "mpnet"])
def test_texts_of_one_meaning_are_nearest(name):
    first, second = (vectors(name, texts) for texts in zip(*PAIRS, strict=True))
    assert (first @ second.T).argmax(axis=1).tolist() == [0, 1, 2]


def test_the_multilingual_encoder_matches_translations():
    english = vectors("minilm-multilingual", [first for first, _ in PAIRS])
    similarity = english @ vectors("minilm-multilingual", TRANSLATIONS).T
    assert similarity.argmax(axis=1).tolist() == [0, 1, 2]
    assert similarity.diagonal().min() > 0.5


def test_each_row_describes_the_text_at_its_span():
    text = " ".join(f"{first} " * 40 for first, _ in PAIRS)
    encoded = encode("minilm", text)
    topics = (encoded.vectors @ vectors("minilm", [second for _, second in PAIRS]).T).argmax(axis=1)
    assert list(dict.fromkeys(topics)) == [0, 1, 2]
    pieces = [text[start:end] for start, end in encoded.spans.astype(int)]
    np.testing.assert_array_equal(encoded.vectors, vectors("minilm", pieces))


@pytest.mark.parametrize("text", ["", " \r\n\t", "\u3000" * 1000])
def test_blank_text_is_a_bad_item(text):
    with pytest.raises(BadItemError, match="blank"):
        encode("minilm", text)


@pytest.mark.parametrize("name", ["minilm", "minilm-multilingual"])
@given(
    st.text(min_size=1).filter(str.strip) | st.sampled_from(["\0", "\u200b", "[SEP]", "!" * 400])
)
def test_any_text_gives_unit_vectors(name, text):
    np.testing.assert_allclose(np.linalg.norm(encode(name, text).vectors, axis=1), 1, rtol=1e-5)


def test_a_vector_does_not_depend_on_what_was_encoded_before():
    texts = [text for pair in PAIRS for text in pair]
    np.testing.assert_array_equal(vectors("minilm", texts), vectors("minilm", texts[::-1])[::-1])
