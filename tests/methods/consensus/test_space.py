import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import roc_auc_score

from mediakin.methods.consensus.fitting import fit_partition
from tests.support.embeddings import space_of, topic_media, without

MEDIA, LABELS = topic_media([75] * 4)
(UNRELATED,), UNRELATED_LABELS = topic_media([75] * 4, media=1, seed=1)
NOISE = np.random.default_rng(0).normal(size=MEDIA[0].shape).astype(np.float32)


def cluster(media, k=4, **options):
    space = space_of(media, k, **options)
    points = space.transform(media)
    return space, fit_partition(points, k, 0).labels(points)


def test_a_medium_unrelated_to_two_others_changes_nothing():
    space = space_of([UNRELATED, *MEDIA], 4)
    assert space.weights.tolist() == [0, 0.5, 0.5]
    assert space.notes[0] == "unrelated to the others"
    assert space.agreement[1, 2] > 0.5
    np.testing.assert_array_equal(
        space.transform([UNRELATED, *MEDIA]), space_of(MEDIA, 4).transform(MEDIA)
    )


@pytest.mark.parametrize(
    ("media", "weights", "followed", "expected"),
    [
        ([MEDIA[0], UNRELATED], None, 0, LABELS),
        ([MEDIA[0], UNRELATED], [None, 1], 1, UNRELATED_LABELS),
        ([MEDIA[0], UNRELATED], [0, None], 1, UNRELATED_LABELS),
        ([NOISE, MEDIA[0]], None, 1, LABELS),
        ([np.ones_like(NOISE), MEDIA[0]], None, 1, LABELS),
        ([without(UNRELATED, slice(60, None)), MEDIA[0]], None, 1, LABELS),
    ],
)
def test_one_of_two_unrelated_media_is_followed(media, weights, followed, expected):
    space, labels = cluster(media, weights=weights)
    assert space.weights[followed] == 1
    assert ari(expected, labels) == 1


def test_the_notes_say_that_two_media_are_unrelated():
    notes = space_of([MEDIA[0], UNRELATED], 4).notes
    assert notes == ("followed, as the media are unrelated", "unrelated to the others")


@pytest.mark.parametrize("weights", [None, [0, None], [None, 0]])
def test_objects_that_lack_a_medium_join_their_topic(weights):
    media = [without(MEDIA[0], slice(100)), without(MEDIA[1], slice(200, None))]
    assert ari(LABELS, cluster(media, weights=weights)[1]) == 1


@pytest.mark.parametrize("owners", [1, 3, 30])
@pytest.mark.parametrize("k", [4, None])
def test_having_a_rare_medium_makes_no_cluster(owners, k):
    space, labels = cluster([MEDIA[0], without(UNRELATED + 10, slice(owners, None))], k)
    assert space.weights[1] < 0.1
    assert ari(LABELS, labels) == 1


@pytest.mark.parametrize("podcasts", [1, 4, 150])
@pytest.mark.parametrize("k", [2, 8, None])
def test_media_that_never_meet_share_no_cluster(podcasts, k):
    media = [without(MEDIA[0], slice(podcasts)), without(MEDIA[1], slice(podcasts, None))]
    space, labels = cluster(media, k)
    assert not set(labels[:podcasts]) & set(labels[podcasts:])
    assert np.isnan(space.agreement[0, 1])


def test_media_that_never_meet_each_find_their_topics():
    media = [without(MEDIA[0], slice(150)), without(MEDIA[1], slice(150, None))]
    assert ari(LABELS + 4 * (np.arange(300) < 150), cluster(media, None)[1]) == 1


def test_standardising_stops_one_loud_column_from_deciding():
    loud = np.hstack([MEDIA[0], 1000 * NOISE[:, :3]])
    assert ari(LABELS, cluster([loud])[1]) < 0.5
    assert ari(LABELS, cluster([loud], standardise=[True])[1]) == 1


def test_swapped_media_disagree_whether_fitted_or_new():
    swapped = np.arange(300) % 20 == 0
    image = MEDIA[1].copy()
    for row in np.flatnonzero(swapped):
        image[row] = MEDIA[1][LABELS[row] != LABELS][row // 2]
    space = space_of([MEDIA[0][:200], image[:200]], 4)
    scores = space.disagreement([without(MEDIA[0], [299]), image])
    assert roc_auc_score(swapped[:200], scores[:200]) > 0.99
    assert roc_auc_score(swapped[200:299], scores[200:299]) > 0.99
    assert np.isnan(scores[299])
