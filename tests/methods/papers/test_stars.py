import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import mediakin
from mediakin.methods.papers.similarity import FuzzyGrade
from mediakin.methods.papers.star_partition import fit_stars
from mediakin.methods.papers.star_rules import best_star, cliques, full_stars, stars


class Table:
    def __init__(self, values):
        self.values = np.float32(values)

    def __len__(self):
        return len(self.values)

    def __call__(self, rows):
        return self.values[rows]


FIVE = Table(
    [
        [1.0, 0.8, 0.6, 0.1, 0.0],
        [0.8, 1.0, 0.2, 0.1, 0.0],
        [0.6, 0.2, 1.0, 0.9, 0.0],
        [0.1, 0.1, 0.9, 1.0, 0.0],
        [0.0, 0.0, 0.0, 0.0, 1.0],
    ]
)


def grade(ours, theirs):
    def ratio(a, b):
        return min(a, b) / max(a, b) if max(a, b) else 1

    common = [(a, b) for a, b in zip(ours, theirs, strict=True) if a and b]
    either = np.count_nonzero(ours + theirs)
    return sum(ratio(a, b) + ratio(1 - a, 1 - b) for a, b in common) / 2 / max(either, 1)


def test_the_fuzzy_grade_by_hand():
    # One common term of three: (0.25 / 0.5 + 0.5 / 0.75) / 2 = 7/12. The last row meets 0 / 0.
    grades = FuzzyGrade([[0.5, 0.5, 0], [0.25, 0, 0.75], [0, 0, 1]])(np.arange(3))
    np.testing.assert_allclose(grades[0], [1, 7 / 36, 0], rtol=1e-6)
    np.testing.assert_allclose(grades[2], [0, 3 / 16, 1], rtol=1e-6)


@given(arrays(float, (6, 5), elements=st.sampled_from([0, 0, 0.1, 0.25, 0.9, 1])))
def test_the_compiled_grade_is_the_plain_one(weights):
    expected = [[grade(ours, theirs) for theirs in weights] for ours in weights[[4, 1]]]
    np.testing.assert_allclose(FuzzyGrade(weights)(np.array([4, 1])), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("rule", "threshold", "expected"),
    [
        (stars, 0.5, [[0, 1, 2], [3], [4]]),
        (cliques, 0.5, [[0, 1], [2, 3], [4]]),
        (full_stars, 0.5, [[0, 1, 2], [2, 3], [4]]),
        (best_star, None, [[0, 1], [2, 3], [4]]),
        (best_star, 0.85, [[0], [1], [2, 3], [4]]),
    ],
)
def test_the_rules_by_hand(rule, threshold, expected):
    members = fit_stars(rule, FIVE, threshold)[0].memberships().toarray()
    assert sorted(np.flatnonzero(column).tolist() for column in members.T) == expected


def test_an_object_in_two_stars_is_shared_by_similarity():
    partition, centres = fit_stars(full_stars, FIVE, 0.5)
    assert centres.tolist() == [0, 3, 4]
    np.testing.assert_allclose(partition.memberships().toarray()[2], [0.4, 0.6, 0], rtol=1e-6)
    assert partition.fits_nowhere().tolist() == [False] * 4 + [True]


@given(st.integers(0, 1000), st.sampled_from([1, 9, 150]), st.sampled_from([0, 0.3, 0.9, 1]))
def test_each_rule_keeps_its_promise(seed, count, threshold):
    upper = np.triu(np.random.default_rng(seed).random((count, count)), 1)
    table = Table(upper + upper.T + np.eye(count))
    near, itself = table.values > threshold, np.eye(count, dtype=bool)

    starred, centres = fit_stars(stars, table, threshold)
    earliest = np.sort(centres)[(near | itself)[np.sort(centres)].argmax(axis=0)]
    assert np.array_equal(centres[starred.labels()], earliest)

    full, full_centres = fit_stars(full_stars, table, threshold)
    assert sorted(full_centres) == sorted(centres)
    assert np.array_equal(full.memberships().toarray() > 0, (near | itself)[:, full_centres])
    np.testing.assert_allclose(full.memberships().sum(axis=1), 1, rtol=1e-5)

    labels = fit_stars(cliques, table, threshold)[0].labels()
    assert (near | itself)[labels[:, None] == labels].all()

    best, centres = fit_stars(best_star, table, None)
    labels, neighbours = best.labels(), (table.values - itself).argmax(axis=1)
    assert set(np.flatnonzero(labels != labels[neighbours])) <= set(centres)


def test_no_square_matrix_is_held(monkeypatch):
    monkeypatch.setattr("mediakin.numeric.blocks.core_count", lambda: 2)
    points = np.random.default_rng(0).normal(size=(6000, 8))
    estimator = mediakin.BestStar(similarity="cosine")
    tracemalloc.start()
    estimator.fit(points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(points) ** 2  # a quarter of such a matrix in float32
