"""Words that say nothing about a topic."""

from collections import Counter, defaultdict
from collections.abc import Set
from functools import cache

import stopwordsiso

# The published English list also holds topics (computer, fire, home, research, world).
_ENGLISH_GRAMMAR = """
    a about above across after again against ago all almost along already also although always am
    among an and another any anyone anything are around as at away back be became because become
    becomes been before behind being below beside between both but by came can cannot come comes
    could did do does doing done down during each eg either else enough etc even ever every few
    first five for four from further get gets getting give given gives go goes going got had has
    have having he her here hers herself him himself his how however i ie if in inside instead into
    is it its itself just last least less let like made make makes making many may me might more
    most much must my near need needs never new next no nor not now of off often on once one only
    onto or other others our out over own per put quite rather really said same say says second see
    several shall she should since so some something soon still such take takes than that the their
    them themselves then there these they thing things this those though three through thus to
    together too toward towards two under until up upon us use used uses using very via vs want was
    way we well were what when where whether which while who whom whose why will with within without
    would yes yet you your aren't can't couldn't didn't doesn't don't i'm i've isn't it's wasn't
    we're won't you'll you're
"""
# What shops and sites print whatever the page is about. English turns up on pages in any language.
_BOILERPLATE = """
    available best brand buy cart cash checkout click com contact cookies copyright day days
    delivery description details discount download faq features free genuine guarantee href html
    http https info item items login menu more number offer offers online org pack page pages prev
    previous price prices privacy product products replacement reserved rs sale shipping shop
    specifications subscribe type untitled warranty www cm mm kg ml gm mln pct bmp gif jpeg jpg pdf
    png svg
"""
_LEAD_NEEDED = 2  # one shared word is chance: "car" is grammar in French


@cache
def stop_words(language: str) -> frozenset[str]:
    own = () if language == "en" else stopwordsiso.stopwords(language)
    return frozenset((*own, *_ENGLISH_GRAMMAR.split(), *_BOILERPLATE.split()))


def language_of(words: Set[str], expected: str) -> str:
    """The language whose stop words a text uses: `expected`, unless another clearly fits better."""
    languages = _languages_by_word()
    hits = Counter(language for word in words for language in languages.get(word, ()))
    hits[expected] += _LEAD_NEEDED - 1
    return max(hits, key=lambda language: (hits[language], language == expected, language))


@cache
def _languages_by_word() -> dict[str, list[str]]:
    languages = defaultdict(list)
    for language in stopwordsiso.langs():
        for word in stopwordsiso.stopwords(language):
            if word.isalpha() and (len(word) > 1 or not word.isascii()):
                languages[word].append(language)
    return dict(languages)
