import numpy as np

from mediakin.encoders.base import Encoded
from mediakin.encoders.cache import FeatureCache


def item(seed):
    rng = np.random.default_rng(seed)
    return Encoded(rng.random((3, 384), np.float32), rng.random((3, 2), np.float32), b"jpeg")


def test_features_come_back_exactly_and_only_to_their_encoder(tmp_path):
    FeatureCache(tmp_path, 2**20, "one").put({"digest": item(0)})

    found = FeatureCache(tmp_path, 2**20, "one").get(["digest", "other"])
    assert list(found) == ["digest"]
    np.testing.assert_array_equal(found["digest"].vectors, item(0).vectors, strict=True)
    np.testing.assert_array_equal(found["digest"].spans, item(0).spans, strict=True)
    assert found["digest"].thumbnail == b"jpeg"
    assert FeatureCache(tmp_path, 2**20, "another").get(["digest"]) == {}


def test_the_cache_stays_bounded_by_dropping_what_was_used_longest_ago(tmp_path):
    cache = FeatureCache(tmp_path, 2**20, "one")
    for batch in range(30):
        cache.put({f"{batch}-{index}": item(index) for index in range(20)})
        cache.get(["0-0"])

    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 1.25 * 2**20
    assert set(cache.get(["0-0", "1-0", "29-0"])) == {"0-0", "29-0"}
