"""A cluster's name by one kind of evidence, before it is compared with the other clusters'."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mediakin.numeric.blocks import Floats

TERMS = 10
NAME_TERMS = 3
NAME_LENGTH = 40
# Below this share of a cluster's objects, a difference between clusters is taken for noise.
NOISE = 0.03
_LEFT_OUT = 0.25  # so many of a cluster's objects may go undescribed, for a shorter name
_WORTH_ADDING = 0.14  # of the objects, which a further part must be the first to describe
_LEAST_GAIN = 0.09  # so a vague part needs more
_MOSTLY = 0.6
_COMMAS = {"CJK": "、", "HIRAGANA": "、", "KATAKANA": "、", "ARABIC": "، "}


@dataclass(frozen=True)
class Draft:
    parts: tuple[str, ...] = ()  # none if the evidence says nothing
    shares: tuple[float, ...] = ()  # of the objects that each part describes; less if it is vague
    cover: float = 0  # the share that any part describes
    terms: tuple[str, ...] = ()  # the most telling first

    def describing(self, least: float) -> list[str]:
        return [part for part, share in zip(self.parts, self.shares, strict=True) if share >= least]

    def with_terms(self, further: Iterable[str]) -> "Draft":
        terms = tuple(dict.fromkeys([*self.parts, *further]))[:TERMS]
        return replace(self, terms=terms) if self.parts else self

    def scaled(self, factor: float) -> "Draft":
        shares = tuple(factor * share for share in self.shares)
        return replace(self, shares=shares, cover=factor * self.cover)


def covering(fits: Floats, appeal: Floats, words: Sequence[str]) -> Draft:
    """The few words that together describe most of a sample, by greedy set cover.

    `fits` is (objects, words), from 0 to 1. `appeal` says what each word's cover is worth.
    """
    if not fits.size:
        return Draft()
    covers, left = fits.mean(axis=0), np.full(len(fits), 1 / len(fits))
    parts: dict[str, float] = {}
    while len(parts) < NAME_TERMS and left.sum() > _LEFT_OUT:
        fresh = left @ fits
        # A word that mostly fits objects which are described already is a synonym, or broader.
        is_new = fresh >= np.maximum(_MOSTLY * covers, _WORTH_ADDING * bool(parts))
        gains = fresh * appeal * is_new
        word = words[best := int(gains.argmax())]
        is_poor = gains[best] <= _LEAST_GAIN * bool(parts)
        if is_poor or word in parts or (parts and is_too_long([*parts, word])):
            break
        parts[word] = float(covers[best] * min(1, appeal[best]))
        left *= 1 - fits[:, best]
    return Draft(tuple(parts), tuple(parts.values()), 1 - float(left.sum()))


def is_too_long(parts: Sequence[str]) -> bool:
    return len(parts) > NAME_TERMS or len(joined(parts)) > NAME_LENGTH


def joined(parts: Sequence[str]) -> str:
    script = unicodedata.name(parts[0][0], "").partition(" ")[0]
    return _COMMAS.get(script, ", ").join(map(capitalised, parts))


def capitalised(term: str) -> str:
    """Unless its first word has capitals of its own, as iPhone does."""
    return term[0].title() + term[1:] if term.split()[0].islower() else term
