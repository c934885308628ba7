"""A result, ready for queries."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import pool_by_length
from mediakin.errors import MediakinError
from mediakin.medium import EMBEDDINGS, Medium
from mediakin.numeric.blocks import Mask, normalise
from mediakin.options import Preset, several
from mediakin.search.closeness import graded, match_well
from mediakin.search.encoding import EncodedQuery, QueryEncoding, encode_query
from mediakin.search.exact import Exact, find_exact, quoted_phrases, together
from mediakin.search.feedback import (
    FeedbackLog,
    forget_saved,
    read_files,
    record_choices,
    record_lists,
)
from mediakin.search.hits import Showing
from mediakin.search.index import Index, MediumIndex
from mediakin.search.messages import MOST_HITS, ImportedLists, SavedHit
from mediakin.search.query import Hit, Query, QueryFile, Scope
from mediakin.search.query_vectors import VISIBLE, Example, QueryVectors
from mediakin.search.ranking import Match, rank
from mediakin.search.word_index import WordIndex, Words
from mediakin.storage.store import Store

# Added to the score of a sure answer to the same query, and of a full bond to a liked object.
ANSWER_BONUS = 0.5
BOND_BONUS = 0.15
LINK = 0.5  # the bond of a hyperlink
MOST_RECALLED = 5  # earlier answers that join the examples
# Words score higher with a stray text than with the right picture. Where both are ranked, this
# goes to an object that matches well by its pictures alone.
SIGHT_BONUS = 0.35
FIRST_ROUND = 1000  # objects that are ranked to find all good ones, which takes milliseconds

EncodeQuery = Callable[[QueryEncoding, str | QueryFile], list[EncodedQuery]]
# From conditions on columns to whether the object in each slot meets them.
Passing = Callable[[Sequence[str]], Mask]


class WholeAnswer(NamedTuple):
    """What matches well, and then the nearest of the rest."""

    matches: list[Match]
    good: int | None  # how many of them match well. None if the query cannot be judged
    hits: list[Hit]  # for the first of them


class Searcher:
    def __init__(self, result: Store, preset: Preset, passing: Passing) -> None:
        self._passing = passing
        self._result = result
        self._preset = preset
        self._collection = Collection(result)
        self._index = Index(self._collection)
        self._vectors = QueryVectors(self._collection, self._index.space, preset)
        self._media = list(self._index.space.projections)
        self._words = WordIndex(self._collection)
        self._spoken: MediumIndex | None = None
        self._parse_feedback = lru_cache(1)(FeedbackLog)

    def search(
        self, query: Query, scope: Scope, encode_query: EncodeQuery = encode_query
    ) -> list[Hit]:
        """The best first. The objects in `query.like` are not among them."""
        with self._ranking(query, scope, encode_query) as (ranked, hits):
            return hits(ranked(scope.n)[: scope.n])

    def find_all(
        self,
        query: Query,
        scope: Scope,
        encode_query: EncodeQuery = encode_query,
        among: Mask | None = None,
    ) -> WholeAnswer:
        """Every object that matches well, and `scope.n` others. `among` narrows them, by slot."""
        with self._ranking(query, scope, encode_query, among) as (ranked, hits):
            count = max(scope.n, FIRST_ROUND)
            while True:
                matches = ranked(count)
                good = [it for it in matches if it.grade is not None and not it.weak]
                # Once most of what was ranked is weak, good ones further down are rare.
                if 2 * len(good) <= count or len(matches) < count:
                    break
                count *= 4
            others = [it for it in matches if it.grade is None or it.weak][: scope.n]
            is_judged = any(it.grade is not None for it in matches)
            matches = good + others
            return WholeAnswer(matches, len(good) if is_judged else None, hits(matches[:MOST_HITS]))

    @contextmanager
    def _ranking(
        self, query: Query, scope: Scope, encode_query: EncodeQuery, among: Mask | None = None
    ) -> Iterator[tuple[Callable[[int], list[Match]], Callable[[list[Match]], list[Hit]]]]:
        """Gives one function that ranks at least so many objects, and one that shows them."""
        if scope.only and scope.only not in self._media:
            raise MediakinError(f"This result has no {scope.only}, only {', '.join(self._media)}.")
        wanted = self._wanted(several(scope.where), among)
        with self._words.opened(scope.only, wanted) as words:
            by_text = [find_exact(words, text) for text in query.texts]
            exact = together(by_text, len(query.texts) + len(query.files) + len(query.like))
            targets = self._targets(words, scope.only, with_texts=bool(query.texts))
            if wanted is not None:
                targets = {medium: index.of_objects(wanted) for medium, index in targets.items()}
            texts, given = self._given(query, list(targets), encode_query, by_text)
            liked = self._slots(query.like)
            recalled, bonuses = self._remembered(query, liked)
            sure = {slot for slot, bonus in bonuses.items() if bonus >= ANSWER_BONUS}
            sure |= {slot for slot, match in exact.items() if match.is_good}
            for slot, match in exact.items():
                bonuses[slot] = bonuses.get(slot, 0) + match.bonus

            examples = self._usable([*given, *recalled], list(targets))
            targets = {m: index for m, index in targets.items() if self._usable(examples, [m])}

            def ranked(count: int) -> list[Match]:
                found = {slot: Match(slot, bonuses[slot], None) for slot in exact}
                found |= self._by_meaning(examples, targets, bonuses, scope, count + len(liked))
                matches = [found[slot] for slot in sorted(found.keys() - liked)]
                if not (query.files or query.like):
                    is_literal = bool(words.size) and all(map(quoted_phrases, query.texts))
                    matches = self._judged(matches, sure, targets, texts, is_literal)
                return sorted(matches, key=lambda match: -match.score)

            yield ranked, lambda best: self._hits(best, exact, words, scope.only)

    def give_feedback(
        self, key: str, opened: Sequence[str], saved: Sequence[str], words: str
    ) -> None:
        """Note which objects were opened or saved for the query with this `Query.key`."""
        if not self._slots([*opened, *saved]):
            raise MediakinError("Name an object that was opened or saved.")
        record_choices(self._result, key, opened, saved, words)

    def saved_hits(self) -> list[SavedHit]:
        """Those whose objects the result has, the newest first."""
        saved = self._feedback().saved
        return [it for it in reversed(saved) if it.id in self._index.slots_by_id]

    def unsave(self, key: str, ids: Sequence[str]) -> None:
        forget_saved(self._result, key, ids)

    def import_lists(self, path: Path) -> ImportedLists:
        """Ids that the result lacks are kept, in case their objects are added later."""
        from mediakin.search.lists import ranked_lists, read_entries

        entries = list(read_entries(path))
        known = sum(entry.id in self._index.slots_by_id for entry in entries)
        if not known:
            example = next(iter(self._index.slots_by_id))
            raise MediakinError(f"No id in {path.name} is one of the result's, like {example!r}.")
        lists = ranked_lists(entries, self._collection, self._preset)
        record_lists(self._result, lists)
        return ImportedLists(len(lists), len(entries), len(entries) - known)

    def _feedback(self) -> FeedbackLog:
        return self._parse_feedback(tuple(read_files(self._result)))

    def _wanted(self, where: Sequence[str], among: Mask | None) -> Mask | None:
        """By slot, whether an object meets the conditions. None if there are none."""
        masks = [it for it in (self._passing(where) if where else None, among) if it is not None]
        if not masks:
            return None
        count = max(self._collection.first_slots[-1], *map(len, masks))
        return np.asarray(np.all([np.pad(it, (0, count - len(it))) for it in masks], axis=0))

    def _targets(
        self, words: Words, only: Medium | None, with_texts: bool
    ) -> dict[Medium, MediumIndex]:
        """The parts to rank by meaning. Words find recordings by what is said in them, too."""
        targets = {
            medium: self._index.medium(medium) for medium in ([only] if only else self._media)
        }
        if only == "audio" and with_texts and "text" in self._media:
            if self._spoken is None and len(spoken := words.spoken()):
                self._spoken = self._index.medium("text").of_items(spoken)
            if self._spoken:
                targets["text"] = self._spoken
        return targets

    def _given(
        self,
        query: Query,
        targets: Sequence[Medium],
        encode_query: EncodeQuery,
        by_text: list[dict[int, Exact]],
    ) -> tuple[list[EncodedQuery], list[Example]]:
        """The encoded texts, and all examples. A text that was found exactly needs no meaning."""
        encoding = self._vectors.encoding(targets, with_files=bool(query.files))
        texts: list[EncodedQuery] = []
        needed = []
        for text, found in zip(query.texts, by_text, strict=True):
            is_found = any(match.is_good for match in found.values())
            with suppress(MediakinError) if is_found else nullcontext():
                texts += (encoded := encode_query(encoding, text))
                needed += [] if is_found else [list(map(self._vectors.example, encoded))]
        others = [
            *(list(map(self._vectors.example, encode_query(encoding, it))) for it in query.files),
            *(list(self._stored(slot, 1)) for slot in self._slots(query.like)),
        ]
        for alternatives in (*needed, *others):
            if not self._usable(alternatives, targets):
                raise _unanswerable(alternatives[0].medium, targets)
        return texts, [*map(self._vectors.example, texts), *chain(*others)]

    def _by_meaning(
        self,
        examples: list[Example],
        targets: dict[Medium, MediumIndex],
        bonuses: dict[int, float],
        scope: Scope,
        count: int,
    ) -> dict[int, Match]:
        if not examples:
            return {}
        query_vectors = self._vectors.query_vectors(examples, list(targets), scope.level)
        weights = np.array([example.weight for example in examples], np.float32)
        return {it.slot: it for it in rank(targets, query_vectors, weights, bonuses, count)}

    def _slots(self, ids: Sequence[str]) -> list[int]:
        try:
            return [self._index.slots_by_id[object_id] for object_id in ids]
        except KeyError as error:
            raise MediakinError(f"The result has no object with the id {error}.") from None

    def _stored(self, slot: int, weight: float) -> Iterator[Example]:
        """An example for each medium of an object."""
        for medium, projection in self._index.space.projections.items():
            index = self._index.medium(medium)
            if len(rows := index.rows_of(np.array([slot]))):
                own = index.vectors.take(rows)[:, : len(projection.scaling.mean)]
                pooled = pool_by_length(own, index.owners.spans[rows])
                yield Example(medium, normalise(pooled[None])[0], weight=weight)

    def _usable(self, examples: Iterable[Example], targets: Sequence[Medium]) -> list[Example]:
        return [e for e in examples if any(self._vectors.reaches(e, medium) for medium in targets)]

    def _remembered(self, query: Query, liked: list[int]) -> tuple[list[Example], dict[int, float]]:
        """Earlier answers as further examples, and the bonuses of the network's direct edges."""
        feedback = self._feedback()
        answers = feedback.answers(query.key)
        bonuses = {object_id: ANSWER_BONUS * weight for object_id, weight in answers.items()}
        for member in self._collection.objects(sorted(liked)):
            bonds = dict.fromkeys(member.links, LINK) | feedback.bonds(member.id)
            for object_id, weight in bonds.items():
                bonuses[object_id] = bonuses.get(object_id, 0) + BOND_BONUS * weight / len(liked)
        if not bonuses:
            return [], {}  # which spares a large result the reading of its ids
        known = self._index.slots_by_id
        surest = sorted(filter(known.__contains__, answers), key=lambda name: -answers[name])
        recalled = [
            example
            for object_id in surest[:MOST_RECALLED]
            for example in self._stored(known[object_id], answers[object_id] / MOST_RECALLED)
        ]
        return recalled, {known[name]: bonus for name, bonus in bonuses.items() if name in known}

    def _judged(
        self,
        matches: list[Match],
        sure: set[int],
        targets: dict[Medium, MediumIndex],
        texts: list[EncodedQuery],
        is_literal: bool,
    ) -> list[Match]:
        """With those marked that are neither `sure` nor, short of quotes, close to the texts."""
        slots = np.array([match.slot for match in matches], np.int64)
        good, bonuses = np.isin(slots, list(sure)), np.zeros(len(slots))
        closeness = np.full(len(slots), np.nan, np.float32)
        if targets:
            encoders = self._collection.survey.encoders
            close, by_sight, closeness = match_well(
                targets, self._index.space, encoders, texts, slots
            )
            good |= close & (not is_literal)
            if "text" in targets and len(targets) > 1:
                bonuses[by_sight] = SIGHT_BONUS
        scores = np.array([match.score for match in matches]) + bonuses
        grades = [None] * len(matches)
        if is_literal or not (targets and np.isnan(closeness).all()):
            best = (
                np.inf
                if sure.intersection(slots.tolist())
                else np.fmax.reduce(closeness, initial=0)
            )
            grades = graded(scores, good, best).tolist()
        judged = zip(matches, scores.tolist(), good.tolist(), grades, strict=True)
        return [
            Match(match.slot, score, match.part, not is_good, grade)
            for match, score, is_good, grade in judged
        ]

    def _hits(
        self, matches: list[Match], exact: dict[int, Exact], words: Words, only: Medium | None
    ) -> list[Hit]:
        slots = sorted(match.slot for match in matches)
        objects = dict(zip(slots, self._collection.objects(slots), strict=True))
        return [
            Showing(self._index, words, only, objects[it.slot], it).hit(exact.get(it.slot))
            for it in matches
        ]


def _unanswerable(medium: Medium, targets: Sequence[Medium]) -> MediakinError:
    if set(targets) <= set(EMBEDDINGS) and medium == "text":
        return MediakinError(
            "No text here has these words, and your own vectors cannot be searched by meaning. "
            "Search by an object or a vector, or run again with --weight text=1."
        )
    wanted = " or ".join(targets)
    ways = f"Search by {wanted} instead, or add objects that have both and refit"
    if medium == "text" and any(target in VISIBLE for target in targets):
        ways += ", or run again with the default preset, which matches words to pictures"
    return MediakinError(f"Too few objects here tie {medium} to {wanted}. {ways}.")
