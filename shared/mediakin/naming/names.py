"""Short, distinct names for clusters."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count

from mediakin.naming.profiles import Profile, telling_words
from mediakin.naming.terms import Term

TERMS = 10
NAME_TERMS = 3
NAME_LENGTH = 40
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
    profiles = [Profile(sample, language) for sample in texts]
    terms = [
        _without_overlaps(profile, words)
        for profile, words in zip(profiles, telling_words(profiles), strict=True)
    ]
    plain = [fallback.strip() or "Cluster" for fallback in fallbacks]
    unnamed = [fallback for fallback, scores in zip(plain, terms, strict=True) if not scores]
    taken: set[frozenset[str]] = set()
    namings = []
    for profile, scores, fallback in zip(profiles, terms, plain, strict=True):
        spellings = {term: profile.spelling(term) for term in scores}
        chosen = [spellings[term] for term in _name_terms(profile, scores, spellings)]
        spare = [spelling for spelling in spellings.values() if spelling not in chosen]
        proposals = _proposals(chosen or [fallback], spare)
        if not chosen and unnamed.count(fallback) > 1:
            next(proposals)  # "Pictures 1" and "Pictures 2", not "Pictures" and "Pictures 2"
        parts = next(parts for parts in proposals if _identity(parts) not in taken)
        taken.add(_identity(parts))
        namings.append(Naming(_joined(parts), tuple(spellings.values())))
    return namings


def _without_overlaps(profile: Profile, words: dict[Term, float]) -> dict[Term, float]:
    """The best words, as phrases where they mostly occur in one, with no word used twice."""
    scores: dict[Term, float] = {}
    used: set[str] = set()
    for word, score in words.items():
        if len(scores) < TERMS and word[0] not in used:
            phrase = profile.phrase_for(word)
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


def _proposals(parts: list[str], spare: list[str]) -> Iterator[list[str]]:
    """The name, then ways to tell it from another cluster's: a further term, or else a number."""
    extended = ([*parts[: NAME_TERMS - 1], term] for term in spare)
    numbered = ([*parts[:-1], f"{parts[-1]} {number}"] for number in count(1))
    return chain([parts], extended, numbered)


def _identity(parts: list[str]) -> frozenset[str]:
    """The same terms in another order or case are the same name."""
    return frozenset(part.casefold() for part in parts)


def _joined(parts: list[str]) -> str:
    script = unicodedata.name(parts[0][0], "").partition(" ")[0]
    name = _COMMAS.get(script, ", ").join(parts)
    return name[0].title() + name[1:] if parts[0].split()[0].islower() else name
