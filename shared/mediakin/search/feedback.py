"""What users have told search: the hits that they chose, and ranked lists from elsewhere.

Both name objects by id and lie in the result's `user` folder, so they outlast additions.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from typing import Any

import msgspec

from mediakin.result.paths import FEEDBACK
from mediakin.result.revising import revising
from mediakin.search.messages import SavedHit
from mediakin.storage.store import Store
from mediakin.words.shortening import shortened

OPENED = 0.25
SAVED = 1.0
# In a list, relevance and the bond between two entries fall to 1/e over this many ranks.
RANK_SCALE = 5
LISTED = 0.5  # the first of a list counts less than a hit that was saved


class Ranked(msgspec.Struct, frozen=True):
    rank: int  # from 1
    similarity: float  # of its label to the list's query


class Records(msgspec.Struct, frozen=True, omit_defaults=True):
    """One file. The first two are keyed by `Query.key`, then by object id."""

    chosen: dict[str, dict[str, float]] = {}
    lists: dict[str, dict[str, Ranked]] = {}
    saved: list[SavedHit] = []  # the oldest first


class FeedbackLog:
    def __init__(self, files: Iterable[bytes]) -> None:
        self._chosen: dict[str, dict[str, float]] = {}
        self._lists: dict[str, dict[str, Ranked]] = {}
        self.saved: list[SavedHit] = []
        for content in files:
            records = msgspec.json.decode(content, type=Records)
            self._lists |= records.lists
            self.saved += records.saved
            for key, weights in records.chosen.items():
                _gain(self._chosen.setdefault(key, {}), weights)
        self.queries_of: dict[str, set[str]] = defaultdict(set)
        for key in (*self._chosen, *self._lists):
            for object_id in (*self._chosen.get(key, ()), *self._lists.get(key, ())):
                self.queries_of[object_id].add(key)

    def answers(self, key: str) -> dict[str, float]:
        """How surely each object answered this very query before, up to 1."""
        answers = {
            object_id: LISTED * math.exp((1 - entry.rank) / RANK_SCALE)
            for object_id, entry in self._lists.get(key, {}).items()
        }
        _gain(answers, self._chosen.get(key, {}))
        return answers

    def bonds(self, object_id: str) -> dict[str, float]:
        """The objects that answered the same queries as this one, with weights up to 1."""
        bonds: dict[str, float] = {}
        for key in sorted(self.queries_of.get(object_id, ())):
            _gain(bonds, dict(self._chosen_with(key, object_id)))
            _gain(bonds, dict(self._listed_with(key, object_id)))
        bonds.pop(object_id, None)
        return bonds

    def _chosen_with(self, key: str, object_id: str) -> Iterator[tuple[str, float]]:
        chosen = self._chosen.get(key, {})
        if own := chosen.get(object_id):
            yield from ((other, min(own, weight)) for other, weight in chosen.items())

    def _listed_with(self, key: str, object_id: str) -> Iterator[tuple[str, float]]:
        entries = self._lists.get(key, {})
        if own := entries.get(object_id):
            for other, entry in entries.items():
                alike = max(1 - abs(own.similarity - entry.similarity), 0)
                yield other, alike * math.exp(-abs(own.rank - entry.rank) / RANK_SCALE)


def read_files(result: Store) -> list[bytes]:
    store = result / FEEDBACK
    return [store.read(key) for key in store.keys() if key.endswith(".json")]  # noqa: SIM118


def record_choices(
    result: Store, key: str, opened: Iterable[str], saved: Sequence[str], words: str
) -> None:
    with _changing(result, "feedback.json") as records:
        chosen = records.chosen.setdefault(key, {})
        _gain(chosen, dict.fromkeys(opened, OPENED))
        _gain(chosen, dict.fromkeys(saved, SAVED))
        records.saved[:] = _without(records.saved, key, saved)
        records.saved.extend(SavedHit(it, key, shortened(words)) for it in dict.fromkeys(saved))


def forget_saved(result: Store, key: str, ids: Sequence[str]) -> None:
    """They also lose the rank that they had gained for this query."""
    with _changing(result, "feedback.json") as records:
        records.saved[:] = _without(records.saved, key, ids)
        for object_id in ids:
            records.chosen.get(key, {}).pop(object_id, None)


def record_lists(result: Store, lists: Mapping[str, dict[str, Ranked]]) -> None:
    """A list replaces an earlier one for the same query."""
    with _changing(result, "lists.json") as records:
        records.lists.update(lists)


def forget_objects(result: Store, ids: Set[str]) -> None:
    """The caller holds the result's lock."""
    store = result / FEEDBACK
    for key in store.keys():  # noqa: SIM118
        records = store.read_json(key, Records)
        kept: list[dict[str, Any]] = [*records.chosen.values(), *records.lists.values()]
        for by_id in kept:
            for object_id in ids & by_id.keys():
                del by_id[object_id]
        records.saved[:] = [it for it in records.saved if it.id not in ids]
        store.write_json(key, records)


@contextmanager
def _changing(result: Store, name: str) -> Iterator[Records]:
    key = f"{FEEDBACK}/{name}"
    with revising(result) as draft:
        records = result.read_json(key, Records) if result.exists(key) else Records()
        yield records
        draft.write_json(key, records)


def _without(saved: list[SavedHit], key: str, ids: Iterable[str]) -> list[SavedHit]:
    gone = set(ids)
    return [it for it in saved if it.query != key or it.id not in gone]


def _gain(weights: dict[str, float], gains: Mapping[str, float]) -> None:
    for object_id, gain in gains.items():
        weights[object_id] = min(weights.get(object_id, 0) + gain, 1)
