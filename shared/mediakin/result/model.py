"""What a run fits, stored with its result so that later objects can be placed the same way."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Generic, cast

import msgspec
import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import Features, Slots, pooled
from mediakin.encoders.catalogue import describe, see_alike
from mediakin.medium import EMBEDDINGS, Medium
from mediakin.methods.base import AnyMethod, Channel, Partition, S, Voter
from mediakin.methods.catalogue import load_method
from mediakin.methods.steering.partition import SteeredPartition
from mediakin.numeric.blocks import Floats, Ints
from mediakin.numeric.matrices import Matrix
from mediakin.options import MethodName, Options
from mediakin.result.paths import MODEL
from mediakin.storage.arrayfile import read_model, write_model

ABSENT = -1
STEERED = "steered"  # in place of the method's own partition
# Of two media that have nothing to do with each other, the earlier one is followed if it can be.
PRECEDENCE = (*EMBEDDINGS, "text", "image", "video", "audio")


class LeadRule(msgspec.Struct, frozen=True):
    """Whether derived words give way in the shared space, or the sound or look they came from."""

    words_lead: bool = False  # where there are enough of them
    however_few: bool = False  # where there are any
    hidden: tuple[Medium, ...] = ()  # the media that count as absent where they give way
    notes: dict[Medium, str] = {}  # why, for those that give way on every object


@dataclass(frozen=True)
class Mapping(Generic[S]):
    """The mapper's part. `media` orders the space's weights, notes and agreement."""

    media: tuple[Medium, ...]
    space: S
    placeholders: Ints  # the marks of pictures that count as absent
    lead: LeadRule = field(default_factory=LeadRule)


class MediumCopies(msgspec.Struct, frozen=True):
    """For each object, what it copies in one medium."""

    originals: Ints  # an earlier row, or ABSENT
    similarities: Floats  # NaN where it copies nothing


class Findings(msgspec.Struct, frozen=True, rename={"duplicate_of": "originals"}):
    """What the mapper learnt from the features. Each array has a row per object of the result."""

    own_clusters: dict[Medium, Ints]  # in each medium's own clustering, or ABSENT
    disagreement: Floats  # between its media; NaN if it has only one
    duplicate_of: Ints  # the first row among its near-duplicates
    copies: dict[Medium, MediumCopies] = {}  # none in format 1


class Model:
    def __init__(self, collection: Collection) -> None:
        self._store = collection.store / MODEL

    @cached_property
    def method(self) -> AnyMethod:
        """The method that fitted the parts, and so knows their types."""
        return load_method(cast(MethodName, self._store.read_json("method.json", str)))

    def adopt(self, method: MethodName) -> None:
        self._store.write_json("method.json", method)

    def write(self, name: str, part: Voter | Mapping[Any] | Findings | Partition) -> None:
        write_model(self._store, f"{name}.npz", part)

    def delete(self, name: str) -> None:
        self._store.delete(f"{name}.npz")

    def has(self, name: str) -> bool:
        return self._store.exists(f"{name}.npz")

    def voter(self, medium: Medium) -> Voter:
        return cast(Voter, read_model(self._store, f"{medium}.npz", self.method.voter_type))

    def mapping(self) -> Mapping[Any]:
        kind = Mapping[self.method.space_type]  # type: ignore[name-defined]
        return read_model(self._store, "mapping.npz", kind)

    def findings(self) -> Findings:
        return read_model(self._store, "findings.npz", Findings)

    def partition(self) -> Partition:
        if self.has(STEERED):
            return read_model(self._store, f"{STEERED}.npz", SteeredPartition)
        return cast(Partition, read_model(self._store, "partition.npz", self.method.partition_type))

    def write_partition(self, partition: Partition) -> None:
        is_steered = isinstance(partition, SteeredPartition)
        self.write(STEERED if is_steered else "partition", partition)
        self.delete("partition" if is_steered else STEERED)


def medium_features(collection: Collection, medium: Medium, slots: Slots) -> Features:
    """(len(slots), width), with NaN rows where the medium is absent."""
    return pooled(collection, medium, slots, describe(collection.survey.encoders[medium]).width)


def space_features(
    collection: Collection, media: tuple[Medium, ...], slots: Slots
) -> list[Features]:
    """The shared space's input. A video's frames stand in for pictures that its object lacks.

    Photos and videos seldom meet on one object, but they share an encoder and so can be compared.
    """
    features = {medium: medium_features(collection, medium, slots) for medium in media}
    if "image" in features and "video" in features:
        images, videos = features["image"], features["video"]
        if see_alike(collection.survey.encoders["image"], collection.survey.encoders["video"]):
            np.copyto(images, videos[:, : images.shape[1]], where=np.isnan(images[:, :1]))
    return list(features.values())


def channels(
    collection: Collection, media: tuple[Medium, ...], slots: Slots, options: Options
) -> list[Channel]:
    """What a method is given of each medium."""
    found = []
    for medium, features in zip(media, space_features(collection, media, slots), strict=True):
        encoder = describe(collection.survey.encoders[medium])
        is_words = medium == "text" and encoder.sparse
        terms = partial(_relative_frequencies, collection, slots) if is_words else None
        found.append(
            Channel(
                features,
                encoder.standardise,
                options.weights.get(medium),
                encoder.sparse,
                terms,
                motion_from=encoder.image_columns if medium == "video" else 0,
                least_variety=encoder.least_variety,
            )
        )
    return found


def _relative_frequencies(collection: Collection, slots: Slots) -> Matrix:
    from mediakin.encoders.classic.terms import relative_frequencies  # loads the stemmers

    texts = (member.text for member in collection.objects(slots.tolist()))
    return relative_frequencies(texts, collection.survey.language)
