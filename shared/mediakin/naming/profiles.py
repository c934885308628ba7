"""Which terms are both common in a cluster and distinctive of it."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from mediakin.naming.drafts import NOISE
from mediakin.words.terms import Term, read_terms

CANDIDATES = 60
# A phrase stands for its word when it accounts for this much of the word's use.
_PHRASE_SHARE = 0.7
_PARTNER = 0.25  # of its score, which the phrase's other words must reach
_LONE_CHARACTER = 0.4  # an ideograph alone is more often a piece of a word than a word


class Profile:
    """A cluster's distinct texts, each of which counts a term once.

    Copies add only their logarithm: they cannot drown a cluster's other texts, but a caption that
    nearly all of its pictures carry still names it.
    """

    def __init__(self, texts: Sequence[str], language: str, stop_words: tuple[str, ...]) -> None:
        repeats = Counter(texts)
        copies: Counter[frozenset[Term]] = Counter()
        distinct = {}
        for text, count in zip(
            read_terms(repeats, language, stop_words), repeats.values(), strict=True
        ):
            if terms := frozenset(text.weights):
                distinct[terms] = text
                copies[terms] += count
        self.texts = list(distinct.values())
        sizes = [1 + math.log(count) for count in copies.values()]
        total = sum(sizes)
        self._sizes = [size / total for size in sizes]
        support: dict[Term, float] = defaultdict(float)
        self.shares: dict[Term, float] = defaultdict(float)
        for text, size in zip(self.texts, sizes, strict=True):
            for term, weight in text.weights.items():
                support[term] += size
                self.shares[term] += weight * size / total
        # What only one text says describes the cluster only if no two texts share anything.
        self.usable = [term for term, size in support.items() if size >= 2] or list(support)

    def holders(self, term: Term) -> set[int]:
        return {index for index, text in enumerate(self.texts) if term in text.weights}

    def cover(self, holders: set[int]) -> float:
        """The share of the cluster's texts that these are."""
        return sum(self._sizes[index] for index in sorted(holders))

    def spelling(self, term: Term) -> str:
        """Its commonest form, with no more capitals than it is ever written with."""
        written = [self.texts[index].spellings[term] for index in sorted(self.holders(term))]
        form = Counter(spelling.lower() for spelling in written).most_common(1)[0][0]
        cases = (spelling for spelling in written if spelling.lower() == form)
        return min(cases, key=lambda spelling: sum(map(str.isupper, spelling)))

    def phrase_for(self, word: Term, scores: dict[Term, float]) -> Term:
        """The longest phrase of telling words in which the word mostly appears, or the word."""
        least_share, least_score = _PHRASE_SHARE * self.shares[word], _PARTNER * scores[word]
        phrases = (
            term
            for term in self.usable
            if word[0] in term
            and self.shares[term] >= least_share
            and len(set(term)) == len(term)
            and all(scores.get((stem,), 0) >= least_score for stem in term)
        )
        return max(phrases, key=lambda term: (len(term), self.shares[term], term), default=word)


def telling_words(profiles: Sequence[Profile]) -> list[dict[Term, float]]:
    """For each cluster, its best words with their scores, the best first."""
    totals: dict[Term, float] = defaultdict(float)
    for profile in profiles:
        for term, share in profile.shares.items():
            if len(term) == 1:
                totals[term] += share
    others = max(1, sum(bool(profile.texts) for profile in profiles) - 1)

    def best(profile: Profile, contrast: bool) -> dict[Term, float]:
        scores = {}
        for word in (term for term in profile.usable if len(term) == 1):
            here = profile.shares[word]
            elsewhere = (totals[word] - here) / others if contrast else 0
            score = here * math.log((here + NOISE) / (elsewhere + NOISE))
            if score > 1e-9:
                scores[word] = score * (_LONE_CHARACTER if len(word[0]) == 1 else 1)
        return dict(heapq.nlargest(CANDIDATES, scores.items(), key=lambda entry: entry[1]))

    # Clusters that only their pictures tell apart are still better named by what they share.
    return [best(each, contrast=True) or best(each, contrast=False) for each in profiles]
