import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from mediakin.errors import MediakinError
from mediakin.methods.base import Channel
from mediakin.methods.catalogue import load_method
from mediakin.numeric.matrices import dense
from mediakin.options import METHODS, STAR_METHODS, Options


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [name for name in METHODS if name != "consensus"])
@settings(max_examples=12)
@given(st.integers(0, 999), st.integers(1, 9), st.sampled_from([None, 1, 3]), st.booleans())
def test_a_ragged_collection_is_clustered_or_its_k_refused(name, seed, count, k, text_alone):
    """Copies, rows of zeros, absent media and a medium that is left out."""
    rng = np.random.default_rng(seed)
    text, image = rng.integers(0, 2, (2, count, 3)).astype(np.float32)
    terms = csr_array(text / 3)
    lacks = np.append(0, rng.integers(0, 3, count - 1))
    text[lacks == 1], image[lacks == 2] = np.nan, np.nan
    media = [
        Channel(text, sparse=True, terms=lambda: terms),
        Channel(image, standardise=True, weight=0 if text_alone else None, sparse=True),
    ]
    options = Options(method=name, k=None if name in STAR_METHODS else k)
    try:
        space, partition, points = load_method(name).fit(media, options)
    except MediakinError as error:
        if k == 3 and "cannot be met" in str(error):
            return
        raise
    shares = dense(partition.memberships(points))
    assert shares.shape == (count, *partition.level_sizes)
    assert set(shares.argmax(axis=1)) == set(range(shares.shape[1]))
    assert shares.shape[1] <= (options.k or count)
    np.testing.assert_allclose([*shares.sum(axis=1), space.weights.sum()], 1, rtol=1e-5)
    assert 0 <= partition.typicality(points).min() <= partition.typicality(points).max() <= 1
