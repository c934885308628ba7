import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mediakin.numeric.duplicates import near_duplicates
from tests.support.embeddings import topic_media, without


@settings(max_examples=10)
@given(st.integers(0, 10_000), st.sampled_from([0, 0.05]))
def test_copies_point_to_their_first_and_the_rest_to_themselves(seed, jitter):
    rng = np.random.default_rng(seed)
    media, _ = topic_media([400] * 3, seed=seed)
    expected = np.concatenate([np.arange(1200), rng.integers(30, size=100)])
    media = [x[expected] + jitter * rng.normal(size=(1300, x.shape[1])) for x in media]
    np.testing.assert_array_equal(near_duplicates(media), expected)


def test_copies_must_match_in_every_medium():
    (text, image), _ = topic_media([20, 20])
    text[1:5] = text[0]
    image[1] = image[0]
    roots = near_duplicates([text, without(image, [3, 4])])
    assert roots[:5].tolist() == [0, 0, 2, 3, 3]
