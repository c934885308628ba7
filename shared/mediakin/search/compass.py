"""Which media can answer an example, and the vector that it aims at in each one's index."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mediakin.clustering.blocks import Floats, unit
from mediakin.collection import Collection
from mediakin.encoders.catalogue import READS_PHRASES, encoder_name, see_alike
from mediakin.medium import Medium
from mediakin.options import Preset
from mediakin.search.atlas import Atlas
from mediakin.search.encoding import Reading, Sensed
from mediakin.search.query import Level

# Where encoders can be compared, their detail leads, so that an exact match comes first.
OWN = 0.7
# What the network alone can say: less than a close match in one medium, more than a poor one.
ACROSS = 0.4
# SigLIP's phrase finds the very picture, and the network its kind. More would cost the latter.
PHRASE = 1.0
# How far the categories that the examples share draw each of them in.
INTERSECTION = 0.5

VISIBLE: dict[Medium, Medium] = {"image": "video", "video": "image"}  # each with the other


@dataclass(frozen=True)
class Example:
    medium: Medium
    own: Floats | None  # None if the collection has nothing to compare its features with
    phrase: Floats | None = None
    weight: float = 1


class Compass:
    def __init__(self, collection: Collection, atlas: Atlas, preset: Preset) -> None:
        self._collection = collection
        self._atlas = atlas
        self._charts = atlas.charts
        self._preset = preset

    def reading(self, targets: Sequence[Medium], with_files: bool) -> Reading:
        """The encoders whose features some target can be compared with."""
        families = {self._charts[target].family for target in targets}
        useful = {medium for medium, chart in self._charts.items() if chart.family in families}
        seen = [target for target in targets if target in VISIBLE]
        if with_files and seen and self._see_alike():
            useful.update(VISIBLE)
        encoders = {medium: self._encoder(medium) for medium in useful}
        return Reading(self._collection, encoders, any(map(self._reads_phrases, seen)))

    def example(self, sensed: Sensed) -> Example:
        if sensed.features is None:
            return Example(sensed.medium, None, sensed.phrase)
        # A picture passes for a shot with ordinary motion, and a video for its frames.
        medium = sensed.medium if sensed.medium in self._charts else VISIBLE[sensed.medium]
        chart = self._charts[medium]
        features = _laid_over(chart.scaling.mean, sensed.features)
        return Example(medium, chart.own(features[None])[0], sensed.phrase)

    def reaches(self, example: Example, target: Medium) -> bool:
        return self._is_linked(example, target) or self._direct(example, target) is not None

    def aims(
        self, examples: Sequence[Example], targets: Sequence[Medium], level: Level
    ) -> dict[Medium, Floats]:
        """For each target, a row per example. It is zero where the example does not reach."""
        places = self._places(examples, level)
        return {
            target: np.array(
                [self._aim(*pair, target) for pair in zip(examples, places, strict=True)]
            )
            for target in targets
        }

    def _places(self, examples: Sequence[Example], level: Level) -> Floats:
        categories = self._atlas.levels[level]
        places = np.zeros((len(examples), categories.centres.shape[1]), np.float32)
        memberships = []
        for row, example in enumerate(examples):
            if example.own is not None:
                chart = self._charts[example.medium]
                places[row] = chart.shared(example.own[None])[0]
                memberships.append(chart.categories(example.own[None])[0])
        if memberships:
            places += INTERSECTION * categories.intersection(memberships)
        return unit(places)

    def _aim(self, example: Example, place: Floats, target: Medium) -> Floats:
        own = np.zeros_like(self._charts[target].scaling.mean)
        share = ACROSS
        if (direct := self._direct(example, target)) is not None:
            own, share = _laid_over(own, direct), 1 - OWN
        return np.concatenate([own, place * (share if self._is_linked(example, target) else 0)])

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
            and self._charts[example.medium].family == self._charts[target].family
        )

    def _encoder(self, medium: Medium) -> str:
        own = self._collection.survey.encoders.get(medium)
        return own or encoder_name(medium, self._preset, english=True)

    def _reads_phrases(self, medium: Medium) -> bool:
        return self._encoder(medium) in READS_PHRASES

    def _see_alike(self) -> bool:
        return see_alike(self._encoder("image"), self._encoder("video"))


def _laid_over(ground: Floats, vector: Floats) -> Floats:
    """`vector` cut to the width of `ground`, or completed from it."""
    return np.concatenate([vector[: len(ground)], ground[len(vector) :]], dtype=np.float32)
