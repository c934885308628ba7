import numpy as np
import pytest

from mediakin import MediakinError
from mediakin.options import checked_options
from mediakin.settings import CacheSettings, from_environment


def test_numpy_scalars_are_accepted():
    options = checked_options({"k": np.int64(4), "weights": {"text": np.float32(2)}})
    assert (options.k, options.weights) == (4, {"text": 2.0})


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"k": 0}, "k must be at least 1"),
        ({"k": "many"}, "`k`"),
        ({"seed": -1}, "seed"),
        ({"delay": float("nan")}, "delay"),
        ({"weights": {"smell": 1}}, "smell"),
        ({"weights": {"text": -1}}, "weight of text"),
        ({"preset": "quick"}, "quick"),
        ({"clusters": 3}, "no option 'clusters'"),
    ],
)
def test_a_wrong_option_is_named(given, named):
    with pytest.raises(MediakinError, match=named):
        checked_options(given)


def test_a_wrong_setting_is_named(monkeypatch):
    monkeypatch.setenv("MEDIAKIN_CACHE_MEGABYTES", "plenty")
    with pytest.raises(MediakinError, match="MEDIAKIN_CACHE_MEGABYTES"):
        from_environment(CacheSettings)
