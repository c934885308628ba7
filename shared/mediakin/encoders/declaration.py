"""How an encoder introduces itself to the catalogue, without loading its model."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mediakin.encoders.base import Encoder, Sample
from mediakin.medium import Medium

if TYPE_CHECKING:
    from mediakin.encoders.phrases import TextTower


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
    sparse: bool = False  # whether a zero means that the item has nothing of that kind
    # If less of the features' energy than this varies, all items say much the same. Clips of one
    # scene have up to 0.04, and some models' vectors of any collection only 0.15.
    least_variety: float = 0.08
    blocks: tuple[tuple[str, int], ...] = ()  # the name and width of each run of columns

    def columns(self, *blocks: str) -> list[int]:
        """The positions of the columns in the named blocks."""
        names = [name for name, width in self.blocks for _ in range(width)]
        if unknown := set(blocks) - set(names):
            raise KeyError(*unknown)
        return [column for column, name in enumerate(names) if name in blocks]


@dataclass(frozen=True)
class Declaration:
    info: EncoderInfo
    load: Callable[[], Encoder]
    text_tower: "TextTower | None" = None  # if words can be compared with its pictures
    load_on: Callable[[str], Encoder] | None = None  # on a device of PyTorch, in batches


@dataclass(frozen=True)
class FittedDeclaration:
    """An encoder that is fitted on a collection and stored with it."""

    info: EncoderInfo
    kind: type[Encoder]  # a dataclass that `mediakin.storage.arrayfile` can store
    fit: Callable[[Sample], Encoder]


def fingerprint(*ingredients: object) -> str:
    """A short digest of values whose repr is the same in every process."""
    return hashlib.sha256(repr(ingredients).encode()).hexdigest()[:16]
