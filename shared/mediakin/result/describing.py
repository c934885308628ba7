"""Each cluster's name, terms and exemplars, from a bounded sample of its objects."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from mediakin.collection import Collection
from mediakin.encoders.catalogue import describe, text_tower
from mediakin.medium import EMBEDDINGS, Medium
from mediakin.naming.drafts import Draft
from mediakin.naming.files import File, from_files
from mediakin.naming.names import Naming, combined, distinct_names
from mediakin.naming.texts import from_texts
from mediakin.numeric.blocks import Ints, Mask
from mediakin.objects import Item, MediaObject
from mediakin.result.model import medium_features
from mediakin.result.placement import Placement
from mediakin.result.records import Cluster, RunInfo
from mediakin.words.locations import Locations

TEXTS_PER_CLUSTER = 150
# Beyond so many of the largest clusters, each is named after a few words of its best text.
SAMPLED_CLUSTERS = 200
FEW_WORDS = 16
TEXT_CHARACTERS = 1000
# For names from pictures, tags and paths. So many tell a half from a third of a cluster.
FILES_PER_CLUSTER = 60
FILES_IN_ALL = 2000  # each picture is compared with every subject, which takes 0.1 ms
FEW_DESCRIBED = 0.2  # one remark among many noises does not name them
EXEMPLARS = 8
CANDIDATES = 40
NOUNS: dict[Medium, str] = {
    "text": "Texts",
    "image": "Pictures",
    "audio": "Sounds",
    "video": "Videos",
    **dict.fromkeys(EMBEDDINGS, "Objects"),
}
VISUAL: tuple[Medium, ...] = ("image", "video")
HOW_TO_GET_NAMES = (
    "Some clusters have numbers, since this result's encoder cannot name what pictures show. "
    "To get names, start a new run with the default preset."
)

T = TypeVar("T")


@dataclass(frozen=True)
class Namer:
    collection: Collection
    sources: Sequence[str]  # no folder above these gets into a name
    stop_words: tuple[str, ...]

    @classmethod
    def of(cls, collection: Collection, info: RunInfo) -> Self:
        return cls(collection, info.all_sources, info.options.stop_words)

    def names(self, placement: Placement, level: int) -> list[Naming]:
        """From texts and pictures, else from tags, else from file names, else by a number."""
        members = placement.members()
        unencoded = np.full(len(placement.slots), not placement.has.keys().isdisjoint(EMBEDDINGS))
        has_text = placement.has.get("text", unencoded)
        written = self._from_texts(placement, members, has_text)
        drafts = list(map(combined, written, self._from_pictures(placement, members, written)))
        wordless = [
            at
            for at, (draft, rows) in enumerate(zip(drafts, members, strict=True))
            if not draft.parts or max(draft.cover, has_text[rows].mean()) < FEW_DESCRIBED
        ]
        if wordless:
            labelled = self._from_files(placement, members)
            for at in wordless:
                drafts[at] = labelled[at]
        nouns = [NOUNS[_commonest_medium(rows, placement)] for rows in members]
        return distinct_names(drafts, nouns, level)

    def notes(self, clusters: Iterable[Cluster]) -> list[str]:
        """How to get names for pictures, if some have none for want of the right encoder."""
        numbered = {cluster.name.partition(" ")[0] for cluster in clusters if not cluster.terms}
        lacking = [
            medium
            for medium, encoder in self.collection.survey.encoders.items()
            if medium in VISUAL and NOUNS[medium] in numbered and not text_tower(encoder)
        ]
        return [HOW_TO_GET_NAMES] if lacking else []

    def _from_texts(self, placement: Placement, members: list[Ints], has_text: Mask) -> list[Draft]:
        samples = [
            _spread(_without_copies(rows[has_text[rows]], placement), TEXTS_PER_CLUSTER)
            for rows in members
        ]
        texts = _read(self.collection, placement, samples, _opening)
        for small in np.argsort([-len(rows) for rows in members], kind="stable")[SAMPLED_CLUSTERS:]:
            texts[small] = [" ".join(text.split(" ")[:FEW_WORDS]) for text in texts[small][:1]]
        drafts = from_texts(texts, self.collection.survey.language, self.stop_words)
        return _of_all(drafts, has_text, members)

    def _from_pictures(
        self, placement: Placement, members: list[Ints], written: list[Draft]
    ) -> list[Draft]:
        encoders = self.collection.survey.encoders
        media = [each for each in VISUAL if each in placement.has and text_tower(encoders[each])]
        if not (media and (tower := text_tower(encoders[media[0]]))):
            return [Draft()] * len(members)
        from mediakin.naming.pictures import from_pictures  # loads ONNX Runtime

        shows = np.any([placement.has[medium] for medium in media], axis=0)
        samples = [_spread(rows[shows[rows]], _allowance(members)) for rows in members]
        wanted = np.sort(np.concatenate(samples).astype(int))
        if not len(wanted):
            return [Draft()] * len(members)
        vectors = np.zeros((len(wanted), describe(encoders[media[0]]).image_columns), np.float32)
        for medium in media:  # a video's own frames go before a still beside it
            features = medium_features(self.collection, medium, placement.slots[wanted])
            has = placement.has[medium][wanted]
            vectors[has] = features[has, : vectors.shape[1]]
        pictures = [vectors[np.searchsorted(wanted, rows)] for rows in samples]
        drafts = _of_all(from_pictures(pictures, written, self.stop_words, tower), shows, members)
        if self.collection.survey.language == "en":
            return drafts
        # Subjects are English, and a name in two languages reads badly.
        pairs = zip(drafts, written, strict=True)
        return [shown if said.cover < FEW_DESCRIBED else Draft() for shown, said in pairs]

    def _from_files(self, placement: Placement, members: list[Ints]) -> list[Draft]:
        located, language = Locations(self.sources), self.collection.survey.language

        def file_of(member: MediaObject) -> File:
            item = _shown(member)
            return File(located(item.source), dict(item.tags))

        samples = [_spread(rows, _allowance(members)) for rows in members]
        files = _read(self.collection, placement, samples, file_of)
        return from_files(files, language, self.stop_words)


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
    _, firsts = np.unique(placement.findings.duplicate_of[rows], return_index=True)
    return rows[np.sort(firsts)]


def _spread(rows: Ints, most: int) -> list[int]:
    """Evenly from core to fringe: the core alone would name only one corner of a broad cluster."""
    picks = np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int)
    return list(rows[picks].tolist())


def _opening(member: MediaObject) -> str:
    text = member.text[:TEXT_CHARACTERS]
    return text if text.startswith(member.title) else f"{member.title}\n{text}"


def _allowance(members: list[Ints]) -> int:
    return int(np.clip(FILES_IN_ALL // len(members), 1, FILES_PER_CLUSTER))


def _of_all(drafts: list[Draft], has: Mask, members: list[Ints]) -> list[Draft]:
    """Drafts from the objects that have a medium, with their cover of all of a cluster's."""
    return [
        draft.scaled(np.count_nonzero(has[rows]) / max(1, len(rows)))
        for draft, rows in zip(drafts, members, strict=True)
    ]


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


def _shown(member: MediaObject) -> Item:
    """The item by which a reader would recognise the object."""
    return min(member.items, key=lambda item: (item.medium in EMBEDDINGS, item.medium == "text"))


def _look(member: MediaObject) -> tuple[str, str]:
    return _shown(member).digest, member.id


def _first_of_each_look(looks: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    first: dict[str, str] = {}
    for digest, object_id in looks:
        first.setdefault(digest, object_id)
    return tuple(first.values())[:EXEMPLARS]
