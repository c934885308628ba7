import numpy as np
import pytest

from mediakin.methods.consensus.votes import correspondence, fit_medium
from tests.support.embeddings import topic_media, without


def test_a_mediums_clusters_map_onto_the_final_ones():
    (features,), truth = topic_media([30, 30, 30], media=1)
    features = without(features, [0, 7])
    voter = fit_medium(features, 3, 0)
    labels = voter.labels(features)
    present = labels >= 0

    assert np.flatnonzero(~present).tolist() == [0, 7]
    stands_for = correspondence(labels, voter.k, np.eye(3, dtype=np.float32)[truth])
    np.testing.assert_array_equal(stands_for[labels[present]], truth[present])


@pytest.mark.parametrize("count", [1, 2, 5])
def test_fewer_objects_than_k_get_a_cluster_each(count):
    (features,), _ = topic_media([1] * count, media=1)
    assert sorted(fit_medium(features, 8, 0).labels(features)) == list(range(count))


def test_quality_ranks_structure_above_noise():
    clear, blurred = (topic_media([25] * 12, 1, noise)[0][0] for noise in (0.3, 10))
    assert fit_medium(clear, 4, 0).quality > 2 * fit_medium(blurred, 4, 0).quality
