"""Which media can answer an example, and its query vector for each one's index."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mediakin.collection import Collection
from mediakin.encoders.catalogue import encoder_name, see_alike, text_tower
from mediakin.medium import Medium
from mediakin.numeric.blocks import Floats, normalise
from mediakin.options import Preset
from mediakin.search.encoding import EncodedQuery, QueryEncoding
from mediakin.search.query import Granularity
from mediakin.search.space import SearchSpace

# Where encoders can be compared, their detail leads, so that an exact match comes first.
OWN = 0.7
# What the network alone can say: less than a close match in one medium, more than a poor one.
ACROSS = 0.4
# SigLIP's phrase finds the very picture, and the network its kind. More would cost the latter.
PHRASE = 1.0
# The place that the phrase alone leads to. With more, pictures that match poorly pass texts that
# match fairly. Chosen with the part `mixed` of `benchmarks/search.py`.
PHRASE_PLACE = 0.4
# How far the categories that the examples share draw each of them in.
INTERSECTION = 0.5

VISIBLE: dict[Medium, Medium] = {"image": "video", "video": "image"}  # each with the other


@dataclass(frozen=True)
class Example:
    medium: Medium
    own: Floats | None  # None if the collection has nothing to compare its features with
    phrase: Floats | None = None
    weight: float = 1


class QueryVectors:
    def __init__(self, collection: Collection, space: SearchSpace, preset: Preset) -> None:
        self._collection = collection
        self._space = space
        self._projections = space.projections
        self._preset = preset

    def encoding(self, targets: Sequence[Medium], with_files: bool) -> QueryEncoding:
        """The encoders whose features some target can be compared with."""
        families = {self._projections[target].family for target in targets}
        useful = {
            medium
            for medium, projection in self._projections.items()
            if projection.family in families
        }
        seen = [target for target in targets if target in VISIBLE]
        if with_files and seen and self._see_alike():
            useful.update(VISIBLE)
        encoders = {medium: self._encoder(medium) for medium in useful}
        readers = map(self._encoder, filter(self._reads_phrases, seen))
        return QueryEncoding(self._collection, encoders, next(readers, ""))

    def example(self, encoded: EncodedQuery) -> Example:
        if encoded.features is None:
            return Example(encoded.medium, None, encoded.phrase)
        # A picture passes for a shot with ordinary motion, and a video for its frames.
        medium = encoded.medium if encoded.medium in self._projections else VISIBLE[encoded.medium]
        projection = self._projections[medium]
        features = _laid_over(projection.scaling.mean, encoded.features)
        return Example(medium, projection.own(features[None])[0], encoded.phrase)

    def reaches(self, example: Example, target: Medium) -> bool:
        return self._is_linked(example, target) or self._direct(example, target) is not None

    def query_vectors(
        self, examples: Sequence[Example], targets: Sequence[Medium], level: Granularity
    ) -> dict[Medium, Floats]:
        """For each target, a row per example. It is zero where the example does not reach."""
        places = self._places(examples, level)
        return {
            target: np.array(
                [self._query_vector(*pair, target) for pair in zip(examples, places, strict=True)]
            )
            for target in targets
        }

    def _places(self, examples: Sequence[Example], level: Granularity) -> Floats:
        categories = self._space.levels[level]
        places = np.zeros((len(examples), categories.centres.shape[1]), np.float32)
        memberships = []
        for row, example in enumerate(examples):
            if example.own is not None:
                projection = self._projections[example.medium]
                places[row] = projection.shared(example.own[None])[0]
                memberships.append(projection.categories(example.own[None])[0])
        if memberships:
            places += INTERSECTION * categories.intersection(memberships)
        return normalise(places)

    def _query_vector(self, example: Example, place: Floats, target: Medium) -> Floats:
        projection, is_linked = self._projections[target], self._is_linked(example, target)
        own, place = np.zeros_like(projection.scaling.mean), place * is_linked
        if (direct := self._direct(example, target)) is None:
            return np.concatenate([own, ACROSS * place])
        own = _laid_over(own, direct)
        if example.medium == "text" and target in VISIBLE:
            # The texts know only of the pictures that have one. The phrase speaks for the rest.
            known = projection.with_text * is_linked
            seen = projection.shared(normalise(own[None]))[0]
            place = known * place + (1 - known) * PHRASE_PLACE * seen
        return np.concatenate([own, (1 - OWN) * place])

    def _direct(self, example: Example, target: Medium) -> Floats | None:
        """The example in the leading columns of the target's encoder, if it can be put there."""
        if example.phrase is not None and self._reads_phrases(target):
            return PHRASE * example.phrase
        if example.own is not None and (
            example.medium == target
            or (VISIBLE.get(target) == example.medium and self._see_alike())
        ):
            return OWN * example.own
        return None

    def _is_linked(self, example: Example, target: Medium) -> bool:
        return (
            example.own is not None
            and self._projections[example.medium].family == self._projections[target].family
        )

    def _encoder(self, medium: Medium) -> str:
        return encoder_name(medium, self._preset, True, self._collection.survey.encoders)

    def _reads_phrases(self, medium: Medium) -> bool:
        return medium in VISIBLE and text_tower(self._encoder(medium)) is not None

    def _see_alike(self) -> bool:
        return see_alike(self._encoder("image"), self._encoder("video"))


def _laid_over(ground: Floats, vector: Floats) -> Floats:
    """`vector` cut to the width of `ground`, or completed from it."""
    return np.concatenate([vector[: len(ground)], ground[len(vector) :]], dtype=np.float32)
