"""How many objects match, and how well."""

import numpy as np

from mediakin.search import searcher
from mediakin.search.query import Query, Scope


def test_a_match_is_below_a_half_just_if_it_is_weak_and_falls_with_the_rank(result):
    hits = result.search("a football match", n=100)
    for weak in (False, True):
        matches = [it.match for it in hits if it.weak == weak]
        assert matches == sorted(matches, reverse=True)
        assert {match < 0.5 for match in matches} == {weak}
    assert max(it.match for it in result.search("a submarine's tax return", only="text")) < 0.5


def test_a_file_matches_its_own_object_fully(result, inputs):
    first, *others = result.search(files=inputs / "bare.png")
    assert (first.id, first.match > 0.95, others[-1].match < 0.9) == ("bare", True, True)


def test_all_good_matches_come_first_however_few_were_asked_for(result, monkeypatch):
    monkeypatch.setattr(searcher, "FIRST_ROUND", 1)
    monkeypatch.setattr("mediakin.search.ranking.SPARE_CANDIDATES", 0)
    good = [it.id for it in result.search("a football match", n=100) if not it.weak]
    found = result.searcher.find_all(Query.of("a football match"), Scope(n=2))
    assert found.good == len(good) > 4
    assert [it.id for it in found.hits[:-2]] == good
    assert [it.weak for it in found.hits[-2:]] == [True, True]


def test_examples_have_no_count_and_a_mask_narrows_the_answer(result):
    among = np.arange(len(result.ids)) % 2 == 0
    found = result.searcher.find_all(Query.of(like="001"), Scope(n=5), among=among)
    assert (found.good, [it.slot % 2 for it in found.matches]) == (None, [0] * 5)
