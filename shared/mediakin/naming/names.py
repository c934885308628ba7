"""Short, distinct names for clusters."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from mediakin.naming.profiles import Profile, telling_words
from mediakin.naming.terms import Term

TERMS = 10
NAME_TERMS = 3
NAME_LENGTH = 40
TEXTS_IN_ALL = 6000  # with many clusters, each sample is thinned to bound time and memory
_LEAST_TEXTS = 10
_WORTH_NAMING = 0.2  # of the first term's score
_ALREADY_COVERED = 0.3  # what a text still counts for once the name has a term from it
_COMMAS = {"CJK": "、", "HIRAGANA": "、", "KATAKANA": "、", "ARABIC": "، "}


@dataclass(frozen=True)
class Naming:
    name: str
    terms: tuple[str, ...]  # the most telling first


def name_clusters(
    texts: Sequence[Sequence[str]], fallbacks: Sequence[str], language: str
) -> list[Naming]:
    """Name each cluster from a sample of its texts, or by its fallback if they say nothing.

    `language` is the collection's main one, as an ISO 639-1 code; texts in others are recognised.
    """
    most = max(_LEAST_TEXTS, TEXTS_IN_ALL // max(1, len(texts)))
    profiles = [Profile(sample[:: len(sample) // (most + 1) + 1], language) for sample in texts]
    drafts = []
    for profile, words, fallback in zip(profiles, telling_words(profiles), fallbacks, strict=True):
        scores = _without_overlaps(profile, words)
        spellings = {term: profile.spelling(term) for term in scores}
        parts = [spellings[term] for term in _name_terms(profile, scores, spellings)]
        drafts.append((parts or [fallback], tuple(spellings.values())))

    claims = Counter(_identity(parts) for parts, _ in drafts)
    taken = set(claims)
    namings = []
    for parts, terms in drafts:
        if claims[_identity(parts)] > 1:
            parts = next(
                other for other in _variants(parts, terms) if _identity(other) not in taken
            )
            taken.add(_identity(parts))
        namings.append(Naming(_joined(parts), terms))
    return namings


def _without_overlaps(profile: Profile, words: dict[Term, float]) -> dict[Term, float]:
    """The best words, as phrases where they mostly occur in one, with no word used twice."""
    scores: dict[Term, float] = {}
    used: set[str] = set()
    for word, score in words.items():
        if len(scores) < TERMS and word[0] not in used:
            phrase = profile.phrase_for(word, words)
            if used.isdisjoint(phrase):
                scores[phrase] = score
                used.update(phrase)
    return scores


def _name_terms(
    profile: Profile, scores: dict[Term, float], spellings: dict[Term, str]
) -> list[Term]:
    """Each next term is the best for the texts that the name does not describe yet."""
    holders = {term: profile.holders(term) for term in scores}
    chosen: list[Term] = []
    covered: set[int] = set()

    def gain(term: Term) -> float:
        fresh = len(holders[term] - covered) / len(holders[term])
        return scores[term] * (_ALREADY_COVERED + (1 - _ALREADY_COVERED) * fresh)

    while holders and len(chosen) < NAME_TERMS:
        term = max(holders, key=gain)
        too_long = len(_joined([spellings[each] for each in (*chosen, term)])) > NAME_LENGTH
        if chosen and (too_long or gain(term) < _WORTH_NAMING * scores[chosen[0]]):
            break
        chosen.append(term)
        covered |= holders.pop(term)
    return chosen


def _variants(parts: list[str], terms: Sequence[str]) -> Iterator[list[str]]:
    """Ways to tell a name from another cluster's: a further term, or else a number."""
    yield from ([*parts[: NAME_TERMS - 1], term] for term in terms if term not in parts)
    yield from ([*parts[:-1], f"{parts[-1]} {number}"] for number in count(1))


def _identity(parts: list[str]) -> frozenset[str]:
    """The same terms in another order or case are the same name."""
    return frozenset(_capitalised(part).casefold() for part in parts)


def _joined(parts: list[str]) -> str:
    script = unicodedata.name(parts[0][0], "").partition(" ")[0]
    return _COMMAS.get(script, ", ").join(map(_capitalised, parts))


def _capitalised(term: str) -> str:
    """Unless its first word has capitals of its own, as iPhone does."""
    return term[0].title() + term[1:] if term.split()[0].islower() else term
