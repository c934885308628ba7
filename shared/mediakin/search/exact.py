"""Which objects have a query's very words, and how much that should add to their scores."""

import math
import re
from functools import cache, partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from mediakin.numeric.blocks import Floats
from mediakin.search.tokens import UNSPACED, tokens
from mediakin.search.word_index import BOUNDARY, SLOT_SHIFT, Rows, Words

# A word in more rows than this tells nothing, and reading them all would slow a large result.
COMMON = 2000
MOST_WORDS = 32  # of a long query, whose meaning has more to say
MOST_WORDS_BESIDE_CODE = 8  # in a longer text, a code is only one of its words

# A row's quality: for being the query, for holding it, and for holding a code of it.
NAME, PHRASE, CODE = 1.0, 0.9, 0.75
# Or else by the shares that it has of the query's words, and of its pairs of neighbouring words.
WORDS, PAIRS = 0.5, 0.3
UNKNOWN = 0.5  # of a rare word's weight, for one that no row has, which is often misspelt
CHANCE = 0.5  # over the root of the query's length: what any row may have, and so adds nothing
GOOD = 0.4
ALIKE = 0.05
# For the only object with a perfect match. Scores by meaning seldom differ by more than 1.
BONUS = 1.5

_QUOTED = re.compile(r'["“„«「]([^"“”„«»「」]+)["”“»」]')
# Five digits, or five characters with both a digit and a letter.
_CODE = re.compile(r"\d{5,}|(?=.*\d)(?=.*[a-z]).{5,}")

Phrase = tuple[str, ...]


class Asked(NamedTuple):
    """A query's tokens, to mark them in a passage."""

    rarities: dict[str, float]
    neighbours: set[tuple[str, str]]


class Exact(NamedTuple):
    """An object's best match."""

    row: int
    bonus: float
    is_good: bool  # enough to answer the query whatever the meaning says
    asked: Asked


def quoted_phrases(text: str) -> list[Phrase]:
    return [phrase for part in _QUOTED.findall(text) if (phrase := tuple(tokens(part)))]


def find_exact(index: Words, text: str) -> dict[int, Exact]:
    """By slot. Objects that have all quoted phrases lead, however many they are."""
    if not (index.size and (words := _words(text)[:MOST_WORDS])):
        return {}
    lookup = _Lookup(index, words)
    found = lookup.matches()
    if not (quoted := quoted_phrases(text)[:MOST_WORDS]):
        return found
    holders = [
        {row >> SLOT_SHIFT: row for row in rows[index.are_wanted(rows)][::-1].tolist()}
        for rows in map(lookup.holding, quoted)
    ]
    literal = {slot: match._replace(is_good=False) for slot, match in found.items()}
    for slot in set(holders[0]).intersection(*holders):
        match = found.get(slot, Exact(0, 0, False, lookup.asked))
        row = match.row if match.is_good else holders[0][slot]
        literal[slot] = Exact(row, match.bonus + BONUS, True, match.asked)
    return literal


def together(by_text: list[dict[int, Exact]], examples: int) -> dict[int, Exact]:
    """Each object's best match, with the mean of its bonuses over all examples of a query."""
    if len(by_text) == examples == 1:
        return by_text[0]
    best = {}
    for slot in set[int]().union(*by_text):
        matches = [found[slot] for found in by_text if slot in found]
        bonus = sum(match.bonus for match in matches) / examples
        best[slot] = max(matches, key=lambda match: match.bonus)._replace(bonus=bonus)
    return best


