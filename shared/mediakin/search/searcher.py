"""A result, ready for queries."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from mediakin.clustering.blocks import unit
from mediakin.collection import Collection
from mediakin.errors import MediakinError
from mediakin.medium import Medium
from mediakin.objects import MediaObject
from mediakin.options import Preset
from mediakin.search.compass import VISIBLE, Compass, Example
from mediakin.search.encoding import Reading, Sensed, sense
from mediakin.search.experience import Experience, read_files, record_choices, record_lists
from mediakin.search.index import Index
from mediakin.search.messages import ImportedLists
from mediakin.search.query import Hit, Query, QueryFile, Scope
from mediakin.search.ranking import Match, rank
from mediakin.store import Store

EXCERPT_CHARACTERS = 300
# Added to the score of a sure answer to the same query, and of a full bond to a liked object.
ANSWER_BONUS = 0.5
BOND_BONUS = 0.15
LINK = 0.5  # the bond of a hyperlink
MOST_RECALLED = 5  # earlier answers that join the examples

Sense = Callable[[Reading, str | QueryFile], list[Sensed]]


class Searcher:
    def __init__(self, result: Store, preset: Preset) -> None:
        self._result = result
        self._preset = preset
        self._collection = Collection(result)
        self._index = Index(self._collection)
        self._compass = Compass(self._collection, self._index.atlas, preset)
        self._media = list(self._index.atlas.charts)
        self._parse_experience = lru_cache(1)(Experience)

    def search(self, query: Query, scope: Scope, sense: Sense = sense) -> list[Hit]:
        """The best first. The objects in `query.like` are not among them."""
        if scope.only and scope.only not in self._media:
            raise MediakinError(f"This result has no {scope.only}, only {', '.join(self._media)}.")
        targets = [scope.only] if scope.only else self._media
        liked = self._slots(query.like)
        reading = self._compass.reading(targets, with_files=bool(query.files))
        sensed = [sense(reading, text) for text in query.texts]
        sensed += [sense(reading, file) for file in query.files]
        given = [list(map(self._compass.example, media)) for media in sensed]
        given += [list(self._stored(slot, 1)) for slot in liked]
        for alternatives in given:
            if not self._usable(alternatives, targets):
                raise _unanswerable(alternatives[0].medium, targets)

        recalled, bonuses = self._remembered(query, liked)
        examples = self._usable([e for group in (*given, recalled) for e in group], targets)
        reached = [m for m in targets if any(self._compass.reaches(e, m) for e in examples)]
        aims = self._compass.aims(examples, reached, scope.level)
        weights = np.array([example.weight for example in examples], np.float32)
        matches = rank(self._index, aims, weights, bonuses, scope.n + len(liked))
        return self._hits([match for match in matches if match.slot not in liked][: scope.n])

    def give_feedback(self, key: str, opened: Sequence[str], saved: Sequence[str]) -> None:
        """Note which objects were opened or saved for the query with this `Query.key`."""
        if not self._slots([*opened, *saved]):
            raise MediakinError("Name an object that was opened or saved.")
        record_choices(self._result, key, opened, saved)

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

    def _slots(self, ids: Sequence[str]) -> list[int]:
        try:
            return [self._index.slots_by_id[object_id] for object_id in ids]
        except KeyError as error:
            raise MediakinError(f"The result has no object with the id {error}.") from None

    def _stored(self, slot: int, weight: float) -> Iterator[Example]:
        """An example for each medium of an object."""
        for medium, chart in self._index.atlas.charts.items():
            index = self._index.medium(medium)
            if len(rows := index.rows_of(np.array([slot]))):
                lengths = np.maximum(np.ptp(index.owners.spans[rows], axis=1), 1)
                own = lengths[None] @ index.vectors.take(rows)[:, : len(chart.scaling.mean)]
                yield Example(medium, unit(own)[0], weight=weight)

    def _usable(self, examples: Iterable[Example], targets: Sequence[Medium]) -> list[Example]:
        return [e for e in examples if any(self._compass.reaches(e, medium) for medium in targets)]

    def _remembered(self, query: Query, liked: list[int]) -> tuple[list[Example], dict[int, float]]:
        """Earlier answers as further examples, and the bonuses of the network's direct edges."""
        experience = self._parse_experience(tuple(read_files(self._result)))
        answers = experience.answers(query.key)
        bonuses = {object_id: ANSWER_BONUS * weight for object_id, weight in answers.items()}
        for member in self._collection.objects(sorted(liked)):
            bonds = dict.fromkeys(member.links, LINK) | experience.bonds(member.id)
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

    def _hits(self, matches: list[Match]) -> list[Hit]:
        slots = sorted(match.slot for match in matches)
        objects = dict(zip(slots, self._collection.objects(slots), strict=True))
        return [self._hit(match, objects[match.slot]) for match in matches]

    def _hit(self, match: Match, member: MediaObject) -> Hit:
        owners = self._index.medium(match.medium).owners
        position = int(owners.positions[match.row])
        item = member.items[position]
        start, end = (round(float(bound), 3) for bound in owners.spans[match.row])
        if match.medium == "text":
            start, end = int(start), int(end)
            excerpt = item.text[start:end]
        else:
            excerpt = item.caption or member.text
        span = None if match.medium == "image" else (start, end)
        return Hit(
            *(member.id, round(match.score, 4), match.medium, position, span, item.source),
            *(member.title, excerpt[:EXCERPT_CHARACTERS]),
        )


def _unanswerable(medium: Medium, targets: Sequence[Medium]) -> MediakinError:
    wanted = " or ".join(targets)
    ways = f"Search by {wanted} instead, or add objects that have both and refit"
    if medium == "text" and any(target in VISIBLE for target in targets):
        ways += ", or run again with `--preset best`, which matches words to pictures"
    return MediakinError(f"Too few objects here tie {medium} to {wanted}. {ways}.")
