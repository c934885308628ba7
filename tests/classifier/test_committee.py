import numpy as np
import pytest

from mediakin.numeric.blocks import one_hot
from mediakin.options import TrainingOptions
from mediakin_services.classifier import learners, predictions
from mediakin_services.classifier import members as pool
from mediakin_services.classifier.committee import ABSTAINS, choices, elect
from mediakin_services.classifier.examples import arrange
from tests.support.classifying import Trained, blobs

TRUTH = np.arange(240) % 4


def accuracy(trained, scores):
    return np.mean(choices(scores) == TRUTH[trained.others])


@pytest.mark.parametrize("method", ["blend", "r0"])
def test_a_useless_medium_is_outvoted(method):
    features = {"text": blobs(TRUTH * 0, 1, seed=0), "image": blobs(TRUTH, 1, seed=1)}
    trained = Trained(features, range(120), TRUTH[:120], method=method)
    assert accuracy(trained, trained.shares) > 0.95
    np.testing.assert_allclose(trained.shares.sum(axis=1), 1, atol=1e-5)


def test_unlabelled_objects_make_up_for_few_labels():
    trained = Trained({"text": blobs(TRUTH, 1.6, seed=0)}, range(8), TRUTH[:8])
    supervised = accuracy(trained, trained.predicted["text-kernel"])
    assert accuracy(trained, trained.shares) > supervised + 0.08


@pytest.mark.parametrize("method", ["blend", "r0", "r1", "r2"])
def test_selecting_among_guessers_does_not_inflate_the_accuracy(method):
    rng = np.random.default_rng(0)
    examples = arrange(np.arange(60), ["a", "b"] * 30, seed=0)
    members = [f"text-{number}" for number in range(30)]
    reported, inflated = [], []
    for _ in range(10):
        guesses = {member: one_hot(rng.integers(2, size=60), 2) for member in members}
        committee = elect(members, guesses.get, examples, TrainingOptions(method, 3))
        reported.append(
            predictions.held_out_accuracy(
                committee.held_out_shares(guesses.get, examples), examples
            )
        )
        inflated.append(predictions.held_out_accuracy(committee.shares(guesses.get), examples))
    assert np.mean(reported) < 0.56 < np.mean(inflated)


@pytest.mark.parametrize("method", ["blend", "r2"])
def test_members_abstain_where_their_medium_is_absent(method):
    text, image, audio = (blobs(TRUTH, noise, seed) for seed, noise in enumerate([0.3, 1, 1]))
    text[200:] = image[230:] = audio[:230] = np.nan
    features = {"text": text, "image": image, "audio": audio}
    trained = Trained(features, range(40), TRUTH[:40], method=method, size=3)

    text_votes = choices(trained.predicted[trained.committee.speakers["text"]])
    assert ((text_votes == ABSTAINS) == (trained.others >= 200)).all()
    chosen = choices(trained.shares)
    assert np.mean(chosen[-40:-10] == TRUTH[200:230]) > 0.8
    # No labelled object has a sound, so those that have nothing else are asked for first.
    assert (chosen[-10:] == ABSTAINS).all()
    assert (
        predictions.worth_labelling(trained.shares, trained.others, trained.views["shared"])[0]
        >= 230
    )


def test_a_majority_of_the_chosen_decides_and_another_medium_stands_by():
    examples = arrange(np.arange(10), ["a", "b"] * 5, seed=0)
    right = one_hot(examples.targets, 2)
    held_out = {"text-a": right, "text-b": right, "text-c": right, "image-a": right[:, ::-1]}
    committee = elect(list(held_out), held_out.get, examples, TrainingOptions("r0", 3))
    said = {"text-a": [0, -1], "text-b": [0, -1], "text-c": [1, -1], "image-a": [1, 1]}
    shares = committee.shares(lambda member: one_hot(np.array(said[member]), 2))
    np.testing.assert_allclose(shares, [[2 / 3, 1 / 3], [0, 1]], atol=1e-3)


@pytest.mark.parametrize("method", ["blend", "r1"])
def test_objects_that_are_all_alike_or_one_class_in_a_medium_break_no_member(method):
    text, image = np.ones((8, 6), np.float32), blobs(TRUTH[:8], 1, seed=0)
    image[[1, 3, 4]] = np.nan
    trained = Trained({"text": text, "image": image}, range(5), [0, 1, 0, 1, 2], method=method)
    np.testing.assert_allclose(trained.shares.sum(axis=1), 1, atol=1e-5)


def test_many_labels_are_sampled_for_learning_but_all_checked(monkeypatch):
    sizes = []

    def kernel(view, examples, seed):
        sizes.append(len(examples))
        return learners.kernel(view, examples, seed)

    monkeypatch.setattr(pool, "MOST_EXAMPLES", 50)
    monkeypatch.setitem(pool._OWN, "kernel", kernel)
    labels = TRUTH.copy()
    labels[[7, 150]] = [0, 1]
    trained = Trained({"text": blobs(TRUTH, 0.7, seed=0)}, range(240), labels)
    assert max(sizes) == 50
    assert predictions.confusion_matrix(trained.held_out, trained.examples).sum() == 240
    doubted = trained.examples.rows[predictions.doubtful(trained.held_out, trained.examples)]
    assert sorted(doubted) == [7, 150]


def test_suggestions_are_uncertain_and_not_copies_of_each_other():
    text = blobs(TRUTH, 0.5, seed=0)
    text[200:230] = (text[TRUTH == 0].mean(axis=0) + text[TRUTH == 1].mean(axis=0)) / 2
    trained = Trained({"text": text}, range(20), TRUTH[:20])
    suggested = predictions.worth_labelling(trained.shares, trained.others, trained.views["shared"])
    assert len(set(suggested)) == predictions.SUGGESTIONS
    assert [row in range(200, 230) for row in suggested] == [True] + [False] * 19
