import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score as ari

from mediakin import ConsensusClustering
from mediakin.methods.base import Channel
from mediakin.methods.consensus.space import fit_shared_space
from tests.support.embeddings import topic_media


@pytest.mark.parametrize("sizes", [[60, 60], [200, 30, 20], [40] * 5, [3000, *[20] * 9]])
def test_a_few_answers_that_are_given_many_times_are_a_cluster_each(sizes):
    media, labels = topic_media(sizes, noise=0)
    model = ConsensusClustering().fit(media)
    assert ari(labels, model.labels_) == 1
    assert model.strengths_.min() > 0.3


@pytest.mark.parametrize("size", [2, 3, 4])
def test_many_tiny_groups_are_strong_and_as_many_pieces_of_noise_are_not(size):
    (groups,), labels = topic_media([size] * 100, media=1, noise=0.3)
    model = ConsensusClustering().fit(groups)
    assert ari(labels, model.labels_) > 0.9
    assert np.median(model.strengths_) > 0.7
    noise = ConsensusClustering(100).fit(np.random.default_rng(0).normal(size=groups.shape))
    assert np.median(noise.strengths_[noise.labels_]) < 0.15


@pytest.mark.parametrize("times", [100, 1e6])
def test_one_very_long_vector_counts_by_its_direction(times):
    (features,), labels = topic_media([75] * 4, media=1)
    features[0] *= times
    assert ari(labels, ConsensusClustering().fit_predict(features)) == 1


@pytest.mark.parametrize("weight", [0.2, 1, 3])
@pytest.mark.parametrize("leader", ["appearance", "motion"])
@pytest.mark.parametrize("captions_agree", [False, True])
def test_a_weight_on_video_goes_to_the_view_that_leads(weight, leader, captions_agree):
    (text, look, motion), _ = topic_media([30] * 4, media=3)
    (unrelated,), _ = topic_media([30] * 4, media=1, seed=1)
    if leader == "motion":
        look = 1 + 0.02 * topic_media([30] * 4, media=1, seed=2)[0][0]
    video = Channel(np.hstack([look, motion]), weight=weight, motion_from=look.shape[1])
    captions = Channel(text if captions_agree else unrelated, weight=1)
    weights = fit_shared_space([captions, video], None, 0).view_weights
    by_view = dict(zip(("appearance", "motion"), weights[1:] / weights[0], strict=True))
    assert by_view.pop(leader) == pytest.approx(weight)
    assert by_view.popitem()[1] <= 0.41 * weight
