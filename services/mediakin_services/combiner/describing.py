"""Each cluster's name, terms and exemplars, from a bounded sample of its objects."""

from dataclasses import dataclass

import numpy as np

from mediakin.clustering.blocks import Ints
from mediakin.collection import Collection
from mediakin.medium import Medium
from mediakin.naming.names import name_clusters
from mediakin.objects import MediaObject
from mediakin.result.records import Cluster
from mediakin_services.combiner.placement import ABSENT, Placement

TEXTS_PER_CLUSTER = 150
TEXT_CHARACTERS = 1000
EXEMPLARS = 8
CANDIDATES = 40
NOUNS: dict[Medium, str] = {
    "text": "Texts",
    "image": "Pictures",
    "audio": "Sounds",
    "video": "Videos",
}


@dataclass(frozen=True)
class _Glimpse:
    id: str
    text: str
    digest: str  # of the item by which a reader would recognise it

    @classmethod
    def of(cls, media_object: MediaObject) -> "_Glimpse":
        text = media_object.text[:TEXT_CHARACTERS]
        if not text.startswith(media_object.title):
            text = f"{media_object.title}\n{text}" if text else ""
        # Two captions may well be the same where two pictures are not.
        shown = [item for item in media_object.items if item.medium != "text"]
        return cls(media_object.id, text, (shown or media_object.items)[0].digest)


def describe_clusters(collection: Collection, placement: Placement) -> list[Cluster]:
    members = placement.members()
    has = {medium: votes != ABSENT for medium, votes in placement.votes.items()}
    text_rows = [_spread(rows[has["text"][rows]]) if "text" in has else [] for rows in members]
    candidates = [_candidates(rows, has) for rows in members]

    wanted = sorted({row for rows in (*text_rows, *candidates) for row in rows})
    objects = collection.objects(placement.slots[wanted].tolist())
    glimpses = dict(zip(wanted, map(_Glimpse.of, objects), strict=True))

    namings = name_clusters(
        [[glimpses[row].text for row in rows] for rows in text_rows],
        [_commonest_noun(rows, has) for rows in members],
        collection.survey.language,
    )
    return [
        Cluster(
            id=index,
            name=naming.name,
            size=len(members[index]),
            terms=tuple(naming.terms),
            exemplars=_exemplars([glimpses[row] for row in candidates[index]]),
        )
        for index, naming in enumerate(namings)
    ]


def _spread(rows: Ints) -> list[int]:
    """Evenly from core to fringe: the core alone would name only one corner of a broad cluster."""
    picks = np.linspace(0, len(rows) - 1, min(len(rows), TEXTS_PER_CLUSTER)).astype(int)
    return list(rows[picks].tolist())


def _candidates(rows: Ints, has: dict[Medium, np.ndarray]) -> list[int]:
    """The best object with each medium, so that all of them can be shown, then the best of all."""
    with_each = np.zeros(len(rows), bool)
    for present in has.values():
        with_each[np.flatnonzero(present[rows])[:1]] = True
    # Neighbours in rank are often near copies, so step through the better half.
    step = max(1, len(rows) // (2 * CANDIDATES))
    return list(dict.fromkeys([*rows[with_each].tolist(), *rows[::step][:CANDIDATES].tolist()]))


def _exemplars(candidates: list[_Glimpse]) -> tuple[str, ...]:
    first_with_content: dict[str, str] = {}
    for candidate in candidates:
        first_with_content.setdefault(candidate.digest, candidate.id)
    return tuple(first_with_content.values())[:EXEMPLARS]


def _commonest_noun(rows: Ints, has: dict[Medium, np.ndarray]) -> str:
    # On a tie the later medium wins, so that videos with sound are videos.
    return NOUNS[max(reversed(has), key=lambda medium: np.count_nonzero(has[medium][rows]))]
