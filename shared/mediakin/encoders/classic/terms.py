"""A text as a bag of terms, weighted by relative frequency or by TF-IDF."""

from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from mediakin.numeric.blocks import normalise
from mediakin.words.terms import read_stems

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TEXT_BYTES = 16_000  # several pages, which is ample to tell what a longer text is about


def count_terms(text: str, language: str) -> Counter[str]:
    return Counter(read_stems(text, language, TEXT_BYTES))


def term_shares(text: str, language: str) -> dict[str, float]:
    """Each term's share of all the terms in the text."""
    counts = count_terms(text, language)
    total = counts.total()
    return {term: count / total for term, count in counts.items()}


def relative_frequencies(texts: Iterable[str], language: str) -> "csr_array":
    """(texts, distinct terms). A row sums to 1, unless its text has no term."""
    from scipy.sparse import csr_array

    known: dict[str, int] = {}
    shares, columns, starts = array("f"), array("i"), array("i", [0])
    for text in texts:
        row = term_shares(text, language)
        shares.extend(row.values())
        columns.extend(known.setdefault(term, len(known)) for term in row)
        starts.append(len(shares))
    return csr_array((shares, columns, starts), (len(starts) - 1, len(known))).sorted_indices()


@dataclass(frozen=True)
class Vocabulary:
    """The terms that most texts use. Columns beyond the last term stay zero."""

    language: str
    terms: tuple[str, ...]
    idf: NDArray[np.float32]  # (width,)

    @classmethod
    def fit(cls, texts: Iterable[str], language: str, width: int) -> Self:
        documents, frequency = 0, Counter[str]()
        for text in texts:
            documents += 1
            frequency.update(count_terms(text, language).keys())
        terms = sorted(frequency, key=lambda term: (-frequency[term], term))[:width]
        idf = np.zeros(width, np.float32)
        idf[: len(terms)] = [1 + np.log((1 + documents) / (1 + frequency[term])) for term in terms]
        return cls(language, tuple(terms), idf)

    def weigh(self, text: str) -> NDArray[np.float32]:
        """(1 + ln count) · idf at length 1, or zeros for a text with no known term."""
        weights = np.zeros_like(self.idf)
        for term, count in count_terms(text, self.language).items():
            if term in self._columns:
                weights[self._columns[term]] = 1 + np.log(count)
        vector: NDArray[np.float32] = normalise((weights * self.idf)[np.newaxis])[0]
        return vector

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}
