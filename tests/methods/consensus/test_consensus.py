import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score as ari
from threadpoolctl import threadpool_limits

from mediakin import ConsensusClustering
from mediakin.errors import MediakinError
from tests.support.embeddings import topic_media, without

MEDIA, LABELS = topic_media([60, 50, 40, 30])


@pytest.mark.parametrize("k", [4, None])
def test_topics_are_found_and_numbered_by_falling_size(k):
    np.testing.assert_array_equal(ConsensusClustering(k).fit_predict(MEDIA), LABELS)


def test_one_array_is_one_medium_whatever_its_type():
    for features in (MEDIA[0], MEDIA[0].astype(float), MEDIA[0].tolist(), [MEDIA[0]]):
        assert ari(LABELS, ConsensusClustering(4).fit_predict(features)) == 1


def test_two_media_tell_apart_what_neither_does_alone():
    (first,), _ = topic_media([1, 1, 1], media=1, noise=0)
    rng = np.random.default_rng(0)
    media = [first[np.array(sees)[LABELS]] for sees in ([0, 0, 1, 2], [0, 1, 2, 2])]
    media = [features + 0.5 * rng.normal(size=features.shape) for features in media]
    assert ari(LABELS, ConsensusClustering(4).fit_predict(media)) == 1


def test_votes_follow_each_medium_and_mark_absent_ones():
    text, image = without(MEDIA[0], [5]), MEDIA[1].copy()
    stranger = np.flatnonzero(LABELS[0] != LABELS)[0]
    image[0] = image[stranger]
    votes = ConsensusClustering(4).fit([text, image]).votes_
    expected = np.column_stack([LABELS, LABELS])
    expected[5, 0], expected[0, 1] = -1, LABELS[stranger]
    np.testing.assert_array_equal(votes, expected)


def test_an_object_between_two_topics_shows_it():
    a, b = (LABELS == 1).argmax(), (LABELS == 2).argmax()
    media = [np.vstack([x, (x[a] + x[b]) / 2]) for x in MEDIA]
    memberships = ConsensusClustering(4).fit(media).memberships_
    assert memberships[-1, [1, 2]].min() > 0.2
    assert memberships[:-1].max(axis=1).min() > 0.8


