"""A shop's "no photo yet" picture says nothing about its listings, and must not make a cluster."""

from collections.abc import Mapping

import numpy as np

from mediakin.collection.features import Features
from mediakin.medium import Medium
from mediakin.numeric.blocks import Ints, Mask, in_blocks
from mediakin.numeric.sampling import presence

FEWEST_USES = 10


def find_placeholders(features: Mapping[Medium, Features]) -> Ints:
    """The marks of pictures that many objects share, in a collection where most have their own."""
    if "image" not in features:
        return np.empty(0, np.uint64)
    marks, uses = np.unique(_marks(features["image"])[_dispensable(features)], return_counts=True)
    shared = uses >= FEWEST_USES
    return np.asarray(marks[shared & (uses[~shared].sum() >= uses[shared].sum())])


def hide_placeholders(features: Mapping[Medium, Features], placeholders: Ints) -> None:
    """Leave their objects to their other media."""
    if len(placeholders):
        pictures = features["image"]
        pictures[np.isin(_marks(pictures), placeholders) & _dispensable(features)] = np.nan


def _dispensable(features: Mapping[Medium, Features]) -> Mask:
    """The objects that have a picture and something else."""
    count = np.sum([presence(values) for values in features.values()], axis=0)
    return np.asarray(presence(features["image"]) & (count > 1))


def _marks(pictures: Features) -> Ints:
    """A hash of each row's bits. Equal content has equal features."""
    factors = np.arange(1, 2 * pictures.shape[1], 2, dtype=np.uint64) ** 5
    return in_blocks(lambda rows: pictures[rows].view(np.uint32) @ factors, len(pictures))
