from math import hypot, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.encoders.classic.terms import Vocabulary, count_terms, relative_frequencies

TEXTS = ["The cat chased the cats and a dog.", "A dog barks.", "Dogs and birds."]


@pytest.mark.parametrize(
    ("text", "language", "counts"),
    [
        (TEXTS[0], "en", {"cat": 2, "chase": 1, "dog": 1}),
        ("Die Katzen und die Katze", "de", {"katz": 2}),
        ("我们的足球比赛，足球", "zh", {"足球": 2, "比赛": 1}),
        ("12 + 30 = ?", "en", {}),
    ],
)
def test_terms_are_stems_without_stop_words(text, language, counts):
    assert count_terms(text, language) == counts


def test_terms_are_counted_far_past_the_opening():
    assert count_terms("cat " * 1000 + "dog", "en") == {"cat": 1000, "dog": 1}


def test_relative_frequencies_by_hand():
    table = relative_frequencies([TEXTS[0], "the", TEXTS[1]], "en")
    assert table.toarray().tolist() == [[0.5, 0.25, 0.25, 0], [0, 0, 0, 0], [0, 0, 0.5, 0.5]]


def test_tf_idf_by_hand():
    vocabulary = Vocabulary.fit(TEXTS, "en", width=6)
    assert vocabulary.terms == ("dog", "bark", "bird", "cat", "chase")
    rare = 1 + log(4 / 2)
    weights = [1, 0, 0, (1 + log(2)) * rare, rare, 0]
    assert vocabulary.weigh(TEXTS[0]) == pytest.approx(np.divide(weights, hypot(*weights)))


def test_a_narrow_vocabulary_keeps_the_commonest_terms():
    vocabulary = Vocabulary.fit(TEXTS, "en", width=1)
    assert vocabulary.weigh(TEXTS[0]).tolist() == [1]
    assert vocabulary.weigh("A cat").tolist() == [0]


@given(st.lists(st.text(max_size=30), max_size=4), st.text(max_size=30))
def test_any_text_has_length_one_or_zero(texts, text):
    vector = Vocabulary.fit([*texts, text], "en", width=200).weigh(text)
    assert np.linalg.norm(vector) == pytest.approx(bool(count_terms(text, "en")) * 1.0)
