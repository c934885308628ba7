import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import zscore

from mediakin.encoders.graphs.rotation import Rotation
from mediakin.encoders.graphs.weights import Affine


@given(st.integers(2, 64), st.integers(0, 1000))
def test_writing_turned_tokens_and_reading_them_changes_nothing(width, seed):
    draw = np.random.default_rng(seed).standard_normal
    first, second = (Affine(draw((width, width)), draw(width)) for _ in range(2))
    norm, rows, rotation = Affine(draw(width), draw(width)), draw((5, width)), Rotation(width)

    def through(first, norm, second):
        normed = zscore(rows @ first.weight.T + first.bias, axis=1) * norm.weight + norm.bias
        return normed @ second.weight.T + second.bias

    turned = through(rotation.writing(first), rotation.plain_norm, rotation.reading(norm, second))
    np.testing.assert_allclose(turned, through(first, norm, second), atol=1e-8)


def test_every_channel_is_spread_thinly():
    assert np.abs(Rotation(384).matrix).max() < 0.25
