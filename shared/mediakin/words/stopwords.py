"""Words that say nothing about a topic."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from functools import cache

import stopwordsiso

# The published English list also holds topics (computer, fire, home, research, world).
_ENGLISH_GRAMMAR = """
    a able about above across after again against ago all allows almost along already also although
    always am among an and another any anyone anything are aren't around as at away back be became
    because become becomes been before behind being below beside between big both but by called came
    can can't cannot come comes could couldn't did didn't do does doesn't doing don't done double
    down during each eg either else enough etc even ever every everything few first five for four
    from further get gets getting give given gives go goes going good got great had has have having
    he her here hers herself him himself his how however i i'm i've ie if in inside instead into is
    isn't it it's its itself just large last least less let like little made make makes making many
    may me means might more most much must my near need needs never new next no nor not now of off
    often on once one only onto or other others our out over own pair per put quite rather really
    said same say says second see several shall she should since single small so some something soon
    still such sure take takes than that the their them themselves then there these they thing
    things this those though three through thus to together too toward towards two under until up
    upon us use used uses using very via vs want was wasn't way we we're well were what when where
    whether which while who whom whose why will with within without won't would yes yet you you'll
    you're your
"""
# What shops and sites print whatever the page is about. English turns up on pages in any language.
_BOILERPLATE = """
    appendix available best bmp brand buy cart cash chapter checkout click cm com contact cookies
    copyright day days delivery description details discount download faq features free genuine gif
    gm guarantee href html http https inch info item items jpeg jpg kg login menu ml mln mm more
    number offer offers online org pack page pages pct pdf png prev previous price prices privacy
    product products replacement reserved rs sale section shipping shop specifications subscribe svg
    type untitled warranty www
"""
_LEAD_NEEDED = 2  # one shared word is chance: "car" is grammar in French


@cache
def stop_words(language: str) -> frozenset[str]:
    return frozenset((*_grammar(language), *_grammar("en"), *_BOILERPLATE.split()))


def languages_of(texts: Sequence[Set[str]], expected: str) -> list[str]:
    """For each text's words, `expected`, unless they clearly hold another language's stop words.

    A short text may fit several related languages. The one that the other texts use wins.
    """
    evidence = [_evidence(words) for words in texts]
    overall: Counter[str] = Counter()
    for hits in evidence:
        overall.update(hits)

    def likeliest(hits: Counter[str]) -> str:
        best = max(hits, key=lambda each: (hits[each], overall[each], each), default=expected)
        return best if hits[best] >= hits[expected] + _LEAD_NEEDED else expected

    return [likeliest(hits) for hits in evidence]


def _evidence(words: Set[str]) -> Counter[str]:
    languages = _languages_by_word()
    return Counter(language for word in words for language in languages.get(word, ()))


@cache
def _languages_by_word() -> dict[str, list[str]]:
    """A word that is not plain ASCII is no chance find, so it is listed to count in full."""
    languages: dict[str, list[str]] = defaultdict(list)
    for language in stopwordsiso.langs():
        for word in _grammar(language):
            if word[0].isalpha() and (len(word) > 1 or not word.isascii()):
                languages[word] += [language] * (1 if word.isascii() else _LEAD_NEEDED)
    return dict(languages)


def _grammar(language: str) -> Set[str]:
    return set(_ENGLISH_GRAMMAR.split()) if language == "en" else stopwordsiso.stopwords(language)
