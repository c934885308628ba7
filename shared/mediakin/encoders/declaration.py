"""How an encoder introduces itself to the catalogue, without loading its model."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

from mediakin.encoders.base import Encoder
from mediakin.medium import Medium


@dataclass(frozen=True)
class EncoderInfo:
    name: str
    medium: Medium
    model: str  # a Hugging Face repository, or the user's folder
    revision: str
    width: int
    fingerprint: str  # changes whenever the features would, and so keys the feature cache
    standardise: bool = False  # whether columns are to be standardised over the collection
    image_columns: int = 0  # so many leading columns lie in the image encoder's space


@dataclass(frozen=True)
class Declaration:
    info: EncoderInfo
    load: Callable[[], Encoder]


def fingerprint(*ingredients: object) -> str:
    """A short digest of values whose repr is the same in every process."""
    return hashlib.sha256(repr(ingredients).encode()).hexdigest()[:16]
