"""A query's texts and files as features, by the result's own encoders."""

import io
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import BinaryIO

from mediakin.collection import Collection
from mediakin.collection.features import pool_by_length
from mediakin.encoders import catalogue
from mediakin.errors import BadItemError, MediakinError, SilenceError
from mediakin.isolation.pool import try_item
from mediakin.medium import EMBEDDINGS, Medium
from mediakin.numeric.blocks import Floats
from mediakin.search.query import QueryFile
from mediakin.tables.rows import NPY

NAMED_CHARACTERS = 60  # of a text, in a message


@dataclass(frozen=True)
class QueryEncoding:
    """How a query is to be encoded. It can be sent to another process."""

    collection: Collection
    encoders: dict[Medium, str]  # only those that the query can use
    phrases: str  # the encoder of pictures in whose space texts are also wanted, if any


@dataclass(frozen=True)
class EncodedQuery:
    """One medium of an example. `features` is None if `QueryEncoding` lacks its encoder."""

    medium: Medium
    features: Floats | None
    phrase: Floats | None = None


def encode_query(encoding: QueryEncoding, example: str | QueryFile) -> list[EncodedQuery]:
    """The main medium comes first: a video, then its sound."""
    outcome = try_item(partial(_encode, encoding), example)
    if isinstance(outcome, BadItemError):
        name = repr(example[:NAMED_CHARACTERS]) if isinstance(example, str) else example.name
        raise MediakinError(f"Cannot search by {name}: {outcome}.")
    return outcome


def _encode(encoding: QueryEncoding, example: str | QueryFile) -> list[EncodedQuery]:
    if isinstance(example, str):
        return [_encode_text(encoding, example.encode(errors="replace"))]
    from mediakin.media.detect import detect

    with example.path.open("rb") as file:
        if file.read(len(NPY)) == NPY:
            return [_encode_vector(encoding, file)]
        file.seek(0)
        media = detect(file).media
        if not media:
            raise BadItemError("it is no picture, sound or video; give text as text")
        encoded = []
        for medium in media:
            try:
                encoded.append(EncodedQuery(medium, _features(encoding, medium, file)))
            except SilenceError:
                if medium == media[0]:
                    raise
        return encoded


def _encode_vector(encoding: QueryEncoding, file: BinaryIO) -> EncodedQuery:
    """It stands for the first of the user's columns that is as wide."""
    from mediakin.tables.vectors import HEADER, npy_rows, read_vector

    row, *others = islice(npy_rows(file), 2)
    if others:
        raise BadItemError("it holds several vectors; give each in a file of its own")
    vector = read_vector(row.cells[HEADER])
    for medium in filter(encoding.encoders.__contains__, EMBEDDINGS):
        if catalogue.describe(encoding.encoders[medium]).width == len(vector):
            return EncodedQuery(medium, vector)
    raise BadItemError(f"this result has no vectors of yours with {len(vector):,} numbers")


def _encode_text(encoding: QueryEncoding, text: bytes) -> EncodedQuery:
    phrase = None
    if encoding.phrases and (tower := catalogue.text_tower(encoding.phrases)):
        (phrase,) = tower.embed([text.decode()])
    features = _features(encoding, "text", io.BytesIO(text))
    if features is not None and not features.any():
        raise BadItemError(
            "none of its words is in this result's vocabulary. Try others, or run again "
            "without `--preset classic`, to match by meaning"
        )
    return EncodedQuery("text", features, phrase)


def _features(encoding: QueryEncoding, medium: Medium, content: BinaryIO) -> Floats | None:
    if medium not in encoding.encoders:
        return None
    content.seek(0)
    encoded = catalogue.load(encoding.encoders[medium], encoding.collection).encode(content)
    return pool_by_length(encoded.vectors, encoded.spans)
