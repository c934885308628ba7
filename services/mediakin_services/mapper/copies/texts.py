"""Copies among texts, by the runs of characters that they share. MinHash finds the candidates."""

import re
import unicodedata
from functools import cache, lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from mediakin.numeric.blocks import Floats, Ints, Mask, distinct, in_blocks
from mediakin_services.mapper.copies.candidates import Pairs, best_pairs
from mediakin_services.mapper.copies.contents import DistinctContents
from mediakin_services.mapper.copies.matching import Matches, match

Hashes = NDArray[np.uint32]

SHINGLE = 5  # characters; two long texts of one language share too many shorter ones
# At LEAST_SIMILARITY, 99 pairs in 100 agree in a whole band, whatever the collection's size.
BANDS, BAND_HASHES = 20, 4
LEAST_AGREEMENT = 0.45
LEAST_SIMILARITY = 0.8  # about one word in ten changed
# One word is much of a short text. These let it change, unless the text has hardly another.
SHINGLES_OF_A_WORD = 14
LEAST_IF_SHORT = 0.72
# A shingle in more of the sampled texts than this is boilerplate, and counts for less.
COMMON = 8
LEAST_WEIGHT = 0.2
SAMPLE_BYTES = 1_000_000
_TABLE_BITS = 22
# Not \W, which takes in the vowel signs of Indian scripts.
_SEPARATORS = re.compile(r"[\s!-/:-@\[-`{-~\u2000-\u206f\u3000-\u303f]+")
_FACTORS = np.random.default_rng(0).integers(2**32, size=BANDS * BAND_HASHES, dtype=np.uint32) | 1


def normalised(text: str) -> bytes:
    """Without case, punctuation and spacing, unless there is nothing else."""
    words = _SEPARATORS.sub(" ", unicodedata.normalize("NFKC", text).casefold()).strip()
    return (words or text).encode()


def match_texts(texts: DistinctContents) -> Matches:
    """`texts` are `normalised`."""
    minima, known = texts.sketches(_min_hashes), texts.known
    shingles = lru_cache(256)(lambda number: distinct(_shingles([texts[number]])[0]))
    weights = cache(partial(_weights, texts))  # unless no text has a candidate

    def similarity(later: int, earlier: int) -> float:
        """Dice's coefficient, with weights."""
        ours, theirs = shingles(later), shingles(earlier)
        shared = np.intersect1d(ours, theirs, assume_unique=True)
        both, own, other = (weights()[_cells(each)].sum() for each in (shared, ours, theirs))
        dice = float(2 * both / (own + other))
        least = max(LEAST_IF_SHORT, 1 - SHINGLES_OF_A_WORD / len(theirs))
        return dice if dice >= min(least, LEAST_SIMILARITY) else 0

    def compare(later: Ints, earlier: Ints) -> Floats:
        texts.load(later, earlier)
        return np.array([*map(similarity, later.tolist(), earlier.tolist())])

    return match(known, _candidates(minima, known.is_pending), compare)


def _shingles(texts: list[bytes]) -> tuple[Hashes, Ints]:
    """The hashes of all of their shingles, and where each text's start."""
    gap = " " * (SHINGLE - 1)
    decoded = [text.decode() + gap for text in texts]
    points = np.frombuffer("".join([gap, *decoded]).encode("utf-32-le"), "<u4")
    hashes = np.zeros(len(points) - len(gap), np.uint32)
    for offset in range(SHINGLE):
        hashes = (hashes ^ points[offset : offset + len(hashes)]) * _FACTORS[offset]
        hashes ^= hashes >> 15
    return hashes, np.cumsum([0, *map(len, decoded[:-1])])


def _min_hashes(texts: list[bytes]) -> NDArray[np.uint16]:
    hashes, starts = _shingles(texts)
    minima = np.stack([np.minimum.reduceat(hashes * it, starts) for it in _FACTORS], axis=1)
    return minima.astype(np.uint16)  # the high bits of a minimum are mostly 0


def _candidates(minima: NDArray[np.uint16], pending: Mask) -> Pairs:
    """Of the texts that agree in a band, each pending one meets the first and the one before it."""
    best = best_pairs([])
    for keys in minima.view(np.uint64).T:
        rows = np.flatnonzero(pending if pending.all() else np.isin(keys, keys[pending]))
        order = rows[np.argsort(keys[rows], kind="stable")]
        firsts = np.searchsorted(keys[order], keys[order])
        places = np.flatnonzero((firsts < np.arange(len(order))) & pending[order])
        later, earlier = np.tile(order[places], 2), order[np.append(firsts[places], places - 1)]
        scores = in_blocks(partial(_agreement, minima, later, earlier), len(later), 2**16)
        best = best_pairs([best, Pairs(later, earlier, scores).where(scores >= LEAST_AGREEMENT)])
    return best


def _agreement(minima: NDArray[np.uint16], later: Ints, earlier: Ints, pairs: slice) -> Floats:
    shares: Floats = (minima[later[pairs]] == minima[earlier[pairs]]).mean(axis=1, dtype=np.float32)
    return shares


def _weights(texts: DistinctContents) -> Floats:
    """By a shingle's cell. Two listings that share only their shop's phrases are no copies."""
    counts, left = np.zeros(2**_TABLE_BITS, np.uint16), SAMPLE_BYTES
    texts.load(sample := np.argsort(texts.digests)[:4000])  # which no order of the rows changes
    for number in sample.tolist():
        text = texts[number]
        counts[_cells(_shingles([text])[0])] += 1
        if (left := left - len(text)) < 0:
            break
    by_count = np.sqrt(COMMON / np.arange(counts.max() + 1).clip(COMMON)).clip(LEAST_WEIGHT)
    weights: Floats = by_count.astype(np.float32)[counts]
    return weights


def _cells(hashes: Hashes) -> Ints:
    return hashes >> (32 - _TABLE_BITS)
