from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mediakin_services.classifier.examples import FOLDS, NEVER_HELD_OUT, arrange

LABELS = st.lists(st.sampled_from("abcde"), min_size=1, max_size=60)


@given(LABELS)
def test_no_fold_takes_a_class_away_from_training(labels):
    examples = arrange(np.arange(len(labels)), labels, seed=0)
    assert [examples.classes[target] for target in examples.targets] == [
        labels[row] for row in examples.rows
    ]
    for target, name in enumerate(examples.classes):
        folds = examples.folds[examples.targets == target]
        if labels.count(name) == 1:
            assert folds.tolist() == [NEVER_HELD_OUT]
        else:
            assert np.ptp(np.bincount(folds, minlength=FOLDS)) <= 1


@given(LABELS, st.randoms())
def test_the_order_of_the_labels_does_not_matter(labels, random):
    rows = random.sample(range(len(labels)), len(labels))
    plain = arrange(np.arange(len(labels)), labels, seed=3)
    shuffled = arrange(np.array(rows), [labels[row] for row in rows], seed=3)
    assert plain.rows.tolist() == shuffled.rows.tolist()
    assert plain.folds.tolist() == shuffled.folds.tolist()


def test_a_beginning_keeps_proportions_and_rare_classes():
    labels = ["a"] * 3000 + ["b"] * 1000 + ["c"] * 2
    sizes = Counter(arrange(np.arange(len(labels)), labels, seed=0)[:102].targets.tolist())
    assert sizes[2] == 2
    assert 74 <= sizes[0] <= 76
