import pytest

from mediakin.classification.checks import check_labels
from mediakin.classification.records import checked_settings
from mediakin.errors import MediakinError
from mediakin.options import MOST_CLASSES, TrainingOptions

IDS = [str(number) for number in range(MOST_CLASSES + 1)]


@pytest.mark.parametrize(
    ("labels", "method", "message"),
    [
        ({}, "blend", "no labels yet"),
        ({"a.jpg": "cat"}, "blend", "ids such as 'a.jpg', the result such as '0'"),
        ({"0": "cat", "1": "cat", "x": "dog"}, "blend", "is 'cat'.*not in it: 'x'"),
        ({"0": "cat", "1": "dog"}, "r2", "only one example, so r2"),
        ({name: name for name in IDS}, "blend", "501 classes, and the limit is 500"),
    ],
)
def test_labels_that_teach_nothing_are_refused(labels, method, message):
    with pytest.raises(MediakinError, match=message):
        check_labels(labels, IDS, TrainingOptions(method))


def test_unknown_ids_and_lone_examples_are_named():
    labels = {"0": "cat", "1": "cat", "2": "dog"} | {f"x{number}": "dog" for number in range(7)}
    unknown, lone = check_labels(labels, IDS, TrainingOptions())
    assert unknown.endswith("'x3', 'x4' and 2 more.")
    assert "'dog'" in lone
    assert "'cat'" not in lone


def test_classes_that_may_be_slips_of_typing_are_named():
    labels = dict(zip(IDS, ["cat", "C", "Cat.", "C++"] * 2, strict=False))
    (note,) = check_labels(labels, IDS, TrainingOptions())
    assert note.endswith("kept apart: 'cat', 'Cat.'.")


@pytest.mark.parametrize(
    ("method", "size", "message"),
    [("R3", None, "no method 'R3'"), (None, 5, "blend takes no size"), ("r1", 2, "from 3 to 19")],
)
def test_impossible_settings_are_refused(method, size, message):
    with pytest.raises(MediakinError, match=message):
        checked_settings(method, size, TrainingOptions())
