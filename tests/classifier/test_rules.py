from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mediakin_services.classifier import rules

FAILURES = arrays(bool, st.tuples(st.integers(4, 7), st.integers(1, 20)), fill=st.nothing())


def printed_cfd(wrong):
    size = len(wrong)
    p = np.bincount(wrong.sum(axis=0), minlength=size + 1) / wrong.shape[1]
    if p[0] == 1:
        return 0
    return sum((size - m) / (size - 1) * p[m] / (1 - p[0]) for m in range(1, size + 1))


def failures(*rows):
    return np.array([[mark == "x" for mark in row] for row in rows])


@given(FAILURES)
def test_diversity_on_bit_sets_is_the_printed_formula(wrong):
    team = tuple(range(len(wrong)))
    assert rules.failure_diversity(wrong)(team) == pytest.approx(printed_cfd(wrong))


def test_accuracy_and_double_fault_choose_differently():
    wrong = failures("xxx.....", "xx......", "....xxxx", "xx.x....", "x...xxx.")
    assert rules.most_accurate(wrong, 3) == [1, 0, 3]
    assert rules.least_double_fault(wrong, 3) == [1, 2, 4]


@given(FAILURES, st.integers(3, 4))
def test_r2_is_the_most_diverse_team_around_its_pair(wrong, size):
    team, pair = rules.most_diverse(wrong, size), rules.least_double_fault(wrong, 2)
    others = set(range(len(wrong))) - set(pair)
    best = max(printed_cfd(wrong[[*pair, *more]]) for more in combinations(others, size - 2))
    assert team[:2] == pair
    assert len(set(team)) == size
    assert printed_cfd(wrong[team]) == pytest.approx(best)


def test_the_beam_comes_close_to_the_exact_search(monkeypatch):
    rng = np.random.default_rng(0)
    wrong = rng.random((16, 300)) < rng.random(300) * rng.random((16, 1))
    exact = rules.most_diverse(wrong, 8)
    monkeypatch.setattr(rules, "MOST_TEAMS", 0)
    found = rules.most_diverse(wrong, 8)
    assert len(set(found)) == 8
    assert printed_cfd(wrong[found]) == pytest.approx(printed_cfd(wrong[exact]), abs=0.002)


@pytest.mark.parametrize("rule", rules.RULES.values())
def test_a_small_pool_is_taken_whole(rule):
    assert sorted(rule(failures("x..", ".x.", "..x", "xx."), 19)) == [0, 1, 2, 3]