class _Lookup:
    def __init__(self, index: Words, words: list[Phrase]) -> None:
        self.rows_with = cache(partial(index.rows_with, most=COMMON + 1))
        self._index = index
        self._words = words
        self._rows = {word: self.rows_with(*_forms(word)) for word in words}
        self._rarities = {
            word: math.log(1 + index.size / max(len(rows), 1)) * (1 if len(rows) else UNKNOWN)
            for word, rows in self._rows.items()
        }
        by_token = {
            token: rarity / len(word)
            for word, rarity in self._rarities.items()
            for token in chain(*_forms(word))
        }
        self.asked = Asked(by_token, set(pairwise(chain(*words))))

    def holding(self, phrase: Phrase) -> Rows:
        """Of a common phrase the first rows, and also the first among the wanted objects."""
        rows = self.rows_with(phrase)
        if len(rows) <= COMMON or self._index.are_wanted(rows).all():
            return rows
        return np.union1d(rows, self._index.wanted_rows_with(phrase, COMMON + 1))

    def matches(self) -> dict[int, Exact]:
        """A match counts for less the more objects match as well."""
        rows, quality = self._qualities()
        chance = min(GOOD, CHANCE / math.sqrt(len(self._words)))
        rows, quality = rows[quality > chance], quality[quality > chance]
        order = np.lexsort((rows, -quality))
        firsts = np.unique(rows[order] >> SLOT_SHIFT, return_index=True)[1]
        best = order[np.sort(firsts)]
        # All objects count as peers, so that a filter changes no score.
        leading = quality[best[:COMMON]]
        best = best[self._index.are_wanted(rows[best])][:COMMON]
        rows, quality = rows[best], quality[best]

        peers = np.searchsorted(-leading, ALIKE - quality)
        # A whole sentence is no common word, however often it was copied.
        fading = np.where(quality >= PHRASE, 0.5 / len(self._words), 0.75)
        bonuses = BONUS * (quality - chance) / (NAME - chance) / peers**fading
        found = zip(rows.tolist(), bonuses.tolist(), (quality >= GOOD).tolist(), strict=True)
        return {it[0] >> SLOT_SHIFT: Exact(*it, self.asked) for it in found}

    def _qualities(self) -> tuple[Rows, Floats]:
        """A row may come several times."""
        words, rarities = self._words, self._rarities
        telling = {it: rarities[it] for it, rows in self._rows.items() if len(rows) <= COMMON}
        pairs = {
            (a, b): rarities[a] + rarities[b]
            for a, b in pairwise(words)
            if a in telling or b in telling
        }
        shares = [(self._rows[it], WORDS * w / sum(telling.values())) for it, w in telling.items()]
        shares += [
            (self.rows_with(a + b), PAIRS * weight / sum(pairs.values()))
            for (a, b), weight in pairs.items()
            if len(self._rows[a]) and len(self._rows[b])
        ]
        whole = tuple(chain.from_iterable(words))
        sure = {whole: PHRASE}
        if len(self.rows_with(whole)):
            sure[BOUNDARY, *whole, BOUNDARY] = NAME
        if len(words) <= MOST_WORDS_BESIDE_CODE:
            sure = {word: CODE for word in telling if _CODE.fullmatch("".join(word))} | sure
        found = [_summed(shares), *(_summed([(self.holding(it), q)]) for it, q in sure.items())]
        rows, quality = map(np.concatenate, zip(*found, strict=True))
        return rows, quality


def _words(text: str) -> list[Phrase]:
    """What is written without a space is one word, as a code is."""
    written = text.split()
    if UNSPACED.search(text):
        from icu4py.breakers import WordBreaker  # has dictionaries for those scripts

        pieces = (WordBreaker(it, "und") if UNSPACED.search(it) else [it] for it in written)
        written = list(chain.from_iterable(pieces))
    return [phrase for word in written if (phrase := tuple(tokens(word)))]


def _forms(word: Phrase) -> list[Phrase]:
    """With and without a plural's "s"."""
    if len(word) > 1 or len(word[0].removesuffix("s")) < 3 or not word[0].isalpha():
        return [word]
    return [(stem := word[0].removesuffix("s"),), (stem + "s",)]


def _summed(shares: list[tuple[Rows, float]]) -> tuple[Rows, Floats]:
    every = np.concatenate([np.empty(0, np.int64), *(rows for rows, _ in shares)])
    rows, inverse = np.unique(every, return_inverse=True)
    weights = np.repeat([share for _, share in shares], [len(rows) for rows, _ in shares])
    return rows, np.asarray(np.bincount(inverse, weights))
