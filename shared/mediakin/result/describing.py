"""Each cluster's name, terms and exemplars, from a bounded sample of its objects."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

from mediakin.clustering.blocks import Ints, Mask
from mediakin.collection import Collection
from mediakin.encoders.catalogue import READS_PHRASES, describe
from mediakin.medium import Medium
from mediakin.model import medium_features
from mediakin.naming.names import Naming, name_clusters
from mediakin.objects import MediaObject
from mediakin.result.placement import Placement

TEXTS_PER_CLUSTER = 150
# Beyond so many of the largest clusters, each is named after a few words of its best text.
SAMPLED_CLUSTERS = 200
FEW_WORDS = 16
TEXT_CHARACTERS = 1000
EXEMPLARS = 8
CANDIDATES = 40
NOUNS: dict[Medium, str] = {
    "text": "Texts",
    "image": "Pictures",
    "audio": "Sounds",
    "video": "Videos",
}

T = TypeVar("T")


def names(collection: Collection, placement: Placement) -> list[Naming]:
    members = placement.members()
    has_text = placement.has.get("text", np.zeros(len(placement.slots), bool))
    samples = [_spread(_without_copies(rows[has_text[rows]], placement)) for rows in members]
    texts = _read(collection, placement, samples, _opening)
    for small in np.argsort([-len(rows) for rows in members], kind="stable")[SAMPLED_CLUSTERS:]:
        texts[small] = [" ".join(text.split(" ")[:FEW_WORDS]) for text in texts[small][:1]]
    return name_clusters(
        texts,
        _fallbacks(collection, placement, members, has_text),
        collection.survey.language,
    )


def exemplars(collection: Collection, placement: Placement) -> list[tuple[str, ...]]:
    """Per cluster, the ids of typical objects that look different from each other."""
    samples = [
        _candidates(_without_copies(rows, placement), placement) for rows in placement.members()
    ]
    return [_first_of_each_look(looks) for looks in _read(collection, placement, samples, _look)]


def _read(
    collection: Collection,
    placement: Placement,
    samples: list[list[int]],
    extract: Callable[[MediaObject], T],
) -> list[list[T]]:
    """One pass over the shards, however the samples are scattered."""
    wanted = sorted({row for rows in samples for row in rows})
    objects = collection.objects(placement.slots[wanted].tolist())
    extracts = dict(zip(wanted, map(extract, objects), strict=True))
    return [[extracts[row] for row in rows] for rows in samples]


def _without_copies(rows: Ints, placement: Placement) -> Ints:
    _, firsts = np.unique(placement.findings.originals[rows], return_index=True)
    return rows[np.sort(firsts)]


def _spread(rows: Ints) -> list[int]:
    """Evenly from core to fringe: the core alone would name only one corner of a broad cluster."""
    picks = np.linspace(0, len(rows) - 1, min(len(rows), TEXTS_PER_CLUSTER)).astype(int)
    return list(rows[picks].tolist())


def _opening(media_object: MediaObject) -> str:
    text = media_object.text[:TEXT_CHARACTERS]
    return text if text.startswith(media_object.title) else f"{media_object.title}\n{text}"


def _fallbacks(
    collection: Collection, placement: Placement, members: list[Ints], has_text: Mask
) -> list[str]:
    """What a cluster is called if its texts say nothing."""
    media = [_commonest_medium(rows, placement) for rows in members]
    fallbacks = [NOUNS[medium] for medium in media]
    for medium, encoder in collection.survey.encoders.items():
        wordless = [
            column
            for column, rows in enumerate(members)
            if media[column] == medium and len(rows) and has_text[rows].mean() < 0.5
        ]
        if wordless and encoder in READS_PHRASES:
            from mediakin.naming.pictures import depicted  # loads ONNX Runtime

            features = medium_features(collection, medium, placement.slots)
            centres = [
                np.nanmean(features[_spread(members[column])], axis=0) for column in wordless
            ]
            names = depicted(np.array(centres)[:, : describe(encoder).image_columns])
            for column, name in zip(wordless, names, strict=True):
                fallbacks[column] = name
    return fallbacks


def _commonest_medium(rows: Ints, placement: Placement) -> Medium:
    # On a tie the later medium wins, so that videos with sound are videos.
    has = placement.has
    return max(reversed(has), key=lambda medium: np.count_nonzero(has[medium][rows]))


def _candidates(rows: Ints, placement: Placement) -> list[int]:
    """The best object with each medium, so that all of them can be shown, then the best of all."""
    with_each = np.zeros(len(rows), bool)
    for present in placement.has.values():
        with_each[np.flatnonzero(present[rows])[:1]] = True
    # Neighbours in rank are often much alike, so step through the better half.
    step = max(1, len(rows) // (2 * CANDIDATES))
    return list(dict.fromkeys([*rows[with_each].tolist(), *rows[::step][:CANDIDATES].tolist()]))


def _look(media_object: MediaObject) -> tuple[str, str]:
    """The digest of the item by which a reader would recognise the object, and its id."""
    shown = [item for item in media_object.items if item.medium != "text"] or media_object.items
    return shown[0].digest, media_object.id


def _first_of_each_look(looks: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    first: dict[str, str] = {}
    for digest, object_id in looks:
        first.setdefault(digest, object_id)
    return tuple(first.values())[:EXEMPLARS]
