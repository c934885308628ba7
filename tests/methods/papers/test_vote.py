from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import adjusted_rand_score

from mediakin import VoteClustering
from mediakin.methods.papers.ballot_box import media_sizes, say_of_media
from mediakin.methods.papers.mappers import (
    Ballot,
    adequacy,
    adequacy_mapper,
    common_clusters,
    optimal_mapper,
    overlaps,
)

TRUTH = np.repeat(range(4), 15)


def medium(seed, groups=TRUTH, noise=0.3):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(4, 12))[groups] + rng.normal(0, noise, (len(groups), 12))


def test_only_objects_with_both_media_overlap():
    ours, theirs = Ballot(np.array([0, 0, 1, -1, 1]), 2), Ballot(np.array([2, 2, 0, 1, -1]), 3)
    assert overlaps(ours, theirs).tolist() == [[0, 0, 2], [1, 0, 0]]


def test_adequacy_by_hand():
    # The shares are (3/4, 1/4) and (1, 0), so the concentrations are 10/16 and 1.
    table = np.array([[6, 2], [1, 0]])
    np.testing.assert_allclose(adequacy(table), [[30 / 64, 10 / 64], [1, 0]])
    # The small, pure cluster wins column 0, although the other matching agrees on more objects.
    assert adequacy_mapper(table).tolist() == [1, 0]
    assert optimal_mapper(table).tolist() == [0, 1]


@given(arrays(int, (4, 4), elements=st.integers(0, 9)))
def test_both_mappers_match_one_to_one_and_the_optimal_one_cannot_be_beaten(table):
    assert sorted(adequacy_mapper(table)) == sorted(optimal_mapper(table)) == [0, 1, 2, 3]
    best = max(table[range(4), columns].sum() for columns in permutations(range(4)))
    assert table[range(4), optimal_mapper(table)].sum() == best


@pytest.mark.parametrize("mapper", [adequacy_mapper, optimal_mapper])
def test_spare_clusters_join_their_best_match(mapper):
    assert mapper(np.array([[5, 0], [0, 5], [1, 3]])).tolist() == [0, 1, 1]


def test_a_medium_is_mapped_through_another_or_keeps_its_own_clusters():
    labels = [
        [0, 1, -1, -1, -1, -1],
        [1, 0, 1, 0, -1, -1],
        [-1, -1, 1, 0, -1, -1],
        [-1, -1, -1, -1, 0, 1],
    ]
    ballots = [Ballot(np.array(own), 2) for own in labels]
    targets, k = common_clusters(ballots, [0, 3, 2, 1], adequacy_mapper)
    assert ([each.tolist() for each in targets], k) == ([[0, 1], [1, 0], [1, 0], [2, 3]], 4)


def test_the_weights_by_hand():
    text, image = np.array([[1.0, 2, 3], [0, 0, 4]]), np.array([[5.0, 0], [np.nan, np.nan]])
    says = say_of_media(media_sizes([text, image], sized=True), np.array([1, 2]))
    np.testing.assert_allclose(says, [[3 / 5, 2 / 5], [1, 0]])


@pytest.mark.parametrize("combine", ["xie-beni", "inverse", "printed", "equal"])
def test_the_vote_is_the_papers_formula(combine):
    media = [medium(0).clip(0), medium(1, noise=0.6).clip(0.5) - 0.5]
    fitted = VoteClustering(4, combine=combine, by_size=True).fit(media)
    total = np.zeros((len(TRUTH), 4))
    for voter, targets, x in zip(fitted.space_.voters, fitted.space_.targets, media, strict=True):
        count = (x != 0).sum(axis=1, keepdims=True).clip(1)
        weight = {
            "xie-beni": voter.xie_beni * count / count.mean(),
            "printed": voter.xie_beni * count / 24,
            "inverse": count / count.mean() / voter.xie_beni,
            "equal": 1,
        }
        total[:, targets] += weight[combine] * voter.memberships(x) / 2
    expected = (total / total.sum(axis=1, keepdims=True))[:, fitted.partition_.columns]
    np.testing.assert_allclose(fitted.memberships_, expected, atol=1e-5)


def test_media_may_have_different_k_and_gaps():
    text, image = medium(0), medium(1, TRUTH // 2)
    image[::3] = np.nan
    fitted = VoteClustering([4, 2], weights=[1, 0.1]).fit([text, image])
    assert [voter.k for voter in fitted.space_.voters] == [4, 2]
    assert adjusted_rand_score(TRUTH, fitted.labels_) == 1


def test_a_constant_medium_has_no_say():
    fitted = VoteClustering(4).fit([np.ones((len(TRUTH), 3)), medium(0)])
    assert adjusted_rand_score(TRUTH, fitted.labels_) == 1


def test_media_that_never_meet_share_k_out():
    photos, sounds = medium(0), medium(1)
    photos[30:], sounds[:30] = np.nan, np.nan
    assert adjusted_rand_score(TRUTH, VoteClustering(4).fit_predict([photos, sounds])) == 1
    with pytest.raises(ValueError, match="no medium in common"):
        VoteClustering(1).fit([photos, sounds])


def test_an_object_with_the_wrong_picture_disagrees_most():
    media = [medium(0), medium(1)]
    media[1][7] = media[1][-1]
    assert VoteClustering(4).fit(media).space_.disagreement(media).argmax() == 7
