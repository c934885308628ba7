"""A query's texts and files as features, by the result's own encoders."""

import io
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

import numpy as np

from mediakin.clustering.blocks import Floats
from mediakin.collection import Collection
from mediakin.encoders import catalogue
from mediakin.errors import BadItemError, MediakinError, SilenceError
from mediakin.medium import Medium
from mediakin.pipeline.task import attempt
from mediakin.search.query import QueryFile

NAMED_CHARACTERS = 60  # of a text, in a message


@dataclass(frozen=True)
class Reading:
    """How a query is to be encoded. It can be sent to another process."""

    collection: Collection
    encoders: dict[Medium, str]  # only those that the query can use
    phrases: bool  # whether texts are also wanted in the space of the pictures


@dataclass(frozen=True)
class Sensed:
    """One medium of an example. `features` is None if `Reading.encoders` lacks that medium."""

    medium: Medium
    features: Floats | None
    phrase: Floats | None = None


def sense(reading: Reading, example: str | QueryFile) -> list[Sensed]:
    """The main medium comes first: a video, then its sound."""
    outcome = attempt(partial(_sense, reading), example)
    if isinstance(outcome, BadItemError):
        name = repr(example[:NAMED_CHARACTERS]) if isinstance(example, str) else example.name
        raise MediakinError(f"Cannot search by {name}: {outcome}.")
    return outcome


def _sense(reading: Reading, example: str | QueryFile) -> list[Sensed]:
    if isinstance(example, str):
        return [_sense_text(reading, example.encode(errors="replace"))]
    from mediakin.media.detect import detect

    with example.path.open("rb") as file:
        media = detect(file).media
        if not media:
            raise BadItemError("it is no picture, sound or video; give text as text")
        sensed = []
        for medium in media:
            try:
                sensed.append(Sensed(medium, _features(reading, medium, file)))
            except SilenceError:
                if medium == media[0]:
                    raise
        return sensed


def _sense_text(reading: Reading, text: bytes) -> Sensed:
    phrase = None
    if reading.phrases:
        from mediakin.encoders.phrases import embed_phrases

        (phrase,) = embed_phrases([text.decode()])
    features = _features(reading, "text", io.BytesIO(text))
    if features is not None and not features.any():
        raise BadItemError(
            "none of its words is in this result's vocabulary. Try others, or run again "
            "without `--preset classic`, to match by meaning"
        )
    return Sensed("text", features, phrase)


def _features(reading: Reading, medium: Medium, content: BinaryIO) -> Floats | None:
    if medium not in reading.encoders:
        return None
    content.seek(0)
    encoded = catalogue.load(reading.encoders[medium], reading.collection).encode(content)
    lengths = np.maximum(encoded.spans[:, 1] - encoded.spans[:, 0], np.float32(1))
    return np.asarray(np.average(encoded.vectors, axis=0, weights=lengths))