@given(
    seed=st.integers(0, 10_000),
    count=st.integers(1, 40),
    widths=st.lists(st.sampled_from([1, 2, 5, 32]), min_size=1, max_size=3),
    absent=st.sampled_from([0, 0.3, 0.8]),
    k=st.none() | st.integers(1, 12),
)
def test_any_small_collection_gets_a_sound_answer_or_a_named_k(seed, count, widths, absent, k):
    rng = np.random.default_rng(seed)
    lacks = rng.random((count, len(widths))) < absent
    lacks[np.arange(count), rng.integers(len(widths), size=count)] = lacks[0] = False
    media = [without(rng.normal(size=(count, w)), lacks[:, m]) for m, w in enumerate(widths)]
    media = [np.vstack([features, features[:1]]) for features in media]
    model = ConsensusClustering(k, seed)
    try:
        memberships = model.fit(media).memberships_
    except MediakinError as error:
        refusal = str(error)
    else:
        refusal = None
    if refusal:
        assert f"k = {k} cannot be met" in refusal
        assert k > count or min(widths) <= 2
        return
    sizes = np.bincount(model.labels_, minlength=memberships.shape[1])
    assert memberships.shape == (count + 1, k or len(sizes))
    assert memberships.dtype == np.float32
    assert sizes.min() > 0
    assert (np.diff(sizes) <= 0).all()
    assert model.medium_weights_.sum() == pytest.approx(1)
    np.testing.assert_allclose(memberships.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(memberships[0], memberships[-1])
    np.testing.assert_array_equal(model.predict_proba(media), memberships)
    np.testing.assert_array_equal(model.predict(media), model.labels_)


def test_an_object_gets_the_same_bits_alone_or_in_a_batch():
    media = [without(MEDIA[0], slice(0, 20, 3)), without(MEDIA[1], slice(1, 20, 3))]
    model = ConsensusClustering().fit(media)
    for row in range(20):
        alone = model.predict_proba([features[[row]] for features in media])
        np.testing.assert_array_equal(alone[0], model.memberships_[row])


def test_the_core_count_changes_nothing(monkeypatch):
    media, _ = topic_media([700, 600, 500, 400], noise=3)
    results = []
    for cores in (1, 4):
        monkeypatch.setattr("mediakin.numeric.blocks.core_count", lambda cores=cores: cores)
        with threadpool_limits(cores):
            results.append(ConsensusClustering().fit(media).memberships_)
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("count", [1, 2, 300])
def test_identical_objects_are_one_cluster(count):
    model = ConsensusClustering().fit([np.tile(x[0], (count, 1)) for x in MEDIA])
    np.testing.assert_array_equal(model.memberships_, np.ones((count, 1)))
    np.testing.assert_array_equal(model.score_samples([x[:1] for x in MEDIA]), [1])


@pytest.mark.parametrize("sizes", [[3, 2], [4, 3, 3], [8, 8, 7, 7]])
def test_a_handful_of_objects_finds_its_topics(sizes):
    media, labels = topic_media(sizes)
    assert ari(labels, ConsensusClustering().fit_predict(media)) == 1


@given(
    seed=st.integers(0, 10_000),
    groups=st.lists(
        st.tuples(st.integers(2, 14), st.sampled_from([0, 0.01, 0.1, 0.6])), min_size=2, max_size=3
    ),
    media=st.integers(1, 2),
)
def test_a_few_plain_groups_are_found_however_tight_each_is(seed, groups, media):
    sizes, noise = map(np.array, zip(*groups, strict=True))
    centres, labels = topic_media(sizes, media, noise=0, width=128, seed=seed)
    rng = np.random.default_rng(seed)
    features = [x + noise[labels, None] * rng.normal(size=x.shape) for x in centres]
    model = ConsensusClustering(len(groups)).fit(features)
    assert ari(labels, model.labels_) == 1
    assert model.score_samples(features).min() > 0.4


@pytest.mark.parametrize("count", [2, 5, 6])
def test_a_few_unrelated_objects_are_not_each_a_cluster(count):
    media, _ = topic_media([1] * count, width=384)
    assert ConsensusClustering().fit(media).n_clusters_ <= (count + 1) // 2


@pytest.mark.parametrize("k", [2, None])
def test_one_dominant_topic_stays_whole(k):
    media, labels = topic_media([570, 30])
    assert ari(labels, ConsensusClustering(k).fit_predict(media)) == 1


@pytest.mark.parametrize("jitter", [0, 0.02])
def test_many_copies_do_not_make_a_topic(jitter):
    rng = np.random.default_rng(0)
    media = [np.vstack([x, x[0] + jitter * rng.normal(size=(500, x.shape[1]))]) for x in MEDIA]
    labels = ConsensusClustering().fit_predict(media)
    assert ari([*LABELS, *[LABELS[0]] * 500], labels) == 1


def test_very_tight_topics_are_not_mistaken_for_copies():
    media, labels = topic_media([30] * 8, noise=0.02)
    assert ari(labels, ConsensusClustering().fit_predict(media)) == 1


def test_small_clusters_are_found_beside_large_ones():
    media, labels = topic_media([1500, 1000, 800, *[12] * 20], noise=0.8)
    model = ConsensusClustering().fit(media)
    assert model.n_clusters_ == 23
    assert ari(labels, model.labels_) > 0.999


def test_it_clones_and_refuses_to_predict_unfitted():
    fresh = clone(ConsensusClustering(3, 7, weights=[1, None]).fit(MEDIA))
    assert (fresh.n_clusters, fresh.random_state, fresh.weights) == (3, 7, [1, None])
    with pytest.raises(NotFittedError):
        fresh.predict(MEDIA)


@pytest.mark.parametrize(
    ("options", "media", "message"),
    [
        ({"n_clusters": 181}, MEDIA, "k = 181 cannot be met"),
        ({"n_clusters": 3}, np.tile(MEDIA[0][:2], (9, 1)), "2 of the 18 objects"),
        ({"n_clusters": 0}, MEDIA, "n_clusters must be"),
        ({"n_clusters": 2.5}, MEDIA, "n_clusters must be"),
        ({"weights": [1]}, MEDIA, "one value for each of the 2 media"),
        ({"weights": [1, -1]}, MEDIA, "must be 0 or more"),
        ({"weights": [0, 0]}, MEDIA, "Every medium has weight 0"),
        ({}, [MEDIA[0], MEDIA[1][1:]], r"\[180, 179\] rows"),
        ({}, [without(x, [3]) for x in MEDIA], "Row 3 is NaN in every medium"),
        ({}, [MEDIA[0], without(MEDIA[1], (4, 2))], "Row 4 of medium 1"),
    ],
)
def test_bad_input_is_named(options, media, message):
    with pytest.raises(ValueError, match=message):
        ConsensusClustering(**options).fit(media)


def test_predicting_other_media_is_refused():
    with pytest.raises(ValueError, match=r"X has 48 features, .* in media of \[48, 48\]"):
        ConsensusClustering(2).fit(MEDIA).predict(MEDIA[0])
